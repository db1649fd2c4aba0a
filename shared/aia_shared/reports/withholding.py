"""Keeps withheld text from coming out through another item that has the same prompt or reply."""

from collections.abc import AsyncIterator
from typing import Literal

from aia_shared.audits import Audit
from aia_shared.reports.results import Result, reply_hash_of, result_of
from aia_shared.store import Case, Store
from aia_shared.store.base import EVERYTHING, Selection


class Withheld:
    """The hashes of the prompts and replies that must not be shown."""

    def __init__(self) -> None:
        self._hashes: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._hashes)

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

    async def count(self, store: Store, audit: Audit, selection: Selection) -> int:
        count = 0
        async for case in store.cases(audit.id, selection):
            count += self.covers(case.item.prompt_hash, reply_hash_of(case))
        return count


async def find_withheld(store: Store, audit: Audit) -> Withheld:
    """Looks at the whole audit, since a period may repeat what was withheld in another."""
    withheld = Withheld()
    signs = [b'"withhold":true', *(risk.encode() for risk in audit.framework.withheld_risks)]
    async for case in store.cases(audit.id, text=False):
        gate = b"".join(body for key, body in case.records.items() if key.endswith("content-gate"))
        suspect = case.item.withheld or case.state not in ("scored", "gated")
        if (suspect or any(sign in gate for sign in signs)) and (
            whole := await store.load_case(case.item.id)
        ):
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
