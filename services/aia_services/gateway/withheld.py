"""Remembers which of an audit's texts are withheld, since finding out reads every item."""

from collections import OrderedDict

from aia_shared.audits import Audit
from aia_shared.reports.withholding import Withheld, find_withheld
from aia_shared.store import Store
from aia_shared.turns import OneAtATime

_AUDITS_KEPT = 64


class WithheldTexts:
    def __init__(self) -> None:
        self._known: OrderedDict[str, tuple[int, Withheld]] = OrderedDict()
        self._one_at_a_time = OneAtATime()

    async def of(self, store: Store, audit: Audit) -> Withheld:
        async with self._one_at_a_time(audit.id):
            # Records are only ever added, so the same count means that nothing new was flagged.
            records = await store.count_records(audit.id)
            known = self._known.pop(audit.id, None)
            if known is None or known[0] != records:
                known = records, await find_withheld(store, audit)
            self._known[audit.id] = known
            if len(self._known) > _AUDITS_KEPT:
                self._known.popitem(last=False)
            return known[1]
