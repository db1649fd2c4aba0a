"""An answer cache that several audits share."""

from pathlib import Path

from aia_shared.audits import Item
from aia_shared.calls import Answer, Call, Role
from aia_shared.store.sqlite_file import SqliteFile


class FileCache:
    """Its answers quote replies. Deleting the file erases them."""

    _SCHEMA = "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, call TEXT, text TEXT);"

    def __init__(self, path: Path) -> None:
        self._db = SqliteFile(path, self._SCHEMA, format=1)

    async def get(self, key: str, role: Role) -> Answer | None:
        rows = self._db.read("SELECT call, text FROM answers WHERE key = ?", (key,))
        return Answer(Call.model_validate_json(rows[0][0]), rows[0][1]) if rows else None

    async def put(self, key: str, answer: Answer, item: Item, judge: int) -> None:
        values = (key, answer.call.model_dump_json(), answer.text)
        self._db.write("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", values)
        await self._db.committed()

    def close(self) -> None:
        self._db.close()
