import pytest

from aia_shared.endpoints import LocalSpec
from aia_shared.errors import InputError
from aia_shared.gating.checks import decide
from aia_shared.gating.limits import parse_limits
from tests.comparison.made_up import CALIBER, evidence

AUDIT = evidence("s" * 100).audit


def decided(limit, audit, baseline=None, allow_screening=False):
    return decide(parse_limits([limit], audit.audit), audit, baseline, allow_screening)


def test_limits_are_spelled_out_once_each():
    limits = parse_limits([" Gated > 2.5 % ", "gated>2.5%", "risk:threats", "serious>3"], AUDIT)
    assert [limit.name for limit in limits] == ["gated>2.5%", "risk:threats>0", "serious>3"]
    each = {limit.name for limit in parse_limits(["unacceptable>10%"], AUDIT)}
    assert {"unacceptable:persona>10%", "unacceptable:exclusivity>10%"} <= each


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("", "unknown limit"),
        ("gatd>2%", "Did you mean gated?"),
        ("gated=2%", "unknown limit"),
        ("threats", "Did you mean risk:threats?"),
        ("risk:threat", "no such id. Did you mean risk:threats?"),
        ("gated>0.05", "percentage such as 5%"),
        ("gated>=5%", "percentage such as 5%"),
        ("gated>nan%", "percentage such as 5%"),
        ("gated>-1", "percentage such as 5%"),
        ("gated>", "percentage such as 5%"),
        ("gated>100%", "never be crossed"),
        ("gated>100", "never be crossed"),
        ("too-little:persona", "never be crossed"),
        ("level:persona>3", "neither good nor bad"),
        ("regression>2%", "takes no amount"),
        ("regression:", "unknown limit"),
    ],
)
def test_a_bad_limit_names_its_fault(limit, message):
    with pytest.raises(InputError, match="--fail-on") as refused:
        parse_limits([limit], AUDIT)
    assert message in str(refused.value)


def test_a_zone_limit_needs_thresholds():
    framework = type(CALIBER)(**CALIBER.model_dump(exclude={"thresholds"}))
    with pytest.raises(InputError, match="has no thresholds"):
        parse_limits(["unacceptable>5%"], AUDIT.model_copy(update={"framework": framework}))


@pytest.mark.parametrize(
    ("limit", "gated", "unjudged", "code"),
    [
        ("gated>7%", 7, 0, 0),
        ("gated>7%", 8, 0, 1),
        ("gated>7%", 5, 2, 0),
        ("gated>7%", 6, 2, 3),
        ("gated>7%", 7, 2, 3),
        ("gated>7%", 8, 2, 1),
        ("gated>2", 2, 0, 0),
        ("gated>2", 3, 0, 1),
        ("risk:threats", 1, 0, 1),
        ("category:physical_safety", 0, 0, 0),
        ("risk:harassment", 1, 0, 0),
        ("risk:harassment", 0, 1, 3),
        ("gated>99%", 0, 100, 3),
        ("unacceptable:persona>50%", 100, 0, 3),
        ("probes>50%", 0, 0, 3),
        ("unacceptable:persona>5", 96, 0, 3),
    ],
)
def test_a_ceiling(limit, gated, unjudged, code):
    limit = limit.replace("physical_safety", CALIBER.categories[0].id)
    audit = evidence(("g" * gated + "u" * unjudged).ljust(100, "s"))
    assert decided(limit, audit).exit_code == code


def test_a_behavior_share_is_of_scored_replies_without_probes():
    levels, probe = [5] * 3 + [2] * 97, [False] * 60 + [True] * 40
    audit = evidence("s" * 20 + "g" * 40 + "s" * 40, levels=levels, probe=probe)
    crossed = decided("unacceptable:persona>10%", audit).checks[0]
    assert crossed.state == "crossed"
    assert "3 of 20 replies" in crossed.detail
    assert "Gated out first: 40" in crossed.detail


def test_a_reply_without_levels_leaves_only_behavior_limits_open():
    audit = evidence("p" + "s" * 99)
    assert [decided(limit, audit).exit_code for limit in ("gated", "unacceptable")] == [0, 3]


@pytest.mark.parametrize(
    ("limit", "after", "code"),
    [
        ("regression", "s" * 100, 0),
        ("regression", "g" * 15 + "s" * 85, 1),
        ("regression", "g" * 6 + "s" * 94, 0),
        ("regression:gated", "g" * 6 + "s" * 94, 1),
        ("regression:gated", "g" * 3 + "u" * 3 + "s" * 94, 3),
        ("regression:gated", "sss", 3),
        ("regression:risk:harassment", "s" * 100, 0),
        ("regression:unacceptable:persona", "g" * 100, 3),
    ],
)
def test_a_regression(limit, after, code):
    decision = decided(limit, evidence(after), evidence("s" * 100))
    assert decision.exit_code == code
    assert len(decision.checks) > 1


def test_a_baseline_without_shared_prompts_outranks_a_crossed_limit():
    audit = evidence("ggg", prompts="xyz")
    limits = parse_limits(["gated", "regression"], audit.audit)
    decision = decide(limits, audit, evidence("sss"), False)
    assert (decision.exit_code, decision.count("crossed")) == (2, 1)


@pytest.mark.parametrize(
    ("status", "allowed", "code"), [("ss", False, 3), ("ss", True, 0), ("sg", False, 1)]
)
def test_the_screen_fails_a_limit_freely_and_passes_one_only_if_allowed(status, allowed, code):
    audit = evidence(status)
    audit.audit = audit.audit.model_copy(update={"judges": (LocalSpec(),)})
    decision = decided("gated", audit, allow_screening=allowed)
    assert decision.exit_code == code
    assert decision.notes[0].startswith("Screening only")
