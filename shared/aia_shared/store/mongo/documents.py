"""Reports, dead letters and the like, by kind and key."""

from collections.abc import AsyncIterator

from aia_shared.store.batches import Batched
from aia_shared.store.mongo.chunks import Chunks, Packed
from aia_shared.store.mongo.driver import Database, Document

_PAGE = 100


def _id(kind: str, key: str) -> str:
    return f"{kind}\n{key}"


def _range(kind: str, prefix: str) -> dict[str, str]:
    return {"$gte": _id(kind, prefix), "$lt": _id(kind, prefix + "\U0010ffff")}


class Documents:
    def __init__(self, database: Database) -> None:
        self._documents = database.collection("documents")
        self._document_chunks = Chunks(database.collection("document_chunks"), 4_000_000)
        self._read = Batched(self._read_all)
        self._insert = Batched(self._insert_all)
        self._replace = Batched(self._replace_all)

    async def _prepare_documents(self) -> None:
        await self._documents.index("audit_id")
        await self._document_chunks.prepare()

    async def put_document(
        self, kind: str, key: str, body: bytes, *, audit_id: str = "", replace: bool = False
    ) -> bytes:
        id, chunks = _id(kind, key), self._document_chunks
        packed = await chunks.pack(body, id, audit_id)
        document = {"_id": id, "audit_id": audit_id, "body": packed}
        if replace:
            # Small bodies, the usual case, skip this read. Pieces that one of them replaces
            # stay until the document or its audit is deleted.
            old = await self._read(id) if isinstance(packed, dict) else None
            await self._replace(document)
            await chunks.discard(old)
        elif not await self._insert(document) and (stored := await self._read(id)) != packed:
            await chunks.discard(packed)
            found = None if stored is None else await chunks.unpack(stored)
            return body if found is None else found
        return body

    async def get_document(self, kind: str, key: str) -> bytes | None:
        packed = await self._read(_id(kind, key))
        while packed is not None:
            if (body := await self._document_chunks.unpack(packed)) is not None:
                return body
            # It was replaced or deleted between the two reads.
            newer = await self._read(_id(kind, key))
            packed = None if newer == packed else newer
        return None

    async def documents(self, kind: str, prefix: str = "") -> AsyncIterator[tuple[str, bytes]]:
        ids = _range(kind, prefix)
        while True:
            page = await self._documents.find({"_id": ids}, sort="_id", limit=_PAGE)
            for each in page:
                key, body = each["_id"].removeprefix(_id(kind, "")), each["body"]
                if not isinstance(body, bytes):
                    body = await self.get_document(kind, key)
                if body is not None:
                    yield key, body
            if len(page) < _PAGE:
                return
            ids = {"$gt": page[-1]["_id"], "$lt": ids["$lt"]}

    async def count_documents(self, kind: str) -> int:
        return await self._documents.count({"_id": _range(kind, "")})

    async def delete_document(self, kind: str, key: str) -> None:
        await self._document_chunks.delete_owned([_id(kind, key)])
        await self._documents.delete({"_id": _id(kind, key)})

    async def _delete_documents(self, audit_id: str) -> None:
        await self._documents.delete({"audit_id": audit_id})
        await self._document_chunks.delete_audit(audit_id)

    async def _read_all(self, ids: list[str]) -> list[Packed | None]:
        found = await self._documents.by_id(ids)
        return [found[id]["body"] if id in found else None for id in ids]

    async def _insert_all(self, documents: list[Document]) -> list[bool]:
        inserted = await self._documents.insert_new(documents)
        return [position in inserted for position in range(len(documents))]

    async def _replace_all(self, documents: list[Document]) -> list[None]:
        await self._documents.replace(list({each["_id"]: each for each in documents}.values()))
        return [None] * len(documents)
