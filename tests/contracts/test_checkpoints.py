"""SQLite's log is copied in the background, and that keeps no deleted text alive."""

import pytest

from aia_shared.store import checkpoints
from aia_shared.store.sqlite_file import SqliteFile
from tests.support.platform import eventually


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "_SECONDS_APART", 0)
    path = tmp_path / "50% of #1?.sqlite"
    db = SqliteFile(path, "CREATE TABLE notes (text TEXT);", format=1)
    yield db, path
    db.close()


async def test_a_commit_reaches_the_file_while_it_is_open(notes):
    db, path = notes
    db.write("INSERT INTO notes VALUES ('walrus')")
    await db.committed()
    await eventually(lambda: b"walrus" in path.read_bytes())
    assert db.read("SELECT text FROM notes") == [("walrus",)]


async def test_a_purge_outlasts_a_checkpoint_that_is_under_way(notes):
    db, path = notes
    for _ in range(20):
        db.write_many("INSERT INTO notes VALUES (?)", [("walrus" * 500,)] * 500)
        await db.committed()
        db.write("DELETE FROM notes")
        db.purge_log()
        assert path.with_name(f"{path.name}-wal").stat().st_size == 0
    assert b"walrus" not in path.read_bytes()
