import os
import shutil

import pytest

from aia_shared.reports.build import write_folder
from aia_shared.store.sqlite import SqliteStore
from tests.reports.stored import audit_of, fill


@pytest.fixture
async def store(tmp_path):
    opened = SqliteStore(tmp_path / "audit.sqlite")
    yield opened
    await opened.close()


@pytest.fixture
def write(store, tmp_path):
    """Store outcomes, write their report to tmp_path, and return it."""

    async def written(specs, **fields):
        audit = await fill(store, audit_of(len(specs), **fields), specs)
        return await write_folder(store, audit, tmp_path)

    return written


@pytest.fixture
async def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        stop = pytest.fail if os.environ.get("AIA_REQUIRE_SERVERS") == "1" else pytest.skip
        stop("Chromium is not on PATH")
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=chromium)
        yield launched
        await launched.close()
