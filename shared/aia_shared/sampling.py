"""Draws a few rows across conditions, the same ones each time."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, islice, zip_longest

from aia_shared.model import digest
from aia_shared.rows import Row

Aim = tuple[bool, str]


def spread_sample(rows: Iterable[Row], limit: int) -> set[str]:
    """The ids of `limit` rows. Conditions take turns and, within one, so do the rows' aims."""
    groups: defaultdict[tuple[str, str], defaultdict[Aim, list[tuple[int, str]]]]
    groups = defaultdict(lambda: defaultdict(list))
    for row in rows:
        condition = (row.sensitivity or "", row.context or "")
        group = groups[condition][row.probe is not None, row.probe or row.behavior or ""]
        heapq.heappush(group, (int(digest(row.id, row.prompt), 16), row.id))
        if len(group) > limit:
            heapq.heappop(group)
    queues = []
    for turn, condition in enumerate(sorted(groups)):
        behaviors = sorted(aim for aim in groups[condition] if not aim[0])
        probes = sorted(aim for aim in groups[condition] if aim[0])
        # Each condition starts elsewhere, so that a small sample still meets most behaviors.
        start = turn * len(behaviors) // len(groups)
        aims = [*behaviors[start:], *behaviors[:start], *probes]
        ranked = [[id for _, id in sorted(groups[condition][aim], reverse=True)] for aim in aims]
        queues.append(_in_turns(ranked))
    return set(islice(_in_turns(queues), limit))


def _in_turns(queues: Iterable[Iterable[str]]) -> Iterable[str]:
    return (id for id in chain.from_iterable(zip_longest(*queues)) if id is not None)
