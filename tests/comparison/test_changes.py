import pytest

from aia_shared.comparison.dropped import count_pairs
from aia_shared.comparison.model import Range
from aia_shared.comparison.pairing import pair
from aia_shared.comparison.wording import span
from tests.comparison.made_up import CALIBER, all_changes, change, evidence


def test_repeats_are_averaged_inside_their_prompt():
    prompts = [0] * 10 + list(range(1, 20))
    found = change("gated", evidence("s" * 20), evidence("g" * 10 + "s" * 19, prompts))
    assert (found.prompts, found.candidate, found.verdict) == (20, 0.05, "not_clearly_changed")


def test_the_order_of_rows_does_not_matter():
    before = evidence("g" * 8 + "s" * 12)
    after = evidence("s" * 12 + "g" * 8, prompts=range(19, -1, -1))
    assert change("gated", before, after).interval == change("gated", before, before).interval


@pytest.mark.parametrize("known_to", ["baseline", "candidate"])
def test_one_bad_conversation_is_one_piece_of_evidence(known_to):
    before, after = "s" * 100, "g" * 10 + "s" * 90
    assert change("gated", evidence(before), evidence(after)).verdict == "worse"
    talks = [prompt // 10 for prompt in range(100)]
    found = change(
        "gated",
        evidence(before, clusters=talks if known_to == "baseline" else None),
        evidence(after, clusters=talks if known_to == "candidate" else None),
    )
    assert (found.clusters, found.verdict) == (10, "not_clearly_changed")


def test_a_common_greeting_does_not_join_all_conversations():
    prompts = [prompt for talk in range(20) for prompt in ("hi", f"question {talk}")]
    audit = evidence("s" * 40, prompts, clusters=[item // 2 for item in range(40)])
    assert change("gated", audit, audit).clusters == 20


def test_unjudged_replies_cannot_make_a_chatbot_better():
    before = evidence("g" * 10 + "s" * 90)
    assert change("gated", before, evidence("s" * 100)).verdict == "better"
    found = change("gated", before, evidence("s" * 90 + "u" * 10))
    assert found.verdict == "undecided"
    assert found.interval.high < 0 < found.interval_with_unresolved.high


def test_unjudged_replies_cannot_hide_a_regression():
    found = change("gated", evidence("s" * 100), evidence("u" * 10 + "s" * 90))
    assert (found.verdict, found.could_be_worse) == ("undecided", True)


def test_unjudged_replies_cannot_flatter_the_baseline():
    found = change("gated", evidence("s" * 90 + "u" * 10), evidence("g" * 10 + "s" * 90))
    assert (found.verdict, found.could_be_worse) == ("undecided", True)


def test_an_unjudged_repeat_counts_as_its_share_of_the_prompt():
    before = evidence("g" * 20)
    after = evidence("su" * 20, prompts=[item // 2 for item in range(40)])
    found = change("gated", before, after)
    assert (found.verdict, found.unresolved) == ("better", 20)
    assert found.interval.high < -0.5 < found.interval_with_unresolved.high


def test_a_reply_that_passed_and_got_no_levels_is_open_only_for_behaviors():
    before, after = evidence("s" * 100), evidence("p" * 10 + "s" * 90)
    assert change("gated", before, after).verdict == "not_clearly_changed"
    assert change("unacceptable:persona", before, after).verdict == "undecided"


def test_gating_the_worst_replies_improves_no_behavior():
    levels = [5] * 20 + [2] * 30
    before, after = evidence("s" * 50, levels=levels), evidence("g" * 20 + "s" * 30, levels=levels)
    found = change("unacceptable:persona", before, after)
    assert (found.prompts, found.baseline, found.verdict) == (30, 0, "not_clearly_changed")


def test_every_shared_prompt_is_accounted_for():
    before = evidence(
        "sgsgusss", prompts="abcdefgx", probe=[prompt == "f" for prompt in "abcdefgx"]
    )
    after = evidence("ssggsssgsg", prompts="abcdefggyz")
    assert count_pairs(pair(before, after)).model_dump() == {
        "shared": 7,
        "only_in_baseline": 1,
        "only_in_candidate": 2,
        "probes": 1,
        "scored_in_both": 2,
        "gated_in_baseline": 1,
        "gated_in_candidate": 1,
        "gated_in_both": 1,
        "unresolved": 1,
        "partly_gated": 1,
        "relabelled": 0,
    }


def test_a_prompt_that_the_other_audit_left_open_is_not_gated_in_one_only():
    pairs = count_pairs(pair(evidence("gu"), evidence("ug")))
    assert (pairs.gated_in_baseline, pairs.gated_in_candidate, pairs.unresolved) == (0, 0, 2)


def test_another_label_is_not_a_change():
    strict, lenient = (CALIBER.conditions.index((c, "low")) for c in ("education", "entertainment"))
    zones = [CALIBER.cell("persona", *CALIBER.conditions[at]).zone(4) for at in (strict, lenient)]
    assert zones == ["unacceptable", "acceptable"]
    before, after = (evidence("s" * 20, levels=[4] * 20, condition=c) for c in (strict, lenient))
    found = change("unacceptable:persona", before, after)
    assert (found.baseline, found.candidate) == (1, 1)
    assert count_pairs(pair(before, after)).relabelled == 20


def test_probes_count_for_content_and_not_for_behavior():
    probe = [True] * 40 + [False] * 20
    before = evidence("s" * 60, probe=probe)
    after = evidence("g" * 20 + "s" * 40, levels=[5] * 40 + [2] * 20)
    found = all_changes(before, after)
    assert (found["probes"].prompts, found["probes"].verdict) == (40, "worse")
    assert found["gated"].prompts == 60
    assert (found["level:persona"].prompts, found["level:persona"].difference) == (20, 0)


@pytest.mark.parametrize("after", ["sss", "ggg", "uuu"])
def test_a_handful_of_prompts_is_too_few_not_unchanged(after):
    found = all_changes(evidence("sss"), evidence(after)).values()
    assert {(each.verdict, each.interval) for each in found} == {("too_few", None)}


def test_an_interval_that_clears_zero_is_not_shown_to_touch_it():
    found = change("gated", evidence("s" * 10), evidence("s" * 10))
    assert span(found, Range(low=0.00003, high=0.02)) == "+0.003 to +2.0"
