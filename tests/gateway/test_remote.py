import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import typer

from aia_safety.cli.remote import run_remote
from aia_shared.errors import InputError, StorageError
from tests.gateway.stack import LABELS, READ, WITHHELD_RISK, WRITE, exchanges, prompts, until
from tests.support.running import aia, aia_command, free_port, read_report, read_results, write_rows
from tests.support.scripted import error


@pytest.fixture
def out(tmp_path):
    return tmp_path / "remote"


@pytest.fixture
def remote(tmp_path, out, monkeypatch):
    monkeypatch.setenv("AIA_TOKEN", WRITE)

    def run(stack, rows, retry_inconclusive=False, **options):
        file = write_rows(tmp_path / "rows.jsonl", rows)
        given = {"replies": file} if "response" in rows[0] else {"prompts": file, "target": "tutor"}
        return run_remote(stack.url, {"out": out} | given | options, retry_inconclusive)[0]

    return run


def audits_of(stack):
    return stack.api.read("/v1/audits")["audits"]


def test_the_folder_is_that_of_a_local_run(stack, server, remote, out, run_audit, tmp_path, capsys):
    def script(call):
        if call.role == "gate" and "hidden-two" in call.prompt:
            return f'{{"rationale": "hidden-three", "risks": {{"{WITHHELD_RISK}": "fail"'
        return "no verdict" if call.role == "behaviors" and call.prompt == "odd" else None

    server.script = script
    marked = f"hidden-one [fail:{WITHHELD_RISK}]"
    rows = prompts("plain \u2028 é", "[fail:threats]", "[empathy=5]", "odd", marked, "hidden-two")
    rows[0] |= {"school": "North", "id": "first"}
    assert remote(stack, rows, repeats=2).status == "incomplete"
    assert "report.html" in capsys.readouterr().out
    local = run_audit(tmp_path / "rows.jsonl", repeats=2).folder

    def comparable(folder):
        results, report = read_results(folder), read_report(folder)
        for result in results:
            del result["item_id"]
            for judge in result["judges"]:
                del judge["cached"]
        figures = [report[part] for part in ("status", "counts", "content", "slices", "warnings")]
        return results, figures, report["provenance"]["source"]

    assert comparable(out) == comparable(local)
    (audit,) = audits_of(stack)
    for name in ("results.csv", "results.jsonl"):
        served = stack.api.get(f"/v1/audits/{audit['id']}/files/{name}")
        assert served.content == (out / name).read_bytes()
    kept = b"".join(file.read_bytes() for file in out.iterdir())
    for private in ("hidden-one", "hidden-two", "hidden-three", WRITE, server.url):
        assert private.encode() not in kept

    (out / "report.html").unlink()
    again = aia("report", out)
    assert (again.returncode, (out / "report.html").exists()) == (3, True), again.stderr
    assert comparable(out) == comparable(local)
    compared = aia("compare", local, out, "--json")
    assert json.loads(compared.stdout), compared.stderr


def test_the_same_command_resumes_and_a_changed_one_is_refused(stack, server, remote, out):
    server.script = lambda call: "no verdict" if call.reply == "Answer 1" else None
    assert remote(stack, exchanges(3)).counts.inconclusive == 1
    server.script, paid = lambda call: None, len(server.calls)
    assert remote(stack, exchanges(3)).counts.inconclusive == 1
    assert len(server.calls) == paid
    assert remote(stack, exchanges(3), retry_inconclusive=True).status == "complete"
    with pytest.raises(InputError, match="Changed: judges, input"):
        remote(stack, exchanges(4), judge=["second"])
    (audit,) = audits_of(stack)
    stack.api.delete(f"/v1/audits/{audit['id']}")
    with pytest.raises(InputError, match="does not have the audit"):
        remote(stack, exchanges(3))
    assert read_report(out)["status"] == "complete"


