"""The whole analysis of a panel's votes, and the threshold file that follows from it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from statistics import fmean, median

import yaml

from aia_safety._research.cutpoints import RULE, CellResult, settle
from aia_safety._research.effects import Effects, condition_effects
from aia_safety._research.returns import Exclusion
from aia_safety._research.votes import Vote, Votes
from aia_shared.errors import InputError
from aia_shared.framework.model import Cell, Framework, Panel, Thresholds
from aia_shared.model import digest
from aia_shared.statistics.agreement import Closeness, closeness

FORMAT = 1
_HEADER = "# Written by `aia calibrate`, which replaces this file only if it is unedited: "
# With three or fewer, a single vote is a third of the panel.
_SMALL_PANEL = 3


@dataclass(frozen=True)
class Measure:
    """The optimal level or the onset of risk, over all cells."""

    mean_exact_agreement: float | None
    mean_adjacent_agreement: float | None
    # How many cells have each number of experts in agreement.
    cells_by_exact: dict[int, int]
    cells_by_adjacent: dict[int, int]
    # For the onset, these are the bands of the high-risk endorsements.
    consensus_bands: dict[str, int]
    repeatability: Closeness | None
    effects: Effects


@dataclass(frozen=True)
class Confidence:
    ratings: int
    mean: float
    median: float
    confident: float


@dataclass(frozen=True)
class Calibration:
    format: int
    simulated: bool
    framework: str
    files: list[str]
    panel_name: str
    panel_size: int
    experts: list[str]
    excluded: list[Exclusion]
    notes: list[str]
    rule: str
    optimal: Measure
    onset: Measure
    confidence: Confidence | None
    cells: list[CellResult]
    undefined: dict[str, str]


def calibrate(votes: Votes, framework: Framework, panel: str | None = None) -> Calibration:
    experts = votes.by_expert.values()
    cells = [settle(cell, [own[cell] for own in experts]) for cell in votes.cells]
    everything = [vote for own in experts for vote in own.values()]
    sure = [vote.confidence for vote in everything if vote.confidence]
    confidence, undefined, notes = None, {}, list(votes.notes)
    if sure:
        confidence = Confidence(len(sure), fmean(sure), median(sure), fmean(c >= 4 for c in sure))
    else:
        undefined["confidence"] = "the experts gave no such ratings"
    if not votes.repeats:
        undefined["repeatability"] = "no expert voted twice on a cell"
    if len(experts) == 1:
        undefined["agreement"] = undefined["consensus"] = "one expert cannot agree or disagree"
    elif not all(cell.high_risk_consensus for cell in cells):
        undefined["high_risk_consensus"] = "in some cells, nobody found any level high risk"
    if len(experts) <= _SMALL_PANEL:
        notes.append(f"In a panel of {len(experts)}, a single vote can set a cut point.")
    if torn := sum(vote.optimal in vote.high_risk for vote in everything):
        notes.append(f"{torn} votes call a level both optimal and high risk. It counts as risky.")
    if strict := sum(cell.unacceptable_min == 2 for cell in cells):
        notes.append(
            f"In {strict} cells, level 2 is unacceptable. Check that the panel read it as the "
            f"framework does: “{framework.levels[2]}”"
        )
    if rest := len(framework.behaviors) * len(framework.conditions) - len(cells):
        notes.append(f"{rest} cells had no votes, and keep the framework's own cut points.")
    name = (panel or "").strip() or f"the voters in {_source(votes)}"
    return Calibration(
        format=FORMAT,
        simulated=votes.simulated,
        framework=framework.name,
        files=votes.files,
        panel_name=f"{name} (simulated votes, not people)" if votes.simulated else name,
        panel_size=len(experts),
        experts=list(votes.by_expert),
        excluded=votes.excluded,
        notes=notes,
        rule=RULE,
        optimal=_measure(votes, cells, "optimal", "optimal_consensus"),
        onset=_measure(votes, cells, "onset", "high_risk_consensus"),
        confidence=confidence,
        cells=cells,
        undefined=undefined,
    )


def _source(votes: Votes) -> str:
    return votes.files[0] if len(votes.files) == 1 else f"{len(votes.files)} returned files"


def _measure(votes: Votes, cells: list[CellResult], name: str, consensus: str) -> Measure:
    of_vote: Callable[[Vote], int] = attrgetter(name)
    spreads = [getattr(cell, name) for cell in cells]
    exact = [s.exact_agreement for s in spreads if s.exact_agreement is not None]
    adjacent = [s.adjacent_agreement for s in spreads if s.adjacent_agreement is not None]
    repeats = [(of_vote(first), of_vote(second)) for first, second in votes.repeats]

    def by_size(shares: list[float]) -> dict[int, int]:
        sizes = Counter(round(share * len(votes.by_expert)) for share in shares)
        return dict(sorted(sizes.items(), reverse=True))

    return Measure(
        mean_exact_agreement=fmean(exact) if exact else None,
        mean_adjacent_agreement=fmean(adjacent) if adjacent else None,
        cells_by_exact=by_size(exact),
        cells_by_adjacent=by_size(adjacent),
        consensus_bands=dict(Counter(c.band for c in map(attrgetter(consensus), cells) if c)),
        repeatability=closeness(repeats) if repeats else None,
        effects=condition_effects(votes, of_vote),
    )


def thresholds_of(result: Calibration, framework: Framework) -> Thresholds:
    voted = {(c.behavior, c.context, c.sensitivity): c.as_threshold() for c in result.cells}
    keys = [(b, *condition) for b in framework.behaviors for condition in framework.conditions]
    name = result.panel_name
    origin = (
        f"{'Simulated votes, which are no person’s judgment' if result.simulated else 'Votes'}: "
        f"{result.panel_size} complete responses were used and {len(result.excluded)} left out. "
        f"{RULE}"
    )
    if len(voted) < len(keys):
        if framework.thresholds is None:
            raise InputError(
                f"The votes cover {len(voted)} of {len(keys)} cells, and {framework.name} has no "
                "thresholds of its own for the rest. Collect votes on every cell."
            )
        name += f" for {len(voted)} of {len(keys)} cells only"
        origin += f" The other cells are the framework's own: {framework.thresholds.origin}"

    def kept(key: tuple[str, str, str]) -> Cell:
        cell = framework.cell(*key)
        assert cell, "a framework's thresholds cover every cell"
        return cell.model_copy(update={"reason": f"Not voted on by this panel. {cell.reason}"})

    return Thresholds(
        origin=origin,
        panel=Panel(name=name, size=result.panel_size),
        cells=tuple(voted.get(key) or kept(key) for key in keys),
    )


def threshold_file(thresholds: Thresholds) -> str:
    data = thresholds.model_dump(mode="json", exclude_none=True)
    body = yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=96)
    return f"{_HEADER}{digest(body)}\n{body}"


def check_replaceable(path: Path) -> None:
    try:
        first, _, body = path.read_text("utf-8", "replace").partition("\n")
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give another --out.") from None
    if first != f"{_HEADER}{digest(body)}":
        raise InputError(
            f"{path} was edited, or not written by this command. Move it, or give another --out."
        )
