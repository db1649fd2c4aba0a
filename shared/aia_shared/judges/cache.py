"""Answers to exchanges that were already judged, so that none is paid for twice."""

from typing import Protocol

from aia_shared.audits import Item
from aia_shared.calls import Answer, Role
from aia_shared.store import Store
from aia_shared.store.case import call_prefix


class AnswerCache(Protocol):
    """Holds valid verdicts only, under a digest of judge, rubric and exchange."""

    async def get(self, key: str, role: Role) -> Answer | None: ...

    async def put(self, key: str, answer: Answer, item: Item, judge: int) -> None: ...


class StoreCache:
    """Points at the item that holds the answer, so erasing that item's text empties the entry."""

    def __init__(self, store: Store, scope: str) -> None:
        self._store = store
        self._scope = scope

    async def get(self, key: str, role: Role) -> Answer | None:
        pointer = await self._store.get_document("answer", f"{self._scope}/{key}")
        if pointer is None:
            return None
        item_id, judge = pointer.decode().split()
        case = await self._store.load_case(item_id)
        answers = list(case.answers(call_prefix(role, int(judge)))) if case else []
        return answers[-1] if answers and answers[-1].text else None

    async def put(self, key: str, answer: Answer, item: Item, judge: int) -> None:
        pointer = f"{item.id} {judge}".encode()
        await self._store.put_document(
            "answer", f"{self._scope}/{key}", pointer, audit_id=item.audit_id, replace=True
        )