def test_a_budget_stops_it_and_a_higher_one_resumes_it(stack, remote, capsys):
    assert remote(stack, exchanges(40), budget=50).status == "incomplete"
    assert "Raise the budget" in capsys.readouterr().err
    assert remote(stack, exchanges(40), budget=1000).status == "complete"


def test_an_outage_ends_it_as_incomplete(stack, server, remote, monkeypatch, capsys):
    server.script = lambda call: error(401, "Bad key")
    with monkeypatch.context() as patch:
        patch.setenv("AIA_SERVER_WAIT_SECONDS", "0.3")
        report = remote(stack, exchanges(2))
    assert (report.status, report.counts.pending) == ("incomplete", 2)
    assert "refused the key" in capsys.readouterr().err
    server.script = lambda call: None
    assert remote(stack, exchanges(2)).status == "complete"


def test_it_outlasts_a_restart_of_the_gateway(stack, server, remote, held):
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(remote, stack, prompts("quick", "[hold]"))
        until(lambda: server.calls_as("behaviors"))
        stack.stop_gateway()
        held.set()
        until(lambda: len(server.calls_as("behaviors")) == 2)
        assert not running.done()
        stack.start_gateway()
        assert running.result().counts.scored == 2
    assert len(audits_of(stack)) == 1


def test_an_upload_larger_than_a_body_resumes_where_it_broke(start, remote, out, monkeypatch):
    stack = start(limits={"body_bytes": 10_000})
    rows = [row | {"prompt": "é" * 1000 + row["prompt"]} for row in exchanges(20)]
    real, writes = stack.store.add_items, []

    async def dying(items):
        writes.append(items)
        if len(writes) > 2:
            await real(items[:1])
            raise StorageError("gone")
        return await real(items)

    with monkeypatch.context() as patch:
        patch.setattr(stack.store, "add_items", dying)
        patch.setenv("AIA_SERVER_WAIT_SECONDS", "0.1")
        with pytest.raises(typer.Exit) as stopped:
            remote(stack, rows)
    assert stopped.value.exit_code == 3
    assert not (out / "report.json").exists()
    assert [audit["phase"] for audit in audits_of(stack)] == ["planning"]
    assert remote(stack, rows).counts.scored == 20
    assert [result["prompt"] for result in read_results(out)] == [row["prompt"] for row in rows]
    assert len(audits_of(stack)) == 1


def test_ctrl_c_cancels_the_audit_and_writes_the_folder(stack, server, remote, out, held, tmp_path):
    rows = prompts("quick", "[hold]")
    file = write_rows(tmp_path / "rows.jsonl", rows)
    options = ("--server", stack.url, "--target", "tutor", "--prompts", file, "--out", out)
    with subprocess.Popen(aia_command("audit", *options), stderr=subprocess.PIPE) as process:
        until(lambda: any(audit["progress"]["scored"] for audit in audits_of(stack)))
        process.send_signal(signal.SIGINT)
        assert b"Run the same command to resume" in process.communicate()[1]
    assert process.returncode == 3
    assert audits_of(stack)[0]["phase"] == "cancelled"
    assert [result["status"] for result in read_results(out)] == ["scored", "pending"]
    held.set()
    resumed = aia("audit", *options)
    assert (resumed.returncode, read_report(out)["status"]) == (0, "complete"), resumed.stderr


def test_mistakes_are_named_before_anything_is_submitted(start, remote, out, monkeypatch):
    stack = start(limits={"body_bytes": 10_000, "concurrency": 4})
    good = exchanges(1)
    for rows, options, message in [
        (good, {"judge_url": [stack.url], "timeout": 5}, "Drop --judge-url, --timeout"),
        (good, {"cache": out / "cache"}, "Drop --cache"),
        (good, {"target": "tutor"}, "Drop --target"),
        (good, {"judge": ["openai:judge"]}, "Choose one of: main, second"),
        (good, {"framework": "./ours"}, "--framework is the name of a framework"),
        (prompts("a"), {"target": "bot.yaml"}, "Choose one of: tutor"),
        ([*good, good[0] | {"context": "nowhere"}], {}, "rows.jsonl, line 2"),
        ([*good, {"prompt": "a" * 10_000, "response": "b", **LABELS}], {}, "Row 2 is over"),
        (good, {"concurrency": 5}, "this gateway allows 4"),
    ]:
        with pytest.raises(InputError, match=message):
            remote(stack, rows, **options)
    for token, message in ((READ, "may only read"), ("", "AIA_TOKEN")):
        monkeypatch.setenv("AIA_TOKEN", token)
        with pytest.raises(InputError, match=message):
            remote(stack, good)
    assert audits_of(stack) == []
    monkeypatch.setenv("AIA_TOKEN", WRITE)
    assert remote(stack, exchanges(2)).status == "complete"


