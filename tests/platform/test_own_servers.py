"""What needs servers that no other test uses: logins, TLS and outages."""

import asyncio
import signal
import subprocess
from contextlib import suppress
from dataclasses import replace

import pytest

from aia_services.serving import open_bus
from aia_shared.bus import BusError, Message
from aia_shared.bus.kafka import KafkaBus, KafkaOptions
from aia_shared.errors import StorageError
from aia_shared.events import Topic
from aia_shared.store.mongo import MongoStore
from tests.support.platform import consuming, eventually
from tests.support.running import free_port
from tests.support.servers import skip_if_unavailable
from tools.platform import Platform
from tools.servers import LocalKafka, LocalMongo, running


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    folder, address = tmp_path_factory.mktemp("servers"), f"127.0.0.1:{free_port()}"
    key, cert, both = (folder / name for name in ("key.pem", "cert.pem", "both.pem"))
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext"
    made = [*request.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert]
    subprocess.run(made, check=True, capture_output=True)
    both.write_text(key.read_text() + cert.read_text())
    login = 'org.apache.kafka.common.security.plain.PlainLoginModule required user_aia="right";'
    secure = {
        "listeners": f"SECURE://{address}",
        "advertised.listeners": f"SECURE://{address}",
        "listener.security.protocol.map": "SECURE:SASL_SSL",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.secure.plain.sasl.jaas.config": login,
        "listener.name.secure.ssl.client.auth": "required",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": both,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": cert,
    }
    with skip_if_unavailable():
        kafka, mongo = LocalKafka(folder / "kafka", None, secure), LocalMongo(folder / "mongo")
    files = {"ca_file": cert, "cert_file": cert, "key_file": key}
    options = KafkaOptions(
        address, tls=True, mechanism="PLAIN", username="aia", password="right", **files
    )
    with running(kafka, mongo):
        yield kafka, mongo, options


async def test_messages_travel_over_tls_with_a_certificate_and_a_login(servers, tmp_path):
    _, mongo, options = servers
    environment = {
        "AIA_KAFKA_TLS": "true",
        "AIA_KAFKA_CA_FILE": str(options.ca_file),
        "AIA_KAFKA_CERT_FILE": str(options.cert_file),
        "AIA_KAFKA_KEY_FILE": str(options.key_file),
        "AIA_KAFKA_SASL_MECHANISM": "PLAIN",
        "AIA_KAFKA_USERNAME": "aia",
        "AIA_KAFKA_PASSWORD": "right",
        "AIA_KAFKA_PARTITIONS": "1",
    }
    platform, seen = Platform(tmp_path, options.servers, mongo.url, environment), []

    async def deliver(message):
        seen.append(message.body)

    await asyncio.to_thread(platform.set_up)
    async with open_bus(platform.settings) as bus, consuming(bus, deliver):
        await bus.publish(Message(Topic.PROMPTS, "key", b"body"))
        assert await eventually(lambda: seen) == [b"body"]


@pytest.mark.parametrize("wrong", [{"password": "not-right"}, {"ca_file": None}])
async def test_a_wrong_password_or_an_untrusted_broker_is_refused(servers, wrong):
    with pytest.raises(BusError, match="TLS and SASL settings") as refused:
        await KafkaBus.open(replace(servers[2], **wrong))
    assert "right" not in str(refused.value)


async def test_a_write_waits_for_a_restart_and_gives_up_in_the_end(servers):
    _, mongo, _ = servers
    patient = await MongoStore.open(mongo.url, "restart", patience=120)
    hasty = await MongoStore.open(mongo.url, "restart", patience=0.5)
    await patient.put_document("kind", "before", b"kept")
    mongo.kill()
    writing = asyncio.create_task(patient.put_document("kind", "during", b"written"))
    with pytest.raises(StorageError, match="does not answer"):
        await hasty.get_document("kind", "before")
    mongo.start()
    await writing
    assert [body async for _, body in patient.documents("kind")] == [b"kept", b"written"]
    await patient.close()
    await hasty.close()


async def test_a_service_is_ready_only_while_it_consumes(servers, tmp_path):
    kafka, mongo, _ = servers
    settings = {"AIA_KAFKA_PUBLISH_SECONDS": "1", "AIA_KAFKA_PARTITIONS": "1"}
    with Platform(tmp_path, kafka.address, mongo.url, settings) as platform:
        service = platform.start("interpreter", wait=False)
        await eventually(lambda: "aia serve setup" in service.get("/readyz")[1])
        await asyncio.to_thread(platform.set_up)
        await asyncio.to_thread(service.wait_until_ready)

        async with open_bus(platform.settings) as bus:

            async def published():
                # A new producer may need more than its one second to find the broker.
                with suppress(BusError):
                    await bus.publish(Message(Topic.PROMPTS, "key", b"body"))
                    return True

            await eventually(published)
            kafka.kill()
            with pytest.raises(BusError, match="did not take"):
                await bus.publish(Message(Topic.PROMPTS, "key", b"body"))
        await eventually(lambda: "Kafka does not answer" in service.get("/readyz")[1])
        assert service.get("/healthz")[0] == 200
        assert 'aia_service_ready{stage="interpreter"} 0' in service.get("/metrics")[1]

        service.send(signal.SIGTERM)
        await eventually(lambda: not service.running)
        assert service.exit_code == 0
