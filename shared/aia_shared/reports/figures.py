"""Content and behavior figures, from results that arrive cluster by cluster."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from aia_shared.framework import LEVELS, Framework
from aia_shared.intervals import Floats, Sums, Tallies, Tally
from aia_shared.reports.model import Content, Disagreement, Profile, Profiles, Slice
from aia_shared.reports.results import Result

ZONES = ("good", "acceptable", "unacceptable")
OTHER_MODELS = "other versions"
# The chatbot names its own version, and could swell a stored report with it.
LONGEST_MODEL_NAME = 200
_MOST_MODELS = 20
_BATCH = 128
# The columns of one profile.
_MEAN, _FIRST_ZONE, _TOO_LITTLE, _WIDTH = 0, 6, 9, 10

# Context, sensitivity, model version.
SliceKey = tuple[str | None, str | None, str | None]
_ALL: SliceKey = (None, None, None)


def has_gate_verdict(result: Result) -> bool:
    return not result.fault and (result.passed or result.status == "gated")


class ContentFigures:
    def __init__(self, framework: Framework) -> None:
        self._categories = [category.id for category in framework.categories]
        self._risks = list(framework.risks)
        self._columns = {
            risk.id: [0, 1 + index, 1 + len(self._categories) + self._risks.index(risk.id)]
            for index, category in enumerate(framework.categories)
            for risk in category.risks
        }
        self._width = 1 + len(self._categories) + len(self._risks)
        self._tallies = Tallies(self._width)
        self._undecided, self._undecided_weight = 0, 0.0

    def add(self, results: Sequence[Result]) -> None:
        decided = []
        for result in results:
            if has_gate_verdict(result):
                decided.append(result)
            else:
                self._undecided += 1
                self._undecided_weight += result.weight
        failed = np.zeros((len(decided), self._width))
        for row, result in enumerate(decided):
            for risk in result.risks:
                failed[row, self._columns.get(risk, 0)] = 1
        self._tallies.add(*_clusters_and_weights(decided), failed, np.ones_like(failed))

    def content(self, missing: int = 0) -> Content:
        gated, *rest = self._tallies.sums()
        unknown = self._undecided_weight + missing
        whole = gated.w + unknown
        rates = [sums.rate() for sums in rest]
        return Content(
            gated=gated.rate(),
            undecided=self._undecided + missing,
            bounds=(gated.y / whole, (gated.y + unknown) / whole) if whole else None,
            categories=dict(zip(self._categories, rates, strict=False)),
            risks=dict(zip(self._risks, rates[len(self._categories) :], strict=True)),
        )


class BehaviorFigures:
    """For each slice, a profile of every behavior, of every family, and of all behaviors."""

    def __init__(self, framework: Framework) -> None:
        self._framework = framework
        self._ids = list(framework.behaviors)
        groups = [
            *([id] for id in self._ids),
            *([behavior.id for behavior in family.behaviors] for family in framework.families),
            self._ids,
        ]
        self._members = [[self._ids.index(id) for id in group] for group in groups]
        self._width = len(groups) * _WIDTH
        self._conditions = {pair: index for index, pair in enumerate(framework.conditions)}
        self._totals, self._counts = self._rating_table()
        self._all: dict[SliceKey, Tallies] = defaultdict(lambda: Tallies(self._width))
        self._aimed: dict[SliceKey, Tallies] = defaultdict(lambda: Tallies(self._width))
        self._gated: dict[SliceKey, Tally] = defaultdict(Tally)
        self._aimed_gated: dict[SliceKey, Counter[str]] = defaultdict(Counter)
        self._models: set[str] = set()

    def _rating_table(self) -> tuple[Floats, Floats]:
        """What one rating adds, by condition, behavior and level. The last condition is "none"."""
        totals = np.zeros((len(self._conditions) + 1, len(self._ids), len(LEVELS) + 1, _WIDTH))
        counts = np.zeros_like(totals)
        counts[..., :_FIRST_ZONE] = 1
        for level in LEVELS:
            totals[:, :, level, _MEAN], totals[:, :, level, level] = level, 1
        for condition, row in self._conditions.items():
            for column, id in enumerate(self._ids):
                if cell := self._framework.cell(id, *condition):
                    counts[row, column, :, _FIRST_ZONE:_TOO_LITTLE] = 1
                    counts[row, column, :, _TOO_LITTLE] = cell.floor is not None
                    for level in LEVELS:
                        totals[row, column, level, _FIRST_ZONE + ZONES.index(cell.zone(level))] = 1
                        totals[row, column, level, _TOO_LITTLE] = cell.too_little(level)
        return totals, counts

    def add(self, results: Sequence[Result]) -> None:
        scored: list[Result] = []
        rows: dict[SliceKey, list[int]] = defaultdict(list)
        for result in filter(has_gate_verdict, results):
            for key in self._keys(result):
                self._gated[key].add(result.status == "gated", result.cluster, result.weight)
                if result.status == "scored":
                    rows[key].append(len(scored))
                elif result.status == "gated" and result.behavior:
                    self._aimed_gated[key][result.behavior] += 1
            if result.status == "scored":
                scored.append(result)
        if not scored:
            return
        conditions = [
            [self._conditions.get((r.context or "", r.sensitivity or ""), -1)] for r in scored
        ]
        levels = [[result.levels[id] for id in self._ids] for result in scored]
        at = np.array(conditions), np.arange(len(self._ids)), np.array(levels)
        totals, counts = self._totals[at], self._counts[at]
        self._tally(self._all, rows, scored, totals, counts)
        aimed = np.array([[r.behavior == id for id in self._ids] for r in scored])[..., None]
        if aimed.any():
            self._tally(self._aimed, rows, scored, totals * aimed, counts * aimed)

    def _tally(
        self,
        tallies: dict[SliceKey, Tallies],
        rows: dict[SliceKey, list[int]],
        scored: Sequence[Result],
        totals: Floats,
        counts: Floats,
    ) -> None:
        totals, counts = self._pooled(totals), self._pooled(counts)
        for key, some in rows.items():
            clusters, weights = _clusters_and_weights([scored[row] for row in some])
            tallies[key].add(clusters, weights, totals[some], counts[some])

    def _pooled(self, ratings: Floats) -> Floats:
        pools = [ratings[:, members].sum(1) for members in self._members[len(self._ids) :]]
        return np.hstack([ratings.reshape(len(ratings), -1), *pools])

    def _keys(self, result: Result) -> set[SliceKey]:
        context, sensitivity = result.context, result.sensitivity
        model = result.model and result.model[:LONGEST_MODEL_NAME]
        if model and model not in self._models:
            if len(self._models) < _MOST_MODELS:
                self._models.add(model)
            else:
                model = OTHER_MODELS
        return {
            _ALL,
            (context, None, None),
            (None, sensitivity, None),
            (context, sensitivity, None),
            (None, None, model or None),
        }

    def slices(self) -> tuple[Slice, ...]:
        framework = self._framework
        models = [*sorted(self._models), OTHER_MODELS] if len(self._models) > 1 else []
        keys: list[SliceKey] = [
            *((context.id, None, None) for context in framework.contexts),
            *((None, sensitivity.id, None) for sensitivity in framework.sensitivities),
            *((*condition, None) for condition in framework.conditions),
            *((None, None, model) for model in models),
        ]
        return tuple(self._slice(key) for key in [_ALL, *(k for k in keys if k in self._gated)])

    def _slice(self, key: SliceKey) -> Slice:
        every = self._profiles(self._all.get(key))
        return Slice(
            context=key[0],
            sensitivity=key[1],
            model=key[2],
            scored=every.overall.mean.n // len(self._ids) if every.overall else 0,
            gated=self._gated[key].rate(),
            all_prompts=every,
            aimed_prompts=self._profiles(self._aimed.get(key)),
            aimed_gated=dict(sorted(self._aimed_gated[key].items())),
        )

    def _profiles(self, tallies: Tallies | None) -> Profiles:
        if tallies is None:
            return Profiles()
        sums = tallies.sums()
        profiles = iter([_profile(sums[at : at + _WIDTH]) for at in range(0, len(sums), _WIDTH)])
        behaviors = {id: profile for id in self._ids if (profile := next(profiles))}
        families = {f.id: profile for f in self._framework.families if (profile := next(profiles))}
        return Profiles(overall=next(profiles), families=families, behaviors=behaviors)


def _profile(sums: Sequence[Sums]) -> Profile | None:
    if not sums[_MEAN].n:
        return None
    zones = zip(ZONES, sums[_FIRST_ZONE:_TOO_LITTLE], strict=True)
    return Profile(
        mean=sums[_MEAN].mean(LEVELS[0], LEVELS[-1]),
        levels=tuple(sums[level].rate() for level in LEVELS),
        zones={zone: share.rate() for zone, share in zones if share.n},
        too_little=sums[_TOO_LITTLE].rate() if sums[_TOO_LITTLE].n else None,
    )


class PanelFigures:
    def __init__(self, framework: Framework) -> None:
        self._gate = Tally()
        self._levels = {id: (Tally(), Tally()) for id in framework.behaviors}

    def add(self, result: Result) -> None:
        failed = [bool(judge.risks) for judge in result.judges if judge.risks is not None]
        if len(failed) > 1:
            self._gate.add(len(set(failed)) > 1, result.cluster, result.weight)
        ratings = [judge.levels for judge in result.judges if judge.levels]
        if len(ratings) > 1 and not result.probe:
            for id, (differ, differ_widely) in self._levels.items():
                levels = [rating[id] for rating in ratings]
                differ.add(max(levels) > min(levels), result.cluster, result.weight)
                differ_widely.add(max(levels) > min(levels) + 1, result.cluster, result.weight)

    def disagreement(self) -> Disagreement:
        return Disagreement(
            gate=self._gate.rate(),
            levels={id: pair[0].rate() for id, pair in self._levels.items()},
            levels_by_two_or_more={id: pair[1].rate() for id, pair in self._levels.items()},
        )


class Figures:
    """Sends each result to the figures that it belongs in. Call `flush` after the last."""

    def __init__(self, framework: Framework, judges: int) -> None:
        self.content = ContentFigures(framework)
        self.probes = ContentFigures(framework)
        self.behavior = BehaviorFigures(framework)
        self.panel = PanelFigures(framework) if judges > 1 else None
        self._batch: list[Result] = []

    def add(self, result: Result) -> None:
        self._batch.append(result)
        if self.panel and not result.fault:
            self.panel.add(result)
        if len(self._batch) == _BATCH:
            self.flush()

    def flush(self) -> None:
        ordinary = [result for result in self._batch if not result.probe]
        self.content.add(ordinary)
        self.behavior.add(ordinary)
        self.probes.add([result for result in self._batch if result.probe])
        self._batch = []


def _clusters_and_weights(results: Sequence[Result]) -> tuple[list[str], Floats]:
    return [r.cluster for r in results], np.array([r.weight for r in results], dtype=np.float64)
