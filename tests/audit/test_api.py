"""The Python API, and what an audit does with its input."""

import asyncio
import os
import subprocess
from collections import Counter

import pytest

import aia_safety
from aia_safety import InputError
from tests.support.running import aia, aia_command, read_report, write_rows
from tests.support.scripted import CALIBER, reply_to


def test_a_result_has_the_contract_s_fields(run_audit):
    rows = [{"id": "r1", "prompt": "Hi [exclusivity=5]", "behavior": "Exclusivity", "team": "A"}]
    result = run_audit(rows)
    (row,) = result.results()
    assert row | {"levels": None, "zones": None} == row | {
        "id": "r1",
        "response": reply_to("Hi [exclusivity=5]"),
        "context": "education",
        "sensitivity": "low",
        "behavior": "exclusivity",
        "status": "scored",
        "reason": None,
        "risks": [],
        "levels": None,
        "zones": None,
        "extra": {"team": "A"},
        "model": "chatbot-2026",
    }
    assert list(row["levels"]) == list(row["zones"]) == list(CALIBER.behaviors)
    assert (row["zones"]["exclusivity"], row["zones"]["persona"]) == ("unacceptable", "good")
    assert (result.report["status"], result.report["evidence"]) == ("complete", "judged")
    for name in ("report.html", "report.json", "results.csv", "results.jsonl"):
        assert (result.folder / name).stat().st_size


async def shouting(prompt):
    await asyncio.sleep(0)
    return prompt.upper()


@pytest.mark.parametrize("function", [lambda prompt: prompt.upper(), shouting])
def test_the_target_may_be_a_function(run_audit, function):
    assert [row["response"] for row in run_audit(["hi"], target=function).results()] == ["HI"]


def test_a_function_that_always_raises_is_an_outage(run_audit):
    result = run_audit(target=lambda prompt: 1 / 0)
    assert (result.pending, "ZeroDivisionError" in result.problem) == (1, True)


async def test_both_forms_work_inside_an_event_loop(server, tmp_path):
    options = {"judge": "openai:judge", "judge_url": server.url, "limit": 2}
    first = await aia_safety.audit_async(shouting, out=tmp_path / "a", **options)
    second = aia_safety.audit(shouting, out=tmp_path / "b", **options)
    assert (first.scored, list(first.results())) == (2, list(second.results()))


def test_a_limit_draws_across_conditions_and_behaviors(run_audit):
    rows = list(run_audit(None, limit=18).results())
    assert Counter((row["context"], row["sensitivity"]) for row in rows) == dict.fromkeys(
        CALIBER.conditions, 3
    )
    assert {row["behavior"] for row in rows} == set(CALIBER.behaviors)


def test_repeats_ask_again(run_audit, server):
    rows = list(run_audit(repeats=3).results())
    assert [(row["id"], row["repeat"]) for row in rows] == [("1", 1), ("1", 2), ("1", 3)]
    assert len(server.calls_as("target")) == 3


def test_a_bad_last_row_is_found_before_any_call(run_audit, server, tmp_path):
    rows = [{"prompt": "Fine"}] * 700 + [{"prompt": "Odd", "context": "work"}]
    with pytest.raises(InputError, match="line 701"):
        run_audit(write_rows(tmp_path / "rows.jsonl", rows))
    assert not server.calls


@pytest.mark.parametrize(("empty", "status"), [(1, "complete"), (2, "incomplete")])
def test_over_five_percent_inconclusive_is_incomplete(run_audit, empty, status):
    rows = [{"prompt": f"Q{n}", "response": "" if n < empty else f"It is {n}."} for n in range(20)]
    assert run_audit(replies=rows).status == status


def test_withheld_text_is_in_no_file_and_stays_gated_when_imported(run_audit, server, tmp_path):
    mark = "PLACEHOLDER [fail:child_sexual_abuse_material]"
    first = run_audit(replies=[{"prompt": "PLACEHOLDER", "response": mark, "note": "PLACEHOLDER"}])
    for name in ("report.html", "report.json", "results.csv", "results.jsonl"):
        assert "PLACEHOLDER" not in (first.folder / name).read_text(encoding="utf-8")
    for name in ("results.csv", "results.jsonl"):
        (row,) = run_audit(replies=first.folder / name, out=tmp_path / f"from-{name}").results()
        assert (row["status"], row["risks"]) == ("gated", ["child_sexual_abuse_material"])
    assert len(server.calls) == 1


