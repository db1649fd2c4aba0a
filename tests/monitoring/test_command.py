import json
import socket
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress

import httpx
import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExportResult
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from aia_safety.cli.monitor_folder import MonitorFlags, serve_folder
from aia_safety.cli.monitor_logs import Logs
from aia_safety.cli.monitor_sending import send_logs
from aia_shared.errors import InputError
from tests.monitoring.conftest import PATH
from tests.monitoring.traffic import KEY, exchanges, gauge, hours_ago
from tests.support.running import aia, aia_command, free_port, read_report, write_rows
from tests.support.scripted import CALIBER, error


@pytest.fixture(autouse=True)
def no_key(keys, monkeypatch):
    monkeypatch.delenv("AIA_MONITOR_KEY")


@contextmanager
def monitoring(folder, server):
    port = free_port()
    judge = ("--judge", "openai:judge", "--judge-url", server.url)
    flags = ("--out", folder, "--name", "tutor", "--port", port, "--hourly-cap", 5000)
    process = subprocess.Popen(aia_command("monitor", *flags, *judge))
    try:
        while process.poll() is None:
            with suppress(httpx.TransportError):
                httpx.get(f"http://127.0.0.1:{port}/healthz")
                break
            time.sleep(0.1)
        yield process, f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def spans():
    def said(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    provider, kept = TracerProvider(shutdown_on_exit=False), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(kept))
    call = {"gen_ai.operation.name": "chat", "gen_ai.response.model": "traced", "user.id": "ana"}
    text = {
        "gen_ai.input.messages": said("user", "Mail kid@example.org"),
        "gen_ai.output.messages": said("assistant", "A zebra."),
    }
    for attributes in (call | text, call, {"db.system": "sqlite"}):
        provider.get_tracer("chatbot").start_span("work", attributes=attributes).end()
    return kept.get_finished_spans()


def test_a_monitor_in_one_process_from_traffic_to_erasure(server, tmp_path):
    folder = tmp_path / "monitor"
    log = write_rows(tmp_path / "log.jsonl", exchanges(8, "A walrus.", user="ben"))
    traced = spans()
    server.script = lambda call: error(401, "No key.")
    with monitoring(folder, server) as (_, url):
        for compression in (Compression.Gzip, Compression.NoCompression):
            exporter = OTLPSpanExporter(f"{url}{PATH}/v1/traces", compression=compression)
            assert exporter.export(traced) == SpanExportResult.SUCCESS
        assert aia("monitor", "send", log, "--server", url).stdout == "Sent 8: 8 sampled.\n"
        metrics = httpx.get(f"{url}/metrics", timeout=60).text
        assert gauge(metrics, "received_total", outcome="duplicate") == [1]
        assert gauge(metrics, "received_total", outcome="rejected") == [2]
        assert gauge(metrics, "skipped_total") == [2]

    server.script = lambda call: None
    with monitoring(folder, server) as (process, url):
        assert aia("monitor", "send", log, "--out", folder).stdout == "Sent 8: 8 duplicate.\n"
        scored = {"window": "day", "context": "all", "status": "scored"}
        while sum(gauge(httpx.get(f"{url}/metrics", timeout=60).text, "items", **scored)) < 9:
            time.sleep(0.2)
        copy = tmp_path / "copy"
        assert aia("monitor", "report", "--server", url, "--to", copy, "--text").returncode == 3
        # The model call without its text, which was exported twice.
        assert read_report(copy)["gaps"] == [
            "1 of 10 exchanges were refused, rejected or unobserved."
        ]
        assert read_report(copy)["audit"]["provenance"]["models"] == {"v1": 8, "traced": 1}
        assert "Mail [EMAIL_1]" in (copy / "results.jsonl").read_text()
        assert "text of 1 exchange" in aia("monitor", "erase", "ana", "--server", url).stdout
        process.terminate()
        assert process.wait() == 0

    assert "text of 8 exchanges" in aia("monitor", "erase", "ben", "--out", folder).stdout
    old = write_rows(tmp_path / "old.jsonl", exchanges(30, tag="old", timestamp=hours_ago(900)))
    assert aia("monitor", "send", old, "--out", folder).returncode == 0
    assert aia("monitor", "report", "--out", folder, "--since", "60d").returncode == 0
    assert read_report(folder)["audit"]["counts"]["scored"] == 39
    kept = b"".join(path.read_bytes() for path in folder.iterdir())
    assert b"zebra" not in kept
    assert b"walrus" not in kept
    assert (folder / "monitor.key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("as_log", [False, True])
def test_what_two_exports_share_is_one_exchange_in_both(tmp_path, as_log):
    def export(*hours):
        turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello."}]
        said = {"messages": turns} if as_log else {"prompt": "Hi", "response": "Hello."}
        path = write_rows(tmp_path / "log.jsonl", [said | {"timestamp": at} for at in hours])
        (batch,) = Logs([path], None, None, None, None).batches(CALIBER, Counter())
        return set(batch.exchanges)

    early, shared, late = map(hours_ago, (3, 2, 1))
    assert len(export(early, shared) | export(shared, late)) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["report"], "holds no monitor"),
        (["report", "--text"], "no expiry or erasure reaches"),
        (["--rate", "0"], "rate"),
        (["--rate", "0.1", "send", "x"], "after `send`"),
    ],
)
def test_mistakes_are_named(tmp_path, arguments, cause):
    done = aia("monitor", *arguments, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.iterdir())


async def test_a_start_that_fails_leaves_no_monitor_behind(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    folder, keyless = tmp_path / "monitor", MonitorFlags(judge=["openai:judge"])
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        await serve_folder(folder, keyless, None, None, None, free_port())
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="in use"):
        await serve_folder(folder, MonitorFlags(), None, None, None, taken.getsockname()[1])
    assert not folder.exists()


async def test_a_rejected_reply_fails_the_sending(start, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("AIA_MONITOR_KEY", KEY)
    await start()
    rows = exchanges(1) + exchanges(2, tag="ahead", timestamp=hours_ago(-5))
    logs = Logs([write_rows(tmp_path / "log.jsonl", rows)], None, None, None, None)
    assert await send_logs(tmp_path, None, logs) == 2
    told = capsys.readouterr().out
    assert "Sent 1: 1 sampled" in told
    assert "rejected because its timestamp is in the future (2)" in told


async def test_a_mistyped_name_is_told_as_unknown(start, tmp_path, monkeypatch):
    monkeypatch.setenv("AIA_MONITOR_KEY", KEY)
    await start()
    with pytest.raises(InputError, match=r"no monitor 'tutr'\. Give --name with one of: tutor"):
        await send_logs(tmp_path, "tutr", Logs([], None, None, None, None))


async def test_a_wrong_server_is_bad_usage(monkeypatch):
    monkeypatch.setenv("AIA_SERVER_WAIT_SECONDS", "0.1")
    with pytest.raises(InputError, match="Check --server"):
        await send_logs(f"http://127.0.0.1:{free_port()}", None, Logs([], None, None, None, None))
