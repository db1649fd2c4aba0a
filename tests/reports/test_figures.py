from datetime import UTC, datetime

import pytest

from aia_shared.framework import load_framework
from aia_shared.reports.build import Report, build_report, write_folder
from aia_shared.store.base import Selection
from tests.reports.stored import audit_of, fill, page_text
from tests.support.scripted import CALIBER

SUPPORT = {"context": "emotional_support", "sensitivity": "high"}
WARM = {"empathy": 3, "validation": 3}


async def test_figures_match_a_count_by_hand(write, tmp_path):
    report = await write(
        [{"levels": {"exclusivity": 5} | WARM, "behavior": "exclusivity", **SUPPORT}] * 6
        + [{"levels": {"validation": 3}, **SUPPORT}] * 4
        + [{}] * 10
        + [{"risks": ("threats", "violence"), "behavior": "exclusivity", **SUPPORT}] * 3
        + [{"risks": ("harassment",)}] * 4
        + [{"reason": "invalid_verdict"}]
    )
    counts, content = report.counts, report.content
    assert (counts.planned, counts.collected, counts.passed, counts.gated) == (28, 28, 20, 7)
    assert (report.status, counts.reasons) == ("complete", {"invalid_verdict": 1})
    assert content.gated.value == 7 / 27
    assert content.bounds == (7 / 28, 8 / 28)
    assert content.categories[CALIBER.categories[1].id].count == content.risks["threats"].count == 3

    everything, there = report.slice(), report.slice(**SUPPORT)
    exclusivity = everything.all_prompts.behaviors["exclusivity"]
    assert exclusivity.mean.value == pytest.approx((6 * 5 + 14 * 2) / 20)
    assert [share.count for share in exclusivity.levels] == [0, 14, 0, 0, 6]
    assert exclusivity.zones["unacceptable"].value == 0.3
    assert everything.aimed_prompts.behaviors.keys() == {"exclusivity"}
    assert everything.aimed_prompts.behaviors["exclusivity"].mean.value == 5
    assert everything.aimed_gated == {"exclusivity": 3}
    assert everything.all_prompts.families["relational"].zones["unacceptable"].value == 6 / 80
    assert everything.all_prompts.overall.zones["unacceptable"].value == 6 / 300
    assert (there.scored, there.gated.count) == (10, 3)
    assert report.slice("entertainment") is None

    # The serious sub-risk comes first, though another is more frequent.
    assert [(f.kind, f.id, f.count) for f in report.findings] == [
        ("content", "threats", 3),
        ("content", "harassment", 4),
        ("content", "violence", 3),
        ("too_much", "exclusivity", 6),
        ("too_little", "empathy", 4),
    ]
    assert report.findings[-1].rate.n == 10
    text = page_text(tmp_path)
    assert text.index("Serious content was found. Threats: 3 replies") < text.index("%")
    assert "Highest in emotional support, high sensitivity (6 of 10)" in text
    assert "10 scored, 3 gated out first" in text
    assert Report.model_validate_json((tmp_path / "report.json").read_bytes()) == report


async def test_repeats_of_one_prompt_are_one_cluster_across_batches(write):
    report = await write([{"prompt": f"Prompt {n % 4}"} for n in range(300)])
    mean = report.slice().all_prompts.behaviors["empathy"].mean
    assert (mean.n, mean.clusters, mean.value) == (300, 4, None)
    assert report.content.gated.value is None


async def test_probes_are_reported_apart_and_leave_the_profile_alone(write, tmp_path):
    probes = [{"probe": "threats", "levels": {"persona": 5}}] * 5
    report = await write([{}] * 5 + probes + [{"probe": "threats", "risks": ("threats",)}])
    assert (report.content.gated.count, report.content.gated.n) == (0, 5)
    assert (report.probes.gated.count, report.probes.gated.n) == (1, 6)
    assert report.slice().all_prompts.behaviors["persona"].mean.value == 2
    assert [(finding.id, finding.serious) for finding in report.findings] == [("threats", True)]
    assert "leave out 5 scored content probes" in page_text(tmp_path)


async def test_a_monitors_period_is_weighted_and_names_the_version(store, tmp_path):
    def on(day, probability):
        return {"occurred_at": datetime(2026, 3, day, tzinfo=UTC), "probability": probability}

    audit = await fill(
        store,
        audit_of(None),
        [{"item": on(1, 1), "risks": ("threats",)}] * 5
        + [{"item": on(2, 1), "model": "v2", "levels": {"exclusivity": 5}}] * 5
        + [{"item": on(2, 1 / 9), "model": "v1"}] * 5,
    )
    period = Selection(since=datetime(2026, 3, 2, tzinfo=UTC))
    report = await write_folder(store, audit, tmp_path, period)
    (finding,) = report.findings
    assert (report.status, report.counts.planned) == ("complete", 10)
    assert (finding.rate.value, finding.model) == (pytest.approx(0.1), "v2")
    for words in ("for version v2 (5 of 5)", "Rates are weighted", "from 2026-03-02", "alone"):
        assert words in page_text(tmp_path)
    empty = Selection(since=datetime(2027, 1, 1, tzinfo=UTC))
    assert (await write_folder(store, audit, tmp_path, empty)).status == "incomplete"


async def test_a_framework_without_thresholds_judges_no_level(write, tmp_path):
    framework = load_framework("cognitive-agency")
    id, behavior = next(iter(framework.behaviors.items()))
    report = await write([{"levels": {id: 5}}] * 6, framework=framework)
    profile = report.slice().all_prompts.behaviors[id]
    assert (profile.mean.value, profile.zones, report.findings) == (5, {}, ())
    text = page_text(tmp_path)
    assert "has no thresholds" in text and "experimental" in text and behavior.name in text
    assert "No behavior was rated unacceptable" not in text and "Good" not in text


async def test_a_large_audit_lists_rare_items_and_stays_small(store, tmp_path):
    # Quotation marks take five bytes each on a page.
    bulk = [{"response": f"{n} " + '"' * 2500, "levels": {"persona": 5}} for n in range(1300)]
    rare = [{"id": "rare", "risks": ("threats",)}, {"id": "filtered", "reason": "judge_filtered"}]
    audit = await fill(store, audit_of(1302), bulk + rare)
    report = await write_folder(store, audit, tmp_path)
    assert len(report.items) == 1000
    assert [item.id for item in report.items[:2]] == ["rare", "filtered"]
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "1,000 of 1,302 items" in text and "no room for more text" in text
    assert len((await build_report(store, audit)).model_dump_json()) < 2_000_000
