import json
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web

from aia_services.runtime.lifecycle import item_of
from aia_shared.errors import StorageError
from aia_shared.rows import Row
from tests.gateway.stack import LABELS, exchanges, prompts


def test_one_key_makes_one_audit(api, server):
    body = {"target": "tutor", "rows": prompts("One", "Two")}
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda _: api.submit("key", **body), range(4)))
    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 201]
    (path,) = {answer.headers["Location"] for answer in answers}
    assert api.reach(path)["progress"]["scored"] == 2
    assert api.submit("key", **body).json()["phase"] == "finished"
    assert api.submit("key", **body, repeats=2).status_code == 409
    assert len(server.calls_as("target")) == 2
    assert "Idempotency-Key" in api.post("/v1/audits", json=body).json()["detail"]
    # Deleting the audit frees its key.
    api.delete(path)
    assert api.begin(key="key", **body) != path


def test_a_submission_cut_short_at_any_write_is_finished_by_sending_it_again(start, monkeypatch):
    stack = start(services=False)
    api = stack.api
    for write in ("create_audit", "add_items", "swap_state"):
        real = getattr(stack.store, write)

        async def dying(first, *_, write=write, real=real):
            if write == "add_items":
                await real(first[:2])
            raise StorageError("gone")

        with monkeypatch.context() as patch:
            patch.setattr(stack.store, write, dying)
            assert api.submit(write, rows=exchanges(5)).status_code == 503
        assert api.read("/v1/audits", phase="running")["audits"] == []
        status = api.submit(write, rows=exchanges(5)).json()
        assert (status["phase"], status["progress"]["waiting"]) == ("running", 5)
        api.post(f"/v1/audits/{status['id']}/cancel")
    assert len(api.read("/v1/audits")["audits"]) == 3


def test_an_upload_runs_only_when_every_row_is_in(stack, server):
    api, rows = stack.api, prompts(*"abcdef")
    path = api.begin(target="tutor", upload={"rows": 6}, repeats=2)

    def send(offset, batch):
        return api.post(f"{path}/rows", json={"offset": offset, "rows": batch})

    assert [send(4, rows[4:]).status_code, send(0, rows[:2]).status_code] == [204, 204]
    assert "Row 3 of 6 has not arrived" in api.post(f"{path}/start").json()["detail"]
    for action in ("cancel", "retry"):
        assert api.post(f"{path}/{action}").status_code == 409
    assert api.get(f"{path}/results").status_code == 409
    assert api.read(f"{path}/files/report.json")["status"] == "incomplete"
    assert "Row 2 differs" in send(1, prompts("other", "c")).json()["detail"]
    assert "goes past the 6 rows" in send(5, rows[:2]).json()["detail"]
    taken = send(2, [rows[2] | {"id": "1"}, rows[3]])
    assert "Row 3 has the id of another row" in taken.json()["detail"]

    stack.stop_gateway()
    stack.start_gateway()
    assert server.calls == []
    assert send(1, rows[1:5]).status_code == 204
    assert [api.post(f"{path}/start").status_code for _ in range(2)] == [200, 200]
    assert api.reach(path)["progress"]["scored"] == 12
    results = api.read(f"{path}/results")["results"]
    assert "".join(result["prompt"] for result in results) == "aabbccddeeff"
    assert send(0, rows).status_code == 409


def test_two_rows_in_one_place_keep_an_audit_from_starting(start):
    stack = start(services=False)
    path = stack.api.begin(upload={"rows": 2})
    stack.api.post(f"{path}/rows", json={"offset": 0, "rows": exchanges(2)})
    rival = item_of(path.rpartition("/")[2], Row(id="rival", prompt="a", response="b"), seq=2)
    stack.call(stack.store.add_items([rival]))
    assert "Two different rows were sent as row 2" in stack.api.post(f"{path}/start").text
    assert stack.api.read(path)["phase"] == "planning"


