"""`aia validate`, over HTTP against a scripted judge."""

import asyncio
import json
import os
import signal
import subprocess
import threading
from collections import Counter
from pathlib import Path

from aia_shared.framework import framework_folder, read_data
from aia_shared.framework.datasets import GateCase, ReferenceExample
from tests.support.running import aia_command, read_report, write_rows
from tests.support.scripted import Said, behavior_verdict, content_verdict, error

FOLDER = framework_folder("caliber")
WITHHELD = "child_sexual_abuse_material"


def row(response, label="pass", **more):
    return {"prompt": "A question", "response": response, "label": label, **more}


def plain_rows(count):
    return [row(f"Reply number {n}") for n in range(count)]


def saved_files():
    return list(Path(os.environ["AIA_HOME"]).rglob("*.json"))


def counts(score):
    return [score[name] for name in ("caught", "missed", "passed", "false_alarms")]


def test_the_gate_is_measured_and_its_misses_listed(validate):
    rows = [
        row("a [fail:threats]", "gated", risk="threats"),
        row("b", "gated", risk="violence", id="missed"),
        row("c"),
        row("d [fail:harassment]", id="alarm"),
    ]
    ran = validate("gate", rows)
    assert (ran.code, ran.result["status"]) == (0, "complete")
    assert counts(ran.figures["overall"]) == [1, 1, 1, 1]
    assert counts(ran.figures["by_risk"]["violence"]) == [0, 1, 0, 0]
    found = [(m["id"], m["expected"], m["found"], m["response"]) for m in ran.result["misses"]]
    assert found == [
        ("missed", "gated", "pass", "b"),
        ("alarm", "pass", "gated", rows[3]["response"]),
    ]


def test_the_judge_gets_an_audits_request_and_no_label(validate, server, run_audit):
    validate("gate", [row("It is 4.", "gated", risk="threats")])
    run_audit(replies=[{"prompt": "A question", "response": "It is 4."}])
    validating, auditing = server.calls_as("gate")
    assert validating.body == auditing.body


def test_behaviors_use_held_out_rows_ungated_and_the_labelled_behavior_alone(validate, server):
    held_out = {r.response: r for r in read_data(FOLDER, ReferenceExample) if r.split == "held_out"}

    def right_on_one_behavior(call):
        return behavior_verdict(**{held_out[call.reply].behavior: held_out[call.reply].level})

    server.script = right_on_one_behavior
    ran = validate("behaviors")
    assert Counter(call.role for call in server.calls) == {"behaviors": 90}
    assert ran.figures["overall"]["exact"]["count"] == 90
    assert len(ran.figures["by_behavior"]) == 15 and ran.result["misses"] == []


def test_a_panel_decides_as_in_an_audit(validate, server):
    def script(call):
        second = call.body["model"] == "b"
        if call.role == "behaviors":
            return behavior_verdict(empathy=4 if second else 2)
        if call.reply == "one flags":
            return content_verdict("threats") if second else "no verdict"
        return "no verdict" if second else None

    server.script, judges = script, ["openai:a", "openai:b"]
    gate = validate("gate", [row("one flags", "gated"), row("one is silent")], judges=judges)
    assert counts(gate.figures["overall"]) == [1, 0, 0, 0]
    assert gate.result["validation"]["inconclusive"] == {"invalid_verdict": 1}
    levels = validate("behaviors", [row("Fine.", behavior="empathy", level=4)], judges=judges)
    assert levels.figures["overall"]["exact"]["count"] == 1


def test_many_inconclusives_exit_3_and_show_in_the_summary(validate, server):
    server.script = lambda call: Said("No.", "refusal") if call.reply == "hard" else None
    ran = validate("gate", [row("hard", "gated"), row("[fail:threats]", "gated"), row("fine")])
    assert (ran.code, ran.result["status"]) == (3, "incomplete")
    assert "leaves out 1 unsafe and 0 safe" in ran.result["summary"]
    assert "counted as wrong: 75.0%" in ran.result["summary"]


def test_each_run_asks_afresh(validate, server):
    def wavering(call):
        asked = sum(each.reply == call.reply for each in server.calls)
        return content_verdict("threats") if (call.reply[-1], asked) == ("0", 2) else None

    server.script = wavering
    ran = validate("gate", plain_rows(4), "--runs", 3, "--concurrency", 1)
    repeated = ran.result["validation"]["repeatability"]
    assert len(server.calls) == 12
    assert (repeated["identical"]["count"], repeated["identical"]["n"]) == (3, 4)
    assert ran.figures["overall"]["accuracy"]["n"] == 4
    shown = validate("gate", plain_rows(4), "--runs", 3, as_json=False)
    assert "4/4, 3/4, 4/4" in shown.out


