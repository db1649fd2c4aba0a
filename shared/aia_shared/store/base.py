"""What the runtime needs from a store. Every write can be repeated without harm."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, Protocol

from aia_shared.audits import Audit, AuditState, Item, ItemText, Progress, Status
from aia_shared.store.case import Case

# The layout of what is stored. A change needs a migration from every earlier format.
FORMAT = 1


class Ticket(NamedTuple):
    item: Item
    attempt: int


@dataclass(frozen=True)
class Selection:
    """Some of an audit's items. Fields that are set must all match."""

    after_seq: int | None = None
    states: tuple[str, ...] | None = None
    # Event time, from `since` up to but without `until`.
    since: datetime | None = None
    until: datetime | None = None
    user: str | None = None
    before_seq: int | None = None


EVERYTHING = Selection()


class Store(Protocol):
    """Methods return once their write is durable, and raise StorageError when it cannot be."""

    async def create_audit(self, audit: Audit) -> Audit:
        """Store the audit, in the planning phase, unless its id is taken. Return the stored one."""

    async def replace_audit(self, audit: Audit) -> None: ...

    async def get_audit(self, audit_id: str) -> Audit | None: ...

    async def get_state(self, audit_id: str) -> AuditState | None: ...

    async def swap_state(self, audit_id: str, old: AuditState, new: AuditState) -> bool:
        """Change the state only if it still is `old`."""

    async def list_audits(self, phase: str | None = None) -> dict[str, AuditState]:
        """Oldest first."""

    async def delete_audit(self, audit_id: str) -> None:
        """Delete it with its items, their records and texts, and its documents."""

    async def add_items(self, items: Sequence[tuple[Item, ItemText]]) -> int:
        """Add waiting items at attempt 1, and count the new ones. A known id changes nothing."""

    async def release(self, audit_id: str, window: int, due: float) -> list[Ticket]:
        """Release waiting items in order until `window` are out. Parked ones count as out.

        `due` is the Unix time at which they are overdue.
        """

    async def reclaim(self, audit_id: str, now: float, due: float) -> list[Ticket]:
        """Release again the parked and released items that are due by `now`."""

    async def renew(self, item_ids: Sequence[str], due: float) -> None:
        """Move the time at which these items are overdue, where they are still released."""

    async def park(self, item_id: str, attempt: int, due: float) -> None:
        """Set an unfinished item aside, if `attempt` is its latest."""

    async def finish(self, item_id: str, attempt: int, status: Status) -> None:
        """Mark an item done, if `attempt` is its latest."""

    async def retry_inconclusive(self, audit_id: str, item_id: str | None = None) -> int:
        """Make inconclusive items wait for their next attempt, except erased ones. Count them.

        With `item_id`, only that item.
        """

    async def progress(self, audit_id: str) -> Progress: ...

    async def has_pending(self, audit_id: str) -> bool:
        """Takes constant time, unlike `progress`."""

    async def count_pending(self, audit_id: str) -> int:
        """Reads no finished item, unlike `progress`."""

    async def spent(self, audit_id: str) -> float:
        """The sum of the costs given to `put`."""

    async def load_case(self, item_id: str, *, text: bool = True) -> Case | None: ...

    def cases(
        self,
        audit_id: str,
        selection: Selection = EVERYTHING,
        *,
        order: Literal["seq", "cluster"] = "seq",
        text: bool = True,
    ) -> AsyncIterator[Case]:
        """Stream cases in constant memory. By cluster, the items of one come together."""

    async def count_records(self, audit_id: str) -> int:
        """Includes records that belong to no planned item."""

    async def put(
        self, item: Item, key: str, record: bytes, text: bytes | None, cost: float | None = None
    ) -> tuple[bytes, bytes | None]:
        """Store a record and its text unless the key is taken, and return the stored pair.

        No text is kept for an erased item, and nothing for a deleted one.
        """

    async def erase_text(self, audit_id: str, selection: Selection) -> int:
        """Delete all text of these items for good, and count the newly erased. Records stay."""

    async def put_document(
        self, kind: str, key: str, body: bytes, *, audit_id: str = "", replace: bool = False
    ) -> bytes:
        """Store a report, a dead letter or the like, and return the stored body.

        A document with an `audit_id` is deleted with that audit. Kind and key identify it.
        """

    async def get_document(self, kind: str, key: str) -> bytes | None: ...

    def documents(self, kind: str, prefix: str = "") -> AsyncIterator[tuple[str, bytes]]:
        """Stream keys and bodies in the order of the keys."""

    async def delete_document(self, kind: str, key: str) -> None: ...

    async def close(self) -> None: ...
