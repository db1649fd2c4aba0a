"""The only module that knows motor. It is deprecated, so we use calls that pymongo also has."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeVar

from motor.motor_asyncio import AsyncIOMotorClient, AsyncIOMotorCollection
from pymongo import IndexModel, ReadPreference, ReplaceOne, UpdateOne, WriteConcern
from pymongo.errors import ConnectionFailure, OperationFailure, PyMongoError
from pymongo.results import BulkWriteResult

from aia_shared.errors import InputError, StorageError

T = TypeVar("T")
Document = dict[str, Any]
Query = Mapping[str, Any]

# The server is shutting down, or is no longer the primary.
_PASSING_CODES = {91, 189, 10107, 11600, 11602, 13435, 13436}
# Outlasts a busy server's first handshake, and still tells of a wrong URL soon.
_FIRST_CONTACT_SECONDS = 5


class Database:
    """Waits up to `patience` seconds for a server that is away, so that a restart costs no
    paid answer. That sends a write again, which every write of ours allows.
    """

    def __init__(self, url: str, name: str, patience: float) -> None:
        self._patience = patience
        try:
            self._client: AsyncIOMotorClient[Document] = AsyncIOMotorClient(
                url,
                appname="aia",
                serverSelectionTimeoutMS=int(min(patience, 2) * 1000),
                socketTimeoutMS=300_000,
            )
            self._database = self._client.get_database(name, read_preference=ReadPreference.PRIMARY)
        except (PyMongoError, ValueError) as error:
            # The driver's own message can quote the password.
            raise InputError(
                f"The MongoDB URL or database name cannot be used ({type(error).__name__}). "
                "The form is mongodb://USER:PASSWORD@HOST:PORT, with the password percent-encoded."
            ) from None

    def collection(self, name: str) -> "Collection":
        return Collection(self, self._database[name])

    async def patiently(
        self, operation: Callable[[], Awaitable[T]], seconds: float | None = None
    ) -> T:
        give_up_at = time.monotonic() + (seconds or self._patience)
        while True:
            try:
                return await operation()
            except PyMongoError as error:
                code = error.code if isinstance(error, OperationFailure) else None
                away = isinstance(error, ConnectionFailure) or code in _PASSING_CODES
                if not away or time.monotonic() >= give_up_at:
                    raise _failure(error, away) from None
            await asyncio.sleep(0.2)

    async def connect(self) -> None:
        """Comes before `collection`, since the kind of server decides how to ask for durability."""
        hello = await self.patiently(
            lambda: self._database.command("hello"), _FIRST_CONTACT_SECONDS
        )
        replicated = "setName" in hello or hello.get("msg") == "isdbgrid"
        # Asked for a majority, a standalone server answers before its journal is written.
        concern = WriteConcern(w="majority" if replicated else 1, j=True)
        self._database = self._database.with_options(write_concern=concern)

    async def drop(self) -> None:
        await self.patiently(lambda: self._client.drop_database(self._database.name))

    async def close(self) -> None:
        await asyncio.to_thread(self._client.close)


def _failure(error: PyMongoError, away: bool) -> StorageError:
    """Names the kind of error only, since the server's message can quote a document."""
    if away:
        return StorageError(f"MongoDB does not answer ({type(error).__name__}). Check its URL.")
    details = (error.details or {}) if isinstance(error, OperationFailure) else {}
    first = (details.get("writeErrors") or [details])[0]
    cause = first.get("codeName") or first.get("code") or type(error).__name__
    return StorageError(f"MongoDB refused a request ({cause}). Its log has the details.")


class Collection:
    def __init__(self, database: Database, collection: AsyncIOMotorCollection[Document]) -> None:
        self._patiently = database.patiently
        self._raw = collection

    async def find(
        self, query: Query, fields: Query | None = None, *, sort: str | None = None, limit: int = 0
    ) -> list[Document]:
        order = [(sort, 1)] if sort else None
        return await self._patiently(
            lambda: self._raw.find(query, fields, sort=order, limit=limit, batch_size=5000).to_list(
                None
            )
        )

    async def find_one(self, query: Query, fields: Query | None = None) -> Document | None:
        return await self._patiently(lambda: self._raw.find_one(query, fields))

    async def by_id(self, ids: Sequence[str], fields: Query | None = None) -> dict[str, Document]:
        return {each["_id"]: each for each in await self.find({"_id": {"$in": ids}}, fields)}

    async def count(self, query: Query) -> int:
        return await self._patiently(lambda: self._raw.count_documents(query))

    async def distinct(self, field: str, query: Query) -> list[Any]:
        return await self._patiently(lambda: self._raw.distinct(field, query))

    async def totals(self, query: Query, by: str | None, of: object = 1) -> dict[Any, Any]:
        pipeline: list[Query] = [{"$match": query}, {"$group": {"_id": by, "sum": {"$sum": of}}}]
        groups = await self._patiently(lambda: self._raw.aggregate(pipeline).to_list(None))
        return {group["_id"]: group["sum"] for group in groups}

    async def update(self, query: Query, change: Query) -> int:
        """Count the documents that matched."""
        return (await self._patiently(lambda: self._raw.update_many(query, change))).matched_count

    async def update_each(self, changes: Sequence[tuple[Query, Query]]) -> int:
        """Count the changes that found their document."""
        return (await self._bulk([UpdateOne(*change) for change in changes])).matched_count

    async def insert_new(self, documents: Sequence[Document]) -> set[int]:
        """Insert those whose id is free, and return their positions."""
        inserts = [
            UpdateOne({"_id": each["_id"]}, {"$setOnInsert": each}, upsert=True)
            for each in documents
        ]
        return set((await self._bulk(inserts)).upserted_ids or ())

    async def replace(self, documents: Sequence[Document]) -> None:
        await self._bulk([ReplaceOne({"_id": d["_id"]}, d, upsert=True) for d in documents])

    async def delete(self, query: Query) -> None:
        await self._patiently(lambda: self._raw.delete_many(query))

    async def index(self, *fields: str, only: Query | None = None) -> None:
        options = {"partialFilterExpression": only} if only else {}
        model = IndexModel([(field, 1) for field in fields], **options)
        await self._patiently(lambda: self._raw.create_indexes([model]))

    async def _bulk(self, writes: Sequence[Any]) -> BulkWriteResult:
        return await self._patiently(lambda: self._raw.bulk_write(writes, ordered=False))
