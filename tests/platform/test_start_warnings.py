import os
import re
from pathlib import Path

import pytest

from aia_services.gateway.catalog import load_catalog
from aia_services.serving import open_store, read_settings
from aia_services.serving.variables import KNOWN, unknown_variables
from aia_shared.errors import StorageError
from aia_shared.store.mongo import MongoStore


def test_a_misspelt_variable_is_named_and_those_of_kubernetes_are_not(monkeypatch):
    environment = {
        "AIA_MONGO_URI": "mongodb://127.0.0.1",
        "AIA_WRITE_TOKEN": "x",
        "AIA_MONITOR_KEY": "x",
        "AIA_GATEWAY_SERVICE_HOST": "x",
        "AIA_GATEWAY_SERVICE_PORT_HTTP": "80",
        "AIA_GATEWAY_PORT": "tcp://127.0.0.1:80",
        "AIA_GATEWAY_PORT_80_TCP_ADDR": "x",
    }
    monkeypatch.setattr(os, "environ", environment)
    nearest = {"AIA_MONGO_URI": "AIA_MONGO_URL", "AIA_WRITE_TOKEN": "AIA_WRITE_TOKENS"}
    assert unknown_variables() == nearest


def test_the_known_variables_are_those_of_the_reference():
    reference = (Path(__file__).parents[2] / "docs/reference/settings.md").read_text()
    assert set(re.findall(r"AIA_[A-Z_]+", reference)) == KNOWN


@pytest.mark.parametrize(("config", "implied"), [("{}", True), ("judges: {local: local}", False)])
def test_a_config_without_judges_is_told_from_a_choice_of_the_screen(tmp_path, config, implied):
    (path := tmp_path / "gateway.yaml").write_text(config)
    assert load_catalog(path).judge_is_implied == implied


async def test_an_unset_mongo_url_is_named_when_nothing_answers(monkeypatch):
    async def away(*_):
        raise StorageError("MongoDB does not answer.")

    monkeypatch.setattr(MongoStore, "open", away)
    monkeypatch.delenv("AIA_MONGO_URL", raising=False)
    with pytest.raises(StorageError, match="AIA_MONGO_URL is not set"):
        await open_store(read_settings()).__aenter__()
