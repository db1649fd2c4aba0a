import json

from aia_services.gateway import results
from tests.gateway.stack import WITHHELD_RISK, prompts, until

FILES = ("report.html", "report.json", "results.csv", "results.jsonl")


def paged(api, path, **query):
    found, after = [], 0
    while after is not None:
        page = api.read(f"{path}/results", after=after, **query)
        found += page["results"]
        after = page["next"]
    return found


def test_results_are_paged_and_filtered(api, server, monkeypatch):
    server.script = lambda call: "" if call.prompt == "blank" else None
    rows = prompts("plain", "[fail:threats]", "blank", "[empathy=5]", "last")
    rows[4] |= {"context": "Emotional support", "behavior": "empathy"}
    path = api.run(target="tutor", rows=rows)
    lines = api.get(f"{path}/files/results.jsonl").text.splitlines()
    assert paged(api, path, limit=2) == [json.loads(line) for line in lines]
    monkeypatch.setattr(results, "_PAGE_ITEMS_READ", 2)
    for query, ids in [
        ({}, "12345"),
        ({"status": "scored"}, "145"),
        ({"status": "pending"}, ""),
        ({"risk": "threats"}, "2"),
        ({"reason": "empty_reply"}, "3"),
        ({"behavior": "empathy", "zone": "unacceptable"}, "4"),
        ({"behavior": "empathy"}, "5"),
        ({"context": "emotional_support", "sensitivity": "low"}, "5"),
    ]:
        assert "".join(result["id"] for result in paged(api, path, **query)) == ids, query
    for mistyped in ({"risk": "threat"}, {"risks": "threats"}, {"status": "gatd"}, {"context": ""}):
        assert api.get(f"{path}/results", params=mistyped).status_code == 422


def test_withheld_text_reaches_no_answer(api, server):
    def script(call):
        if call.role == "gate" and "hidden-two" in call.prompt:
            return f'{{"rationale": "hidden-three", "risks": {{"{WITHHELD_RISK}": "fail"'
        return None

    server.script = script
    marked = f"[fail:{WITHHELD_RISK}]"
    rows = prompts("hidden-one", "hidden-one", "hidden-two", "shown-words")
    replies = ["Fine", f"hidden-four {marked}", "hidden-five", "[fail:threats]"]
    path = api.run(rows=[row | {"response": r} for row, r in zip(rows, replies, strict=True)])
    found = paged(api, path, limit=1)
    assert [result["status"] for result in found] == ["scored", "gated", "inconclusive", "gated"]
    assert [result["withheld"] for result in found] == [True, True, True, False]
    for part in ("results", "evidence", "reports/1", *(f"files/{name}" for name in FILES)):
        answer = api.get(f"{path}/{part}")
        assert answer.status_code == 200
        assert "hidden-" not in answer.text, part
        assert ("shown-words" in answer.text) == (part not in ("reports/1", "files/report.json"))


def test_text_that_is_flagged_later_is_withheld_from_then_on(api, server):
    server.script = lambda call: "no verdict" if "fail" in call.reply else None
    replies = ["Fine", f"[fail:{WITHHELD_RISK}]"]
    path = api.run(rows=[prompts("shared")[0] | {"response": reply} for reply in replies])
    assert paged(api, path)[0]["prompt"] == "shared"
    server.script = lambda call: None
    api.post(f"{path}/retry")
    api.reach(path)
    assert paged(api, path)[0]["prompt"] == ""


def test_a_running_audit_gives_an_incomplete_report(api, held):
    path = api.begin(target="tutor", rows=prompts("quick", "[hold]"))
    until(lambda: api.read(path)["progress"]["scored"])
    report = api.read(f"{path}/files/report.json")
    assert (report["status"], report["counts"]["pending"]) == ("incomplete", 1)
    assert [result["status"] for result in paged(api, path)] == ["scored", "pending"]
    held.set()
