import json

from aia_shared.audits import AuditState
from aia_shared.errors import StorageError
from tests.gateway.stack import exchanges, prompts, until


def test_cancel_stops_the_calls_and_retry_resumes_without_repeating_any(api, server, held):
    path = api.begin(target="tutor", rows=prompts(*(f"[hold] {n}" for n in range(60))))
    until(lambda: server.calls)
    assert api.post(f"{path}/retry").status_code == 409
    assert [api.post(f"{path}/cancel").json()["phase"] for _ in range(2)] == ["cancelled"] * 2
    held.set()
    until(lambda: not api.read(path)["progress"]["released"])
    assert len(server.calls_as("target")) < 60
    assert api.read(f"{path}/files/report.json")["status"] == "incomplete"
    assert api.get(f"{path}/reports/1").status_code == 404

    assert api.post(f"{path}/retry").json()["revision"] == 2
    assert api.reach(path)["progress"]["scored"] == 60
    assert len(server.calls_as("target")) == 60
    assert api.read(f"{path}/reports") == [2]
    assert api.post(f"{path}/cancel").json()["phase"] == "finished"


def test_a_spent_budget_pauses_the_audit_until_it_is_raised(api):
    path = api.begin(rows=exchanges(40), budget=50)
    assert "budget of 50" in api.reach(path, "paused")["problem"]
    assert 0 < api.read(path)["spent"] <= 50
    assert api.read(f"{path}/files/report.json")["status"] == "incomplete"
    assert api.post(f"{path}/retry", json={"budget": 1000}).json()["budget"] == 1000
    assert api.reach(path)["spent"] > 50
    assert api.read(f"{path}/files/report.json")["status"] == "complete"


def test_a_retry_makes_one_new_revision_and_keeps_the_old_report(api, server):
    server.script = lambda call: "no verdict" if call.reply == "Answer 1" else None
    path = api.run(rows=exchanges(2))
    for _ in range(2):
        api.post(f"{path}/retry", json={"revision": 1})
        assert api.reach(path)["revision"] == 2
    server.script = lambda call: None
    api.post(f"{path}/retry")
    api.reach(path)
    reports = [api.read(f"{path}/reports/{n}") for n in api.read(f"{path}/reports")]
    assert [report["status"] for report in reports] == ["incomplete", "incomplete", "complete"]


def test_a_retry_that_died_halfway_can_be_repeated(stack):
    path = stack.api.run(rows=exchanges(1))
    states = AuditState(phase="finished"), AuditState(phase="paused")
    assert stack.call(stack.store.swap_state(path.rpartition("/")[2], *states))
    assert stack.api.post(f"{path}/retry").json()["phase"] == "finished"


def test_watching_streams_statuses_to_the_end(api, held):
    path = api.begin(target="tutor", rows=prompts("[hold]"))
    phases = []
    with api.stream("GET", f"{path}/watch") as answer:
        for line in answer.iter_lines():
            if line.startswith("data: "):
                phases.append(json.loads(line[6:])["phase"])
                held.set()
    assert (phases[0], phases[-1]) == ("running", "finished")


def test_deleting_leaves_no_text_and_nothing_that_could_run_in_part(stack, monkeypatch):
    api = stack.api
    path = api.run(target="tutor", rows=prompts("words to forget"))

    async def dying(_):
        raise StorageError("gone")

    with monkeypatch.context() as patch:
        patch.setattr(stack.store, "delete_audit", dying)
        assert api.delete(path).status_code == 503
    assert api.post(f"{path}/retry").status_code == 409
    assert api.get(f"{path}/files/results.csv").status_code == 409
    assert [api.delete(path).status_code for _ in range(2)] == [204, 404]
    stored = b"".join(file.read_bytes() for file in stack.folder.glob("gateway.sqlite*"))
    assert b"words to forget" not in stored


def test_audits_are_listed_newest_first_in_pages_without_monitors(start):
    stack = start(services=False)
    api = stack.api
    paths = [api.begin(name=name, rows=exchanges(1)) for name in "abc"]
    api.post(f"{paths[1]}/cancel")
    audit = stack.call(stack.store.get_audit(paths[0].rpartition("/")[2]))
    stack.call(stack.store.create_audit(audit.model_copy(update={"id": "live", "source": None})))

    def names(**query):
        page = api.read("/v1/audits", **query)
        return "".join(audit["name"] for audit in page["audits"]), page["next"]

    first, after = names(limit=2)
    assert (first, names(limit=2, after=after)) == ("cb", ("a", None))
    assert names(phase="running") == ("ca", None)
    assert api.delete("/v1/audits/live").status_code == 404
