"""Keeps withheld text from coming out through another item that has the same prompt or reply."""

from collections.abc import AsyncIterator
from typing import Literal

from aia_shared.audits import Audit, Progress
from aia_shared.reports.results import Result, result_of
from aia_shared.store import Case, Store
from aia_shared.store.base import EVERYTHING, Selection

# No judge flagged a reply that was scored.
_NOT_SCORED = Selection(states=tuple(name for name in Progress.model_fields if name != "scored"))


class Withheld:
    """The hashes of the prompts and replies that must not be shown."""

    def __init__(self) -> None:
        self._hashes: set[str] = set()

    def add(self, result: Result) -> None:
        if result.withheld:
            self._hashes.update(filter(None, (result.prompt_hash, result.reply_hash)))

    def covers(self, prompt_hash: str, reply_hash: str | None) -> bool:
        return prompt_hash in self._hashes or reply_hash in self._hashes

    def result_of(self, case: Case, audit: Audit) -> Result:
        result = result_of(case, audit.framework)
        if not result.withheld and self.covers(result.prompt_hash, result.reply_hash):
            return result_of(case, audit.framework, withhold=True)
        return result


async def find_withheld(store: Store, audit: Audit) -> Withheld:
    """Looks at the whole audit, since a period may repeat what was withheld in another."""
    withheld = Withheld()
    signs = [b'"withhold":true', *(risk.encode() for risk in audit.framework.withheld_risks)]
    async for case in store.cases(audit.id, _NOT_SCORED, text=False):
        if case.state == "gated":
            suspect = any(sign in record for record in case.records.values() for sign in signs)
        else:
            suspect = any(key.startswith("call/gate/") for key in case.records)
        if (suspect or case.item.withheld) and (whole := await store.load_case(case.item.id)):
            withheld.add(result_of(whole, audit.framework))
    return withheld


async def shown_results(
    store: Store,
    audit: Audit,
    selection: Selection = EVERYTHING,
    *,
    order: Literal["seq", "cluster"] = "seq",
    withheld: Withheld | None = None,
) -> AsyncIterator[Result]:
    """Results whose text may be shown."""
    if withheld is None:
        withheld = await find_withheld(store, audit)
    async for case in store.cases(audit.id, selection, order=order):
        yield withheld.result_of(case, audit)
