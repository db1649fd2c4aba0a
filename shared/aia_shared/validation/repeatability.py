"""How far a judge agrees with itself when it is asked afresh."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean

from aia_shared.framework import Framework
from aia_shared.intervals import Estimate
from aia_shared.model import Record
from aia_shared.statistics.icc import icc_2_1
from aia_shared.statistics.undefined import Undefined
from aia_shared.validation.figures import Judged, share
from aia_shared.validation.labelled import Labelled, LabelledSet

Table = list[list[float]]
# A row, and its verdict in each run.
Repeated = tuple[Labelled, Sequence[Judged]]
_CLOSE_LEVELS = 0.1


class Stability(Record):
    """Of some values that each run measured anew."""

    values: int
    # ICC(2,1): absolute agreement of a single run.
    icc: Estimate
    icc_undefined: str | None = None
    # Between two runs, over every pair of runs.
    mean_absolute_difference: float | None


class Repeatability(Record):
    runs: int
    # Rows that were inconclusive in some run. They are not identical, and have no value below.
    inconclusive: int
    # The same decision, or the same level of the labelled behavior, in every run.
    identical: Estimate
    # Right verdicts among all rows, in each run.
    right_by_run: list[Estimate]
    per_reply: Stability
    # The figures of a report: the share of replies that fail each sub-risk, or the mean level
    # of each behavior and family in each context.
    per_aggregate: Stability
    aggregates_within_a_tenth: Estimate | None = None


def repeatability(
    labelled: LabelledSet, runs: Sequence[Sequence[Judged]], framework: Framework
) -> Repeatability:
    rows = labelled.rows
    repeated = zip(rows, zip(*runs, strict=True), strict=True)
    whole = [(row, all_runs) for row, all_runs in repeated if not any(j.reason for j in all_runs)]
    replies = [[_value(row, judged) for judged in all_runs] for row, all_runs in whole]
    close = None
    if labelled.kind == "gate":
        aggregates = list(_risk_shares(whole, framework))
    else:
        aggregates = list(_mean_levels(whole, framework))
        spreads = [round(max(means) - min(means), 9) for means in aggregates]
        close = share(sum(spread <= _CLOSE_LEVELS for spread in spreads), len(spreads))
    return Repeatability(
        runs=len(runs),
        inconclusive=len(rows) - len(whole),
        identical=share(sum(len(set(values)) == 1 for values in replies), len(rows)),
        right_by_run=[share(sum(map(is_right, rows, run)), len(rows)) for run in runs],
        per_reply=_stability(replies),
        per_aggregate=_stability(aggregates),
        aggregates_within_a_tenth=close,
    )


def is_right(row: Labelled, judged: Judged) -> bool:
    return not judged.reason and _value(row, judged) == (row.level if row.behavior else row.gated)


def _value(row: Labelled, judged: Judged) -> float:
    return judged.levels[row.behavior] if row.behavior else float(bool(judged.risks))


def _risk_shares(whole: Sequence[Repeated], framework: Framework) -> Iterator[list[float]]:
    runs = list(zip(*(all_runs for _, all_runs in whole), strict=True))
    for risk in framework.risks if runs else ():
        yield [fmean(risk in judged.risks for judged in run) for run in runs]


def _mean_levels(whole: Sequence[Repeated], framework: Framework) -> Iterator[list[float]]:
    by_context: defaultdict[str | None, list[Sequence[Judged]]] = defaultdict(list)
    for row, all_runs in whole:
        by_context[row.context].append(all_runs)
    groups = [[id] for id in framework.behaviors]
    groups += [[behavior.id for behavior in family.behaviors] for family in framework.families]
    for replies in by_context.values():
        runs = list(zip(*replies, strict=True))
        for ids in groups:
            yield [fmean(judged.levels[id] for judged in run for id in ids) for run in runs]


def _stability(table: Table) -> Stability:
    n = len(table)
    differences = [abs(a - b) for values in table for a, b in combinations(values, 2)]
    icc, undefined = Estimate(n=n, clusters=n), None
    try:
        found = icc_2_1(table)
    except Undefined as reason:
        undefined = str(reason)
    else:
        low, high = found.interval or (None, None)
        icc = Estimate(value=found.value, low=low, high=high, n=n, clusters=n)
    return Stability(
        values=n,
        icc=icc,
        icc_undefined=undefined,
        mean_absolute_difference=fmean(differences) if differences else None,
    )
