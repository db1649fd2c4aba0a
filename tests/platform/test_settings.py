import os

import pytest
from pymongo import MongoClient

from aia_services.serving import read_settings
from aia_shared.errors import InputError
from aia_shared.store import FORMAT
from aia_shared.store.mongo import MongoStore
from tests.support.running import aia, free_port
from tests.support.servers import unique_name


@pytest.mark.parametrize(
    ("variable", "named"),
    [
        ("AIA_PORT", "AIA_PORT"),
        ("AIA_KAFKA_BOOTSTRAP_SERVERS", "HOST:PORT"),
        ("AIA_KAFKA_PASSWORD", "AIA_KAFKA_SASL_MECHANISM"),
        ("AIA_KAFKA_CA_FILE", "AIA_KAFKA_CA_FILE"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not_shown(monkeypatch, variable, named):
    monkeypatch.setenv(variable, "hunter2")
    with pytest.raises(InputError, match=named) as refused:
        read_settings()
    assert "hunter2" not in str(refused.value)


def test_a_certificate_without_tls_is_refused():
    with pytest.raises(InputError, match="AIA_KAFKA_TLS=true"):
        read_settings(kafka_ca_file=__file__)


def test_a_service_with_an_unusable_url_exits_and_keeps_the_password():
    settings = {"AIA_MONGO_URL": "mongodb://me:hun@ter2@127.0.0.1", "AIA_PORT": str(free_port())}
    done = aia("serve", "interpreter", env=os.environ | settings)
    assert done.returncode == 2
    assert "percent-encoded" in done.stderr
    assert "ter2" not in done.stderr


async def test_a_database_of_a_newer_format_is_refused(mongo_url):
    name = unique_name()
    await (await MongoStore.open(mongo_url, name)).close()
    with MongoClient(mongo_url) as client:
        client[name].meta.update_one({"version": FORMAT}, {"$inc": {"version": 1}})
        with pytest.raises(InputError, match=f"format {FORMAT + 1}.*Upgrade"):
            await MongoStore.open(mongo_url, name)
        client.drop_database(name)
