"""Holds large bodies in pieces, since a MongoDB document ends at 16 MB."""

import uuid

from aia_shared.store.mongo.driver import Collection

_PIECE = 4_000_000

# The bytes themselves, or the name and the number of their pieces.
Packed = bytes | dict[str, str | int]


class Chunks:
    def __init__(self, collection: Collection, inline_limit: int) -> None:
        self._collection = collection
        self._inline_limit = inline_limit

    async def prepare(self) -> None:
        await self._collection.index("audit_id", "owner")
        await self._collection.index("owner")

    async def pack(self, body: bytes, owner: str, audit_id: str) -> Packed:
        """The pieces are stored before anything points at them."""
        if len(body) <= self._inline_limit:
            return body
        name, starts = uuid.uuid4().hex, range(0, len(body), _PIECE)
        shared = {"owner": owner, "audit_id": audit_id}
        await self._collection.insert_new(
            [
                {"_id": f"{name}/{number}", "body": body[start : start + _PIECE], **shared}
                for number, start in enumerate(starts)
            ]
        )
        return {"name": name, "pieces": len(starts)}

    async def unpack(self, packed: Packed) -> bytes | None:
        """None if it was deleted meanwhile."""
        if isinstance(packed, bytes):
            return packed
        found = await self._collection.by_id(ids := _ids(packed))
        return b"".join(found[id]["body"] for id in ids) if len(found) == len(ids) else None

    async def discard(self, packed: Packed | None) -> None:
        if isinstance(packed, dict):
            await self._collection.delete({"_id": {"$in": _ids(packed)}})

    async def owners(self, audit_id: str) -> list[str]:
        return await self._collection.distinct("owner", {"audit_id": audit_id})

    async def delete_owned(self, owners: list[str]) -> None:
        await self._collection.delete({"owner": {"$in": owners}})

    async def delete_audit(self, audit_id: str) -> None:
        await self._collection.delete({"audit_id": audit_id})


def _ids(packed: dict[str, str | int]) -> list[str]:
    return [f"{packed['name']}/{number}" for number in range(int(packed["pieces"]))]
