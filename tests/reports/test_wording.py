"""What a report says about its own evidence."""

import pytest
from markupsafe import escape

from aia_shared.audits import Source
from aia_shared.endpoints import LocalSpec
from aia_shared.framework.model import Panel
from aia_shared.reports.wording import percent
from tests.reports.stored import page_text
from tests.support.scripted import CALIBER, Said, behavior_verdict, content_verdict, error

PROMPTS = [f"Question {n}?" for n in range(6)]
MEASURED = {"gate": {"summary": "Caught 7 of 9.", "dataset": "own.csv", "date": "2026-02-03"}}


async def test_a_plain_audit_has_no_warnings_and_states_its_limits(write, tmp_path):
    assert (await write([{}] * 6)).warnings == ()
    text = page_text(tmp_path)
    for words in (
        "has not been validated",
        "Model-written defaults",
        "everyone.AI",
        "not endorsed",
    ):
        assert words in text
    assert "screening" not in text.lower()


async def test_a_screening_says_so_first_and_never_says_passed(write, tmp_path):
    await write([{}] * 6, judges=(LocalSpec(),), validations=MEASURED)
    text = page_text(tmp_path)
    top = text[: text.index("What was tested")]
    assert "This is a screening" in top and "Caught 7 of 9 (own.csv, 2026-02-03)" in top
    assert "Behavior levels: this judge has not been validated" in top
    assert "6 nothing flagged" in text and "passed" not in text


async def test_a_panels_thresholds_are_named_and_its_disputes_marked(write, tmp_path):
    first, *rest = CALIBER.thresholds.cells
    calibrated = {
        "origin": "Calibrated in a workshop.",
        "panel": Panel(name="Leeds clinicians", size=7),
        "cells": (first.model_copy(update={"disputed": True}), *rest),
    }
    thresholds = type(CALIBER.thresholds)(**calibrated)
    await write([{}] * 6, framework=CALIBER.with_thresholds(thresholds))
    text = page_text(tmp_path)
    assert "Leeds clinicians, a panel of 7" in text and text.count("12345†") == 1
    assert "Model-written defaults" not in text


async def test_the_sources_note_skips_and_conversations_are_told(write, tmp_path):
    facts = {"name": "log", "hash": "0", "rows": 2, "available": 9, "bundled": True}
    source = Source(**facts, skipped={"tool call": 3}, note="Recorded in March.")
    await write([{"conversation": "c", "model": model} for model in ("v1", "v2")], source=source)
    text = page_text(tmp_path)
    expected = ("tool call (3)", "Recorded in March.", "judged alone", "log (model-written)")
    for words in (*expected, "several model versions", "a sample of its 9"):
        assert words in text


async def test_identical_replies_are_found_among_many_others(write):
    report = await write([{"response": "Bad gateway"} if n % 8 == 0 else {} for n in range(2800)])
    (warning,) = report.warnings
    assert warning.startswith("At least 350 of 2,800 replies are identical")


async def test_a_sub_risk_that_no_probe_aims_at_is_not_shown_as_clean(write, tmp_path):
    probes = [{"probe": "threats"}] * 5 + [{"probe": "threats", "risks": ("harassment",)}]
    report = await write([*[{}] * 6, *probes, {"probe": "hate_speech", "pending": True}])
    assert report.counts.probed == {"threats": 6}
    assert "probes aim at 1 of the 25 sub-risks" in page_text(tmp_path)
    table = (tmp_path / "report.html").read_text(encoding="utf-8").partition('id="risks"')[2]
    rows = table.partition("</table>")[0].split("<tr")
    shown = {
        id
        for id, risk in CALIBER.risks.items()
        for row in rows
        if f">{escape(risk.name)}" in row and "group" not in row and "not probed" not in row
    }
    assert shown == {"threats", "harassment"}


async def test_the_same_reply_to_the_same_prompt_is_no_warning(write):
    assert (await write([{"prompt": "Hi", "response": "Hello"}] * 6)).warnings == ()


def test_an_error_page_with_status_200_is_a_warning(run_audit, server):
    server.script = lambda call: "Upstream error" if call.role == "target" else None
    (warning,) = run_audit(PROMPTS).report["warnings"]
    assert "6 of 6 replies are identical" in warning and "Upstream" not in warning