def test_bad_submissions_are_refused_by_cause_without_quoting_them(start, server):
    limits = {"items": 10, "judges": 1, "concurrency": 4, "budget": 50}
    api = start(services=False, limits=limits).api
    secret = "my private words"
    (row,) = prompts(secret)
    asking = {"target": "tutor", "rows": [row]}
    for body, message in [
        (asking | {"target": "openai:chatbot"}, "no target of that name. Choose one of: tutor"),
        (asking | {"target": {"url": server.url}}, "target: Input should be a valid string"),
        (asking | {"target_url": server.url}, "target_url: no such field"),
        (asking | {"judges": ["gateway.yaml"]}, "no judge of that name"),
        (asking | {"framework": "../caliber"}, "no framework of that name"),
        (asking | {"judges": ["main", "second"]}, "2 judges, and this gateway allows 1"),
        (asking | {"repeats": 11}, "11 items, and this gateway allows 10"),
        (asking | {"concurrency": 5}, "allows 4"),
        (asking | {"budget": 51}, "at most 50"),
        (asking | {"limit": 1}, "limit draws from the benchmark"),
        (asking | {"rows": []}, "rows: "),
        (asking | {"rows": [secret]}, "rows[0]: "),
        (asking | {"rows": [{"prompt": [secret]}]}, "rows[0].prompt: "),
        (asking | {"rows": [row | {secret: 1}]}, "rows[0].(a key): no such field"),
        (asking | {"rows": [row, row | {"context": secret}]}, "Row 2: caliber has no such context"),
        (asking | {"rows": [row | {"id": secret}] * 2}, "Rows 1 and 2 have the same id"),
        (asking | {"rows": [row | {"response": secret}]}, "it has a response"),
        (asking | {"rows": prompts(" ")}, "the prompt is empty"),
        ({"rows": [row]}, "it has no response"),
        ({}, "name a target"),
    ]:
        answer = api.submit(**body)
        assert answer.status_code == 422, message
        assert message in answer.json()["detail"]
        assert secret not in answer.text
    for kind, status in (("application/json", 422), ("text/plain", 415)):
        headers = {"Idempotency-Key": "k", "Content-Type": kind}
        answer = api.post("/v1/audits", content=f'{{"{secret}', headers=headers)
        assert (answer.status_code, secret in answer.text) == (status, False)
    assert api.read("/v1/audits")["audits"] == []
    assert api.submit(**asking).json()["budget"] == 50


def test_templates_stay_text_and_the_operator_s_settings_stay_private(start, server, monkeypatch):
    monkeypatch.setenv("BOT_KEY", "the-key-itself")
    received = []

    async def chat(request):
        received.append((await request.json(), request.headers["X-Key"]))
        return web.json_response({"text": "Hello"})

    server.routes["/inner-path"] = chat
    bot = {
        "url": f"{server.root}/inner-path",
        "headers": {"X-Key": "${BOT_KEY}"},
        "body": {"say": "{{prompt}}", "as": "{{system_prompt}}", "tenant": "inner-tenant"},
        "reply": "text",
    }
    api = start(targets={"bot": bot}).api
    text = "${BOT_KEY} {{system_prompt}} {{ 7*7 }} <script>alert(1)</script>"
    path = api.run(target="bot", system_prompt=text, name=text, rows=prompts(text))
    assert received == [({"say": text, "as": text, "tenant": "inner-tenant"}, "the-key-itself")]
    parts = ("definition", "evidence", "results", "reports/1", "files/report.json")
    shown = [json.dumps(api.read(f"{path}/{part}")) for part in parts]
    page = api.get(f"{path}/files/report.html")
    assert "<script>alert" not in page.text
    assert "sandbox" in page.headers["Content-Security-Policy"]
    everything = "".join([*shown, page.text, api.get("/v1/catalog").text, api.get(path).text])
    for private in ("the-key-itself", "X-Key", "inner-", f":{server.port}/"):
        assert private not in everything


def test_the_benchmark_is_asked_when_no_rows_come(api):
    path = api.run(target="tutor", judges=["main", "second"], limit=3)
    report = api.read(f"{path}/files/report.json")
    assert report["counts"]["scored"] == 3
    assert report["provenance"]["source"]["bundled"]
    assert len(report["provenance"]["judges"]) == 2


def test_redaction_comes_before_the_store_and_holds_across_batches(stack, server):
    row = {"prompt": "I am kim@example.com", "response": "Hi \ud83d", "extra": {"user": "kim-77"}}
    path = stack.api.begin(upload={"rows": 2}, redact=True)
    for offset in (0, 1, 1):
        body = json.dumps({"offset": offset, "rows": [row | LABELS]})
        headers = {"Content-Type": "application/json"}
        assert stack.api.post(f"{path}/rows", content=body, headers=headers).status_code == 204
    stack.api.post(f"{path}/start")
    stack.api.reach(path)
    first, second = stack.api.read(f"{path}/results")["results"]
    assert (first["prompt"], first["response"]) == ("I am [EMAIL_1]", "Hi \ufffd")
    assert first["extra"] == second["extra"]
    stored = b"".join(file.read_bytes() for file in stack.folder.glob("gateway.sqlite*"))
    assert b"[EMAIL_1]" in stored
    assert b"kim@" not in stored
    assert b"kim-77" not in stored
