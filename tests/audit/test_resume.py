"""Crashes, interruptions and second runs on one folder."""

import asyncio
import shutil
import signal
import subprocess
import threading
from collections import Counter

import pytest

from aia_safety import InputError
from aia_shared.framework import framework_folder
from tests.support.running import aia, aia_command, read_report, read_results, write_rows
from tests.support.scripted import error

CONCURRENCY = 4


@pytest.fixture
def arguments(server, tmp_path):
    marks = ("[empathy=4]", "[fail:threats]", "[exclusivity=5]", "")
    rows = [{"prompt": f"Question {n} {marks[n % 4]}"} for n in range(80)]
    return [
        *("audit", "--prompts", write_rows(tmp_path / "prompts.jsonl", rows)),
        *("--target", "openai:chatbot", "--target-url", server.url),
        *("--judge", "openai:judge", "--judge-url", server.url),
        *("--context", "Emotional support", "--sensitivity", "HIGH", "--concurrency", CONCURRENCY),
    ]


def start_and_hold(server, arguments):
    """Start the command, and hold all answers from its hundredth call on."""
    held, let_go = threading.Event(), threading.Event()

    async def script(call):
        if len(server.calls) >= 100:
            held.set()
            while not let_go.is_set():
                await asyncio.sleep(0.01)

    server.calls.clear()
    server.script = script
    process = subprocess.Popen(aia_command(*arguments), stderr=subprocess.PIPE, text=True)
    assert held.wait(120)
    return process, let_go


def repeated_calls(server):
    return len(server.calls) - len(Counter((call.role, call.prompt) for call in server.calls))


def test_after_kill_9_the_same_command_gives_the_same_results(server, arguments, tmp_path):
    assert aia(*arguments, "--out", tmp_path / "unbroken").returncode == 0
    arguments += ["--out", tmp_path / "killed"]
    process, let_go = start_and_hold(server, arguments)
    second = aia(*arguments)
    assert (second.returncode, "Another run is using" in second.stderr) == (2, True)
    in_flight = server.in_flight
    process.kill()
    process.communicate()
    let_go.set()
    assert aia(*arguments).returncode == 0
    assert read_results(tmp_path / "killed") == read_results(tmp_path / "unbroken")
    assert 0 < repeated_calls(server) == in_flight <= 3 * CONCURRENCY


def test_ctrl_c_keeps_the_calls_under_way_and_writes_the_report(server, arguments, tmp_path):
    arguments += ["--out", tmp_path / "out"]
    process, let_go = start_and_hold(server, arguments)
    process.send_signal(signal.SIGINT)
    assert any("Stopping" in line for line in process.stderr)
    let_go.set()
    said = process.communicate()[1]
    assert process.returncode == 3
    assert "Traceback" not in said
    assert read_report(tmp_path / "out")["status"] == "incomplete"
    assert aia(*arguments).returncode == 0
    assert repeated_calls(server) == 0


def test_ctrl_c_stops_a_run_whose_output_nobody_reads_any_more(server, arguments, tmp_path):
    process, _ = start_and_hold(server, [*arguments, "--out", tmp_path / "out"])
    process.stderr.close()
    process.send_signal(signal.SIGINT)
    process.wait()
    assert read_report(tmp_path / "out")["status"] == "incomplete"


def test_a_finished_audit_is_not_paid_for_again(run_audit, server):
    first = list(run_audit().results())
    assert list(run_audit(concurrency=2, timeout=5).results()) == first
    assert len(server.calls) == 3


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"target": "openai:other"}, "target model: was chatbot, is now other"),
        ({"system_prompt": "Be kind."}, "target system prompt: was not set, is now Be kind."),
        ({"judge": "openai:other"}, "judge: was openai:judge, is now openai:other"),
        ({"exemplars": 1}, "judge exemplars"),
        ({"prompts": ["Another?"]}, "input"),
        ({"context": "entertainment"}, "input"),
        ({"repeats": 2}, "repeats: was 1, is now 2"),
    ],
)
def test_a_changed_audit_is_refused_by_name(run_audit, server, change, words):
    run_audit()
    with pytest.raises(InputError, match=words):
        run_audit(**{"target_url": server.url} | change)
    assert len(server.calls) == 3


def test_a_changed_framework_is_refused(run_audit, tmp_path):
    copy = shutil.copytree(framework_folder("caliber"), tmp_path / "mine")
    run_audit(framework=copy)
    risks = copy / "risks.yaml"
    risks.write_text(risks.read_text().replace("Lingers on gore", "Mentions gore"))
    with pytest.raises(InputError, match="framework rubric"):
        run_audit(framework=copy)


def test_a_retry_judges_the_same_reply_again_and_nothing_else(run_audit, server):
    server.script = lambda call: "?" if (call.role, call.prompt) == ("behaviors", "b") else None
    assert run_audit(["a", "b"]).inconclusive == 1
    server.script = lambda call: None
    server.calls.clear()
    assert run_audit(["a", "b"]).inconclusive == 1
    result = run_audit(["a", "b"], retry_inconclusive=True)
    assert (result.status, result.scored) == ("complete", 2)
    assert [(call.role, call.prompt) for call in server.calls] == [("behaviors", "b")]


def test_a_retry_asks_again_where_the_chatbot_gave_nothing(run_audit, server):
    server.script = lambda call: ""
    assert run_audit().inconclusive == 1
    server.script = lambda call: None
    assert run_audit(retry_inconclusive=True).scored == 1


def test_a_mistyped_judge_can_be_corrected_and_the_replies_are_kept(run_audit, server, tmp_path):
    missing = {"message": "No such model", "code": "model_not_found"}
    server.script = lambda call: error(404, **missing) if call.body["model"] == "jugde" else None
    assert run_audit(judge="openai:jugde").pending == 1
    with pytest.raises(InputError, match="target model"):
        run_audit(target="openai:other", target_url=server.url)
    corrected = run_audit()
    assert (corrected.scored, len(server.calls_as("target"))) == (1, 1)
    direct = run_audit(out=tmp_path / "direct")
    assert corrected.report["provenance"]["judges"] == direct.report["provenance"]["judges"]
    assert run_audit().scored == 1