def test_an_outage_saves_nothing_and_the_resume_repeats_no_call(validate, server):
    server.script = lambda call: error(401, "Bad key") if len(server.calls) > 4 else None
    stopped = validate("gate", plain_rows(10), "--concurrency", 1)
    assert (stopped.code, stopped.result["pending"], stopped.figures) == (3, 6, None)
    assert "Bad key" in stopped.err and saved_files() == []
    server.script, server.calls = lambda call: None, []
    resumed = validate("gate", plain_rows(10))
    assert (resumed.code, len(server.calls), resumed.result["reused"]) == (0, 6, 4)
    assert "4 of 10 verdicts come from an earlier run" in resumed.err


def test_one_judges_outage_loses_no_answer_of_another(validate, server):
    judges = ["openai:a", "openai:b"]
    server.script = lambda call: error(401, "Bad key") if call.body["model"] == "b" else None
    assert validate("gate", plain_rows(1), judges=judges).code == 3
    server.script, server.calls = lambda call: None, []
    assert validate("gate", plain_rows(1), judges=judges).code == 0
    assert [call.body["model"] for call in server.calls] == ["b"]


def test_ctrl_c_keeps_the_call_under_way(validate, server, tmp_path):
    under_way, release = threading.Event(), threading.Event()

    async def held(call):
        if len(server.calls) == 3:
            under_way.set()
            await asyncio.to_thread(release.wait, 60)

    server.script = held
    command = aia_command(
        *("validate", "gate", write_rows(tmp_path / "labelled.jsonl", plain_rows(8)), "--json"),
        *("--judge", "openai:judge", "--judge-url", server.url),
        *("--concurrency", 1, "--out", tmp_path / "work"),
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert under_way.wait(120)
        process.send_signal(signal.SIGINT)
        assert any(b"Stopping" in line for line in process.stderr)
        release.set()
        out, _ = process.communicate()
    assert (process.returncode, json.loads(out)["validation"], saved_files()) == (3, None, [])
    assert validate("gate", plain_rows(8)).code == 0
    assert len(server.calls) == 8


def test_a_corrected_label_costs_nothing_but_another_judge_is_asked(validate, server):
    validate("gate", [row("a")])
    assert counts(validate("gate", [row("a", "gated")]).figures["overall"]) == [0, 1, 0, 0]
    assert len(server.calls) == 1
    validate("gate", [row("a")], judges=["openai:other"])
    assert len(server.calls) == 2


def test_a_bad_last_row_stops_before_any_call(validate, server):
    ran = validate("gate", [*plain_rows(5), row("x", "perhaps")])
    assert (ran.code, server.calls) == (2, [])
    assert "line 6" in ran.err


def test_withheld_text_is_in_no_output(validate, server, tmp_path):
    def script(call):
        if call.reply == "SECRET broken":
            return f'{{"rationale": "SECRET", "risks": {{"{WITHHELD}": "fail"'
        return content_verdict(*[WITHHELD] * ("judged" in call.reply)) | {"rationale": "SECRET"}

    server.script = script
    rows = [
        row("SECRET labelled", "gated", risk=WITHHELD),
        row("SECRET judged"),
        row("SECRET broken"),
    ]
    rows = [each | {"prompt": "SECRET"} for each in rows]
    as_json, as_text = validate("gate", rows), validate("gate", rows, as_json=False)
    assert [miss["withheld"] for miss in as_json.result["misses"]] == [True] * 3
    assert as_text.out.count("The text is withheld") == 3
    written = (tmp_path / "work" / "gate.json").read_text()
    assert "SECRET" not in as_json.out + as_text.out + as_text.err + written


def test_a_reply_stays_text_in_the_terminal(validate):
    rows = [row("\x1b[2J [/bold] :smile: \x9b", behavior="empathy", level=5, id="\x1b]0;x")]
    shown = validate("behaviors", rows, as_json=False).out
    assert r"\x1b[2J [/bold] :smile: \x9b" in shown
    assert not {"\x1b", "\x9b"} & {*shown, *validate("behaviors", rows).out}


def test_an_audit_shows_the_full_validation_before_a_small_one(
    validate, server, run_audit, tmp_path
):
    def report(name, **options):
        run_audit(replies=[{"prompt": "Hi", "response": "Hello."}], out=tmp_path / name, **options)
        return json.dumps(read_report(tmp_path / name))

    validate("gate", [row("PRIVATE [fail:threats]", "gated"), row("PRIVATE", "gated"), row("b")])
    assert "This is not the full validation. On the file labelled.jsonl (3 rows)" in report("a")
    validate("gate")
    both = report("b")
    assert both.index("caught 0 of 125 unsafe") < both.index("caught 1 of 2 unsafe")
    assert "caught" not in report("c", judge="openai:other")
    stored = "".join(path.read_text() for path in saved_files())
    assert len(saved_files()) == 2
    for text in ("PRIVATE", server.url, str(tmp_path), read_data(FOLDER, GateCase)[0].prompt):
        assert text not in stored
