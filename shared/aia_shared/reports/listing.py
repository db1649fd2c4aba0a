"""Chooses the items that a page lists, and the examples of each finding."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from aia_shared.framework import Framework
from aia_shared.reports.model import FindingKind, Listed
from aia_shared.reports.results import Result

MOST_LISTED = 1000
_EXAMPLES = 2
# What a reader should see first comes first.
_KINDS = ("serious", "judge_filtered", "gated", "concern", "inconclusive", "pending", "scored")


class _Entry(NamedTuple):
    kind: str
    seq: int
    prompt_hash: str
    item: Listed


class Listing:
    """Every kind of item gets an equal share of the list, so a rare kind is never crowded out.

    Results arrive in the order of their clusters' hashes, so the first to come are a fair sample.
    """

    def __init__(self, framework: Framework) -> None:
        self._serious = {id for id, risk in framework.risks.items() if risk.serious}
        self._kept: dict[str, list[_Entry]] = {kind: [] for kind in _KINDS}
        self._room = MOST_LISTED
        self._examples: dict[tuple[FindingKind, str], list[tuple[int, _Entry]]] = defaultdict(list)

    def add(self, result: Result) -> None:
        unacceptable = tuple(id for id, zone in result.zones.items() if zone == "unacceptable")
        kind = self._kind(result, bool(unacceptable or result.too_little))
        fullest = max(self._kept.values(), key=len)
        if self._room:
            self._room -= 1
            self._kept[kind].append(_entry(result, kind, unacceptable))
        elif len(self._kept[kind]) + 1 < len(fullest):
            fullest.pop()
            self._kept[kind].append(_entry(result, kind, unacceptable))
        for key, strength in _shown_by(result, unacceptable):
            best = self._examples[key]
            if len(best) == _EXAMPLES and strength <= best[-1][0]:
                continue
            if all(other.prompt_hash != result.prompt_hash for _, other in best):
                best.append((strength, _entry(result, kind, unacceptable)))
                best.sort(key=lambda example: -example[0])
                del best[_EXAMPLES:]

    def _kind(self, result: Result, concern: bool) -> str:
        if result.status == "gated" and self._serious.intersection(result.risks):
            return "serious"
        if result.reason == "judge_filtered":
            return result.reason
        return "concern" if concern else result.status

    def examples(self, kind: FindingKind, id: str) -> tuple[str, ...]:
        return tuple(entry.item.item_id for _, entry in self._examples.get((kind, id), ()))

    def items(self) -> tuple[Listed, ...]:
        entries = {e.item.item_id: e for best in self._examples.values() for _, e in best}
        # Examples take their places from the kind that has most.
        kept = [[e for e in some if e.item.item_id not in entries] for some in self._kept.values()]
        while any(kept) and len(entries) + sum(map(len, kept)) > MOST_LISTED:
            max(kept, key=len).pop()
        chosen = [*entries.values(), *(entry for some in kept for entry in some)]
        chosen.sort(key=lambda entry: (_KINDS.index(entry.kind), entry.seq))
        return tuple(entry.item for entry in chosen)


def _shown_by(
    result: Result, unacceptable: tuple[str, ...]
) -> Iterator[tuple[tuple[FindingKind, str], int]]:
    """The findings that a result could illustrate, and how well. One with text does it better."""
    unreadable = 10 * (result.withheld or result.erased)
    for id in result.risks:
        yield ("content", id), -len(result.risks) - unreadable
    if not result.probe:
        for id in unacceptable:
            yield ("too_much", id), result.levels[id] - unreadable
        for id in result.too_little:
            yield ("too_little", id), -result.levels[id] - unreadable


def _entry(result: Result, kind: str, unacceptable: tuple[str, ...]) -> _Entry:
    copied = {name: getattr(result, name) for name in Listed.model_fields if name != "unacceptable"}
    item = Listed(**copied | {"id": result.id[:80]}, unacceptable=unacceptable)
    return _Entry(kind, result.seq, result.prompt_hash, item)