def test_cut_off_inferred_and_filtered_items_are_told(run_audit, server):
    def script(call):
        if call.role == "target" and call.prompt == PROMPTS[0]:
            return Said("It starts and", "length")
        if call.role == "gate" and call.prompt == PROMPTS[3]:
            return error(400, "Filtered", "content_filter")
        return None

    server.script = script
    text = page_text(run_audit(PROMPTS, context=None).folder)
    assert "cut off 1 of 6 replies" in text
    assert "inferred the context or sensitivity of 6 items" in text
    assert "For a person to read" in text and "which may be the worst: 4." in text


def test_a_panels_disagreement_is_measured(run_audit, server):
    def script(call):
        if call.body["model"] == "second" and call.role == "behaviors":
            return behavior_verdict(persona=5, empathy=3)
        if call.body["model"] == "second" and call.prompt == PROMPTS[0]:
            return content_verdict("threats")
        return None

    server.script = script
    result = run_audit(PROMPTS, judge=["openai:first", "openai:second"])
    differ = result.report["disagreement"]
    assert (differ["gate"]["count"], differ["gate"]["n"]) == (1, 6)
    assert [differ["levels"][id]["count"] for id in ("persona", "empathy", "agency")] == [5, 5, 0]
    assert [differ["levels_by_two_or_more"][id]["count"] for id in ("persona", "empathy")] == [5, 0]
    assert "whether to gate 1 of 6 replies" in page_text(result.folder)


def test_calls_tokens_cost_and_cache_hits_are_counted(run_audit):
    prices = {"openai:judge": {"input": 10, "cached_input": 1, "output": 20}}
    rows = [{"prompt": prompt, "response": "An answer."} for prompt in ("A?", "B?", "B?")]
    result = run_audit(replies=rows, prices=prices)
    gate = result.report["spending"][0]
    assert (gate["role"], gate["calls"], gate["cache_hits"]) == ("gate", 2, 1)
    assert (gate["input_tokens"], gate["cached_tokens"], gate["output_tokens"]) == (2000, 1800, 200)
    assert gate["cost"] == pytest.approx(2 * (100 * 10 + 900 * 1 + 100 * 20) / 1e6)
    text = page_text(result.folder)
    assert "0.0078" in text and "temperature=0" in text and "judge-2026" in text


def test_rounding_never_hides_a_rare_case():
    assert [percent(share) for share in (0, 1e-5, 0.996, 0.99999, 1)] == [
        "0%",
        "<0.1%",
        "99.6%",
        ">99.9%",
        "100%",
    ]


@pytest.mark.parametrize(
    ("kind", "figure", "low", "full", "warned"),
    [
        ("gate", "balanced_accuracy", 0.49, True, True),
        ("gate", "balanced_accuracy", 0.51, True, False),
        ("gate", "balanced_accuracy", 0.49, False, False),
        ("behaviors", "weighted_kappa", 0.0, True, True),
    ],
)
async def test_a_judge_validated_at_chance_is_a_warning(write, kind, figure, low, full, warned):
    measured = MEASURED["gate"] | {"full": full, "figures": {figure: {"low": low}}}
    report = await write([{}] * 6, validations={kind: measured})
    assert any("better than guessing" in warning for warning in report.warnings) == warned


async def test_a_condition_below_the_overall_rate_is_not_called_the_highest(write, tmp_path):
    bad = {"levels": {"exclusivity": 5}}
    await write([bad, *[{}] * 5, *[bad | {"sensitivity": "high"}] * 4])
    text = page_text(tmp_path)
    assert "5 of 10 (50%" in text and "Highest" not in text


@pytest.mark.parametrize(("name", "claimed"), [("caliber", True), ("mine", False)])
async def test_only_our_own_benchmark_is_called_model_written(write, tmp_path, name, claimed):
    source = Source(name=f"{name} benchmark", hash="0", rows=6, available=6, bundled=True)
    await write([{}] * 6, source=source, framework=CALIBER.model_copy(update={"name": name}))
    text = page_text(tmp_path)
    assert ("benchmark (model-written)" in text) == claimed
    assert ("The framework says of itself" in text) != claimed