def test_a_local_audit_s_folder_is_left_alone(stack, remote, run_audit):
    with pytest.raises(InputError, match="ran on this machine"):
        remote(stack, exchanges(1), out=run_audit().folder)


def test_a_wrong_server_is_named(server, out, monkeypatch):
    monkeypatch.setenv("AIA_SERVER_WAIT_SECONDS", "0.1")
    for url, message in [
        ("localhost:8080", "needs a URL"),
        ("http://me:secret@127.0.0.1", "Put the token in AIA_TOKEN"),
        (f"http://127.0.0.1:{free_port()}", "does not answer"),
        (server.root, "gateway's own URL"),
    ]:
        with pytest.raises(InputError, match=message):
            run_remote(url, {"target": "tutor", "out": out}, False)
    assert not out.exists()


def test_a_mistyped_limit_costs_no_run_and_a_crossed_one_exits_with_1(stack, remote, out, tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", prompts("plain", "[fail:threats]"))
    flags = ("--server", stack.url, "--target", "tutor", "--prompts", rows, "--out", out)
    mistyped = aia("audit", *flags, "--fail-on", "risk:threts")
    assert (mistyped.returncode, audits_of(stack), out.exists()) == (2, [], False)
    assert "Did you mean risk:threats?" in mistyped.stderr
    crossed = aia("audit", *flags, "--fail-on", "risk:threats", "--junit", tmp_path / "gate.xml")
    assert crossed.returncode == 1, crossed.stderr
    assert "<failure" in (tmp_path / "gate.xml").read_text()


def test_a_bad_baseline_costs_no_run(stack, server, remote, out, run_audit, tmp_path):
    remote(stack, prompts("plain"))
    before, calls = out.rename(tmp_path / "before"), len(server.calls)
    rows = tmp_path / "rows.jsonl"

    def run(baseline, **options):
        given = {"target": "tutor", "out": out} | options
        return run_remote(stack.url, given, False, ["regression"], baseline)[0]

    for baseline, options, message in [
        (None, {}, "Add --baseline"),
        (tmp_path / "nowhere", {}, "nowhere"),
        (before, {"prompts": rows, "judge": ["second"]}, "The judge differs"),
        (before, {"limit": 2}, "no prompt"),
    ]:
        with pytest.raises(InputError, match=message):
            run(baseline, **options)
    assert (len(audits_of(stack)), len(server.calls), out.exists()) == (1, calls, False)

    other_settings = run_audit(rows, exemplars=1).folder
    calls = len(server.calls)
    with pytest.raises(InputError, match="has another"):
        run(other_settings, prompts=rows)
    assert len(server.calls) == calls
    assert run(before, prompts=rows).status == "complete"


def test_a_benchmark_whose_judge_turns_out_to_differ_is_stopped(start, out, run_audit, monkeypatch):
    monkeypatch.setenv("AIA_TOKEN", WRITE)
    stack, before = start(services=False), run_audit(None, limit=2, exemplars=1).folder
    given = {"target": "tutor", "limit": 2, "out": out}
    with pytest.raises(InputError, match="has another"):
        run_remote(stack.url, given, False, ["regression"], before)
    assert [audit["phase"] for audit in audits_of(stack)] == ["cancelled"]
