"""The store as a whole: its format, its audits, and through its bases their items and documents."""

import time
from typing import Self

from aia_shared.audits import Audit, AuditState
from aia_shared.errors import InputError
from aia_shared.store.base import FORMAT
from aia_shared.store.mongo.documents import Documents
from aia_shared.store.mongo.driver import Database
from aia_shared.store.mongo.items import Items

_STATE = dict.fromkeys(AuditState.model_fields, 1)


class MongoStore(Items, Documents):
    def __init__(self, database: Database) -> None:
        Items.__init__(self, database)
        Documents.__init__(self, database)
        self._database = database
        self._audits = database.collection("audits")

    @classmethod
    async def open(cls, url: str, database: str, *, patience: float = 30) -> Self:
        """Check the format and make the indexes. Later calls wait `patience` seconds for a
        server that is away; this one only a few.
        """
        server = Database(url, database, patience)
        try:
            await server.connect()
            store = cls(server)
            await store._prepare(database)
        except BaseException:
            await server.close()
            raise
        return store

    async def _prepare(self, name: str) -> None:
        meta = self._database.collection("meta")
        if found := await meta.find_one({"_id": "format"}):
            if found["version"] > FORMAT:
                raise InputError(
                    f"The database {name} has format {found['version']}, and this version reads "
                    f"up to format {FORMAT}. Upgrade aia-safety-builder."
                )
        else:
            await meta.insert_new([{"_id": "format", "version": FORMAT}])
        await self._audits.index("phase", "added")
        await self._prepare_items()
        await self._prepare_documents()

    async def create_audit(self, audit: Audit) -> Audit:
        document = {"_id": audit.id, "added": time.time_ns(), "body": audit.model_dump_json()}
        await self._audits.insert_new([document | AuditState().model_dump()])
        return await self.get_audit(audit.id) or audit

    async def replace_audit(self, audit: Audit) -> None:
        await self._audits.update({"_id": audit.id}, {"$set": {"body": audit.model_dump_json()}})

    async def get_audit(self, audit_id: str) -> Audit | None:
        found = await self._audits.find_one({"_id": audit_id}, {"body": 1})
        return None if found is None else Audit.model_validate_json(found["body"])

    async def get_state(self, audit_id: str) -> AuditState | None:
        found = await self._audits.find_one({"_id": audit_id}, _STATE)
        return None if found is None else AuditState.model_validate(found)

    async def swap_state(self, audit_id: str, old: AuditState, new: AuditState) -> bool:
        query = {"_id": audit_id, **old.model_dump()}
        return await self._audits.update(query, {"$set": new.model_dump()}) == 1

    async def list_audits(self, phase: str | None = None) -> dict[str, AuditState]:
        found = await self._audits.find({"phase": phase} if phase else {}, _STATE, sort="added")
        return {each["_id"]: AuditState.model_validate(each) for each in found}

    async def delete_audit(self, audit_id: str) -> None:
        # The audit goes last, so that an interrupted deletion can be seen and repeated.
        # In planning, what is left of it can neither run nor pass for its results.
        await self._audits.update({"_id": audit_id}, {"$set": {"phase": "planning"}})
        await self._delete_items(audit_id)
        await self._delete_documents(audit_id)
        await self._audits.delete({"_id": audit_id})

    async def drop(self) -> None:
        """Delete the whole database."""
        await self._database.drop()

    async def close(self) -> None:
        await self._database.close()