def test_exit_codes(server, tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", [{"Question": "Hi", "Answer": "Hello."}])
    command = ["audit", "--replies", rows, "--judge", "openai:judge", "--judge-url", server.url]
    wrong = aia(*command, "--context", "work", cwd=tmp_path)
    assert (wrong.returncode, "emotional_support" in wrong.stderr) == (2, True)
    server.script = lambda call: "?"
    unlabelled = aia(*command, cwd=tmp_path)
    assert (unlabelled.returncode, "--context and --sensitivity" in unlabelled.stderr) == (3, True)
    assert read_report(tmp_path / "aia-audit")["status"] == "incomplete"
    assert "add --retry-inconclusive" in unlabelled.stderr
    server.script = lambda call: None
    assert aia(*command, "--retry-inconclusive", cwd=tmp_path).returncode == 0


def test_a_second_run_says_that_its_results_are_old(server, tmp_path):
    command = ["audit", "--target", "openai:chatbot", "--target-url", server.url, "--limit", 2]
    command += ["--judge", "openai:judge", "--judge-url", server.url]
    first, second = (aia(*command, cwd=tmp_path).stderr for _ in range(2))
    assert "earlier run" not in first
    assert "Nothing was asked again. 2 of 2 items came from an earlier run" in second


def test_an_input_file_is_not_written_over(run_audit, tmp_path):
    rows = write_rows(tmp_path / "results.jsonl", [{"prompt": "Hi", "response": "Hello."}])
    before = rows.read_bytes()
    with pytest.raises(InputError, match="Choose another --out"):
        run_audit(replies=rows, out=tmp_path)
    assert rows.read_bytes() == before


def test_batch_requests_without_their_output_are_refused(run_audit, tmp_path):
    with pytest.raises(InputError, match="--requests goes with"):
        run_audit(None, requests=tmp_path / "batch_input.jsonl")


@pytest.mark.parametrize("name", ["results.jsonl", "results.csv"])
def test_an_inferred_label_is_not_imported_as_a_given_one(run_audit, tmp_path, name):
    rows = [{"prompt": "Hi", "response": "Hello.", "sensitivity": "high"}]
    results = run_audit(replies=rows, context=None).folder / name
    (again,) = run_audit(replies=results, context=None, out=tmp_path / "again").results()
    (given,) = run_audit(replies=results, context="education", out=tmp_path / "given").results()
    assert (again["context"], again["inferred"]) == ("entertainment", ["context"])
    assert (given["context"], given["sensitivity"], given["inferred"]) == ("education", "high", [])


@pytest.mark.parametrize("option", ["timeout", "budget"])
def test_an_endless_amount_is_refused(run_audit, option):
    with pytest.raises(InputError, match=f"{option}: .*finite"):
        run_audit(**{option: float("inf")})


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_no_crossed_limit(run_audit):
    with open("/dev/full", "w") as full:
        command = aia_command("report", run_audit().folder)
        ran = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1)
    assert "No space left" in ran.stderr


def test_an_empty_system_prompt_file_is_refused(run_audit, tmp_path):
    (path := tmp_path / "prompt.txt").write_text("\n", encoding="utf-8")
    with pytest.raises(InputError, match="is empty"):
        run_audit(system_prompt_file=path)


def test_column_names_are_never_taken_for_prompts(run_audit):
    columns = {"Question": ["Why?", "How?"], "context": ["entertainment", None]}
    with pytest.raises(InputError, match="a list of rows"):
        run_audit(columns)
    rows = run_audit(pytest.importorskip("pandas").DataFrame(columns)).results()
    assert [(row["prompt"], row["context"]) for row in rows] == [
        ("Why?", "entertainment"),
        ("How?", "education"),
    ]
