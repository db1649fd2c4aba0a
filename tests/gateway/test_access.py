import asyncio
import logging
import re
import socket

import pytest

from aia_services.gateway import serve_gateway
from aia_services.gateway.settings import GatewaySettings, read_settings, read_tokens
from aia_shared.errors import InputError, StorageError
from tests.gateway.stack import READ, WRITE, exchanges
from tests.support.running import free_port


def test_every_route_but_health_and_metrics_needs_the_right_token(start):
    stack = start(services=False)
    nobody, stranger, reader = map(stack.client, (None, "x" * 21, READ))
    routes = [("get", "/docs"), ("get", "/openapi.json")] + [
        (method, re.sub(r"{\w+}", "1", path))
        for path, methods in reader.read("/openapi.json")["paths"].items()
        for method in methods
    ]
    assert ("delete", "/v1/monitors/1") in routes
    for method, path in routes:
        answers = [
            each.request(method, path).status_code for each in (nobody, stranger, reader, stack.api)
        ]
        if path in ("/healthz", "/readyz", "/metrics"):
            assert answers == [200] * 4
        else:
            assert answers[:2] == [401, 401], path
            assert (answers[2] == 403) == (method != "get"), path
            assert answers[3] not in (401, 403, 500), path


def test_a_browser_reads_the_docs_with_a_password_and_cannot_write_with_it(start):
    browser = start(services=False).client(None)
    assert "Basic" in browser.get("/docs").headers["WWW-Authenticate"]
    page = browser.get("/docs", auth=("", READ)).text
    assert "POST /v1/audits/{audit_id}/retry" in page
    assert "Idempotency-Key" in page
    assert not re.search(r"<script|<link|(src|href)=\"(https?:)?//", page)
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))
    assert browser.post("/v1/audits/1/cancel", auth=("", WRITE)).status_code == 401


def test_without_tokens_other_sites_are_refused(start):
    stack = start(tokens=False, services=False)
    path = stack.api.begin(rows=exchanges(1))
    for headers in (
        {"Host": f"rebound.example:{stack.port}"},
        {"Host": "127.0.0.1.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert stack.api.post(f"{path}/cancel", headers=headers).status_code == 403
        assert stack.api.get(path, headers=headers).status_code == 403
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert stack.api.post(f"{path}/cancel", headers=link).status_code == 403
    assert stack.api.get(path, headers=link).json()["phase"] == "running"
    own = {"Origin": stack.url, "Sec-Fetch-Site": "same-origin"}
    assert stack.api.post(f"{path}/cancel", headers=own).json()["phase"] == "cancelled"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "gateway.example"])
async def test_without_tokens_it_listens_on_loopback_only(host, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to bind"))
    monkeypatch.setenv("AIA_HOST", host)
    with pytest.raises(InputError, match=r"loopback only.*AIA_WRITE_TOKENS"):
        await serve_gateway(None, asyncio.Event())


async def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        settings = read_settings(port=taken.getsockname()[1])
        with pytest.raises(InputError, match=r"Cannot listen on 127.0.0.1:\d+: .*in use"):
            await serve_gateway(None, asyncio.Event(), settings=settings)


async def test_a_monitor_that_cannot_start_is_named(tmp_path):
    (tmp_path / "gateway.yaml").write_text("monitors: {live: {judges: [absent]}}")
    settings = read_settings(port=free_port(), config=tmp_path / "gateway.yaml")
    with pytest.raises(InputError, match=r"monitor live: .*no judge of that name"):
        await serve_gateway(None, asyncio.Event(), settings=settings)


def test_tokens_come_from_variables_and_files(tmp_path, monkeypatch):
    (tmp_path / "secret").write_text(f"{WRITE}\r\n{WRITE}2\n")
    monkeypatch.setenv("AIA_WRITE_TOKENS_FILE", str(tmp_path / "secret"))
    monkeypatch.setenv("AIA_READ_TOKENS", f"{READ}, {READ}2")
    settings = read_settings()
    tokens = read_tokens(settings)
    assert (tokens.read, tokens.write) == ((READ, f"{READ}2"), (WRITE, f"{WRITE}2"))
    assert READ not in repr(settings) + repr(tokens)
    assert all(field.description for field in GatewaySettings.model_fields.values())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "AIA_WRITE_TOKENS_FILE holds no token"),
        ("short", "16 or more"),
        (READ, "also a write token"),
        (None, "Cannot read"),
    ],
)
def test_an_unusable_token_file_stops_the_gateway(tmp_path, content, message):
    if content:
        (tmp_path / "secret").write_text(content)
    with pytest.raises(InputError, match=message):
        read_tokens(read_settings(read_tokens=READ, write_tokens_file=tmp_path / "secret"))


def test_bodies_are_bounded_in_size_and_depth(start):
    api = start(services=False, limits={"body_bytes": 50_000}).api
    headers = {"Idempotency-Key": "k", "Content-Type": "application/json"}
    declared = api.post("/v1/audits", content=b" " * 50_001, headers=headers)
    chunked = api.post("/v1/audits", content=iter([b" " * 10_001] * 5), headers=headers)
    for answer in (declared, chunked):
        assert answer.status_code == 413
        assert "50,000 bytes" in answer.json()["detail"]
    for depth in (101, 20_000):
        body = '{"rows": [{"prompt": "a", "extra": {"a": %s}}]}' % ("[" * depth + "]" * depth)
        answer = api.post("/v1/audits", content=body, headers=headers)
        assert answer.status_code == 422
        assert "nested over 100 levels" in answer.json()["detail"]
    assert api.read("/v1/audits")["audits"] == []


def test_failures_and_requests_leave_no_text_in_logs_or_metrics(start, monkeypatch, caplog):
    stack = start(services=False)
    caplog.set_level(logging.INFO, "aia")

    def failing(error):
        async def fail(*_):
            raise error

        return fail

    stack.api.get("/private-words?private-words")
    monkeypatch.setattr(stack.store, "get_audit", failing(ValueError("private-words")))
    broken = stack.api.get("/v1/audits/private-words")
    assert broken.status_code == 500
    metrics = stack.api.get("/metrics").text
    assert 'method="GET",route="/v1/audits/{audit_id}",status="500"' in metrics
    logged = "".join(each.getMessage() for each in caplog.records if each.name != "httpx")
    assert "ValueError in fail" in logged
    assert "private-words" not in broken.text + metrics + logged

    monkeypatch.setattr(stack.store, "get_state", failing(StorageError("down")))
    assert [stack.api.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]


def test_a_comment_in_a_token_file_is_no_token(tmp_path):
    (tmp_path / "tokens").write_text(f"{'#' * 20}\n{WRITE}\n")
    with pytest.raises(InputError, match="takes no comments"):
        read_tokens(read_settings(write_tokens_file=tmp_path / "tokens"))
