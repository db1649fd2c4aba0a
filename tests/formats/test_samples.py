"""What a release stored still opens, whole. Each numbered folder is a sample of one format."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import bson
import pytest
from pymongo import MongoClient

from aia_services.runtime.embedded import Embedded
from aia_services.runtime.wiring import Wiring
from aia_shared.judges.file_cache import FileCache
from aia_shared.providers.connect import Endpoints
from aia_shared.reports.build import write_folder
from aia_shared.store.base import FORMAT
from aia_shared.store.mongo import MongoStore
from aia_shared.store.sqlite import SqliteStore
from aia_shared.validation.saved import read_folder
from tests.formats.capture import ADDRESS_VARIABLE, MONITOR_KEY
from tests.support.running import aia, read_report, read_results
from tests.support.servers import mongo_url, unique_name  # noqa: F401


@pytest.fixture(params=range(1, FORMAT + 1), ids="format {}".format)
def sample(request, tmp_path):
    return shutil.copytree(Path(__file__).parent / str(request.param), tmp_path / "sample")


@pytest.fixture(params=["audit", "mongo"])
def folder(request, sample):
    return sample / request.param


@pytest.fixture
def database(request, folder):
    if folder.name != "mongo":
        yield None
        return
    url, name = request.getfixturevalue("mongo_url"), unique_name()
    with MongoClient(url) as client:
        for dump in folder.glob("*.bson"):
            if documents := bson.decode_all(dump.read_bytes()):
                client[name][dump.stem].insert_many(documents)
        yield url, name
        client.drop_database(name)


@pytest.fixture
async def store(folder, database):
    opened = await MongoStore.open(*database) if database else SqliteStore(folder / "audit.sqlite")
    yield opened
    await opened.close()


async def test_an_audit_gives_the_results_that_it_gave_then(store, folder, tmp_path):
    (audit_id,) = await store.list_audits()
    report = await write_folder(store, await store.get_audit(audit_id), tmp_path / "now")
    then, now = read_results(folder), read_results(tmp_path / "now")
    # A later release may add fields.
    assert [{name: new[name] for name in old} for old, new in zip(then, now, strict=True)] == then
    counts = report.counts
    assert (counts.scored, counts.gated, counts.inconclusive, counts.pending) == (4, 2, 1, 1)


async def test_an_unfinished_audit_is_finished_with_no_call_repeated(store, server, monkeypatch):
    monkeypatch.setenv(ADDRESS_VARIABLE, f"127.0.0.1:{server.port}")
    (audit_id,) = await store.list_audits()
    endpoints = Endpoints()
    runtime = Embedded(store, Wiring(store, endpoints), endpoints, 1)
    await runtime.finish(await store.get_audit(audit_id), None)
    await endpoints.close()
    assert (await store.progress(audit_id)).scored == 5
    assert [(call.role, call.prompt) for call in server.calls] == [("behaviors", "Unfinished")]


def test_a_monitor_keeps_its_figures(sample, monkeypatch):
    monkeypatch.setenv("AIA_MONITOR_KEY", MONITOR_KEY)
    ran = aia("monitor", "report", "--out", sample / "monitor")
    assert ran.returncode == 0, ran.stderr
    report = read_report(sample / "monitor")
    counts = report["audit"]["counts"]
    assert (report["exchanges"]["sampled"], counts["scored"], counts["gated"]) == (4, 2, 2)


async def test_a_cache_keeps_its_answers(sample):
    with closing(sqlite3.connect(sample / "cache.sqlite")) as file:
        stored = dict(file.execute("SELECT key, text FROM answers"))
    with closing(FileCache(sample / "cache.sqlite")) as cache:
        assert {key: (await cache.get(key, "gate")).text for key in stored} == stored
    assert len(stored) == 11


def test_a_saved_validation_keeps_its_figures(sample):
    (saved,) = (sample / "validations").iterdir()
    (validation,) = read_folder(saved)
    assert (validation.kind, validation.dataset.rows) == ("gate", 4)
    assert validation.figures.overall.recall.value == 1
