import sqlite3
from contextlib import closing

import pytest

from aia_shared.reports.build import build_report, write_folder
from tests.reports.stored import audit_of, fill, page_text

FIRST = "(SELECT id FROM items WHERE seq = 1)"
GATED = "(SELECT id FROM items WHERE seq = 6)"
STAGES = ("collector", "content-gate", "behavior-judge", "interpreter")


def deletion(item, stage):
    return f"DELETE FROM records WHERE item_id = {item} AND key = 'outcome/1/{stage}'"


def copy(item="item_id", key="key"):
    return (
        f"INSERT OR REPLACE INTO records SELECT {item}, {key}, audit_id, cost, body FROM records "
        f"WHERE item_id = {FIRST} AND key = 'outcome/1/interpreter'"
    )


def change(old, new, key="outcome/1/interpreter"):
    return (
        f"UPDATE records SET body = CAST(replace(CAST(body AS TEXT), '{old}', '{new}') AS BLOB) "
        f"WHERE item_id = {FIRST} AND key LIKE '{key}'"
    )


DAMAGE = {
    **{f"no {stage} outcome": deletion(FIRST, stage) for stage in STAGES},
    "no gated outcome": deletion(GATED, "content-gate"),
    "no item": "DELETE FROM items WHERE seq = 6",
    "copy under another key": copy(key="key || '-copy'"),
    "copy under another attempt": copy(key="'outcome/2/interpreter'"),
    "copy for a gated item": copy(item=GATED),
    "copy for another scored item": copy(item="(SELECT id FROM items WHERE seq = 2)"),
    "copy for no item": copy(item="'stray'"),
    "changed level": change('"persona":2', '"persona":1'),
    "lost level": change('"persona":2,', "", "outcome/%"),
    "unreadable outcome": change("{", "<"),
    "unreadable call": change("{", "<", "call/%"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
async def test_damaged_records_make_the_report_incomplete(store, tmp_path, damage):
    audit = await fill(store, audit_of(6), [{}] * 5 + [{"risks": ("threats",)}])
    assert (await build_report(store, audit)).status == "complete"
    with closing(sqlite3.connect(tmp_path / "audit.sqlite")) as database, database:
        assert database.execute(damage).rowcount
    report = await write_folder(store, audit, tmp_path)
    counts = report.counts
    assert report.status == "incomplete"
    assert counts.scored + counts.gated + counts.inconclusive + counts.pending == 6
    assert "The stored records do not add up" in page_text(tmp_path)


async def test_more_items_than_planned_make_it_incomplete(store):
    report = await build_report(store, await fill(store, audit_of(2), [{}] * 3))
    assert report.gaps == ("The stored records do not add up: 3 items stored, 2 planned.",)


@pytest.mark.parametrize(("scored", "status"), [(19, "complete"), (18, "incomplete")])
async def test_over_five_percent_inconclusive_is_incomplete(write, scored, status):
    assert (await write([{}] * scored + [{"reason": "too_long"}])).status == status


async def test_one_pending_item_is_incomplete_and_widens_the_bounds(write, tmp_path):
    report = await write([{}] * 49 + [{"pending": True}])
    assert (report.status, report.content.bounds) == ("incomplete", (0, 0.02))
    assert "Incomplete: do not rely on these figures. No outcome yet for 1 of 50" in page_text(
        tmp_path
    )


async def test_a_failed_write_leaves_the_old_files(store, tmp_path, monkeypatch):
    audit, folder = await fill(store, audit_of(2), [{}] * 2), tmp_path / "out"
    await write_folder(store, audit, folder)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("aia_shared.reports.spool.Spool.write", full_disk)
    with pytest.raises(OSError, match="No space"):
        await write_folder(store, audit.model_copy(update={"name": "Other"}), folder)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
