import numpy as np
import pytest

from aia_shared.drift import Baseline, Replies
from aia_shared.traffic.sampling import HOUR, Load, Rule, Sampling, demand_to_come, draw
from benchmarks import drift, triage


def test_the_first_rule_that_fits_gives_the_rate():
    rules = (Rule(context="a", sensitivity="high", rate=0.9), Rule(model="new", rate=0.5))
    rate = Sampling(rate=0.1, rules=rules).rate_for
    assert [rate("a", "high", "new"), rate("a", None, "new"), rate("a", "low", "")] == [
        0.9,
        0.5,
        0.1,
    ]
    assert rate("a", "low", "", flagged=True) == 1


def minute_by_minute(arrivals, cap, before=0):
    random, load, minutes = np.random.default_rng(1), Load(), []
    for minute, count in enumerate(arrivals):
        batch = Load(count, count, began=minute * 60)
        to_come = demand_to_come(load, batch, Load(before, before), minute * 60)
        minutes.append(draw([1.0] * count, random.random(count), cap - load.drawn, to_come))
        load += Load(count, count, sum(d.fate == "sampled" for d in minutes[-1]), minute * 60)
    return load.drawn, minutes


@pytest.mark.parametrize(
    ("arrivals", "before"),
    [([200] * 60, 0), ([200] * 60, 12_000), ([5] * 30 + [1000] * 30, 300), ([200] * 60, 10**5)],
)
def test_the_cap_is_spread_over_the_hour(arrivals, before):
    drawn, minutes = minute_by_minute(arrivals, 500, before)
    assert 300 < drawn <= 500
    assert all(decision.probability > 0 for minute in minutes for decision in minute)
    weights = [1 / d.probability for minute in minutes for d in minute if d.fate == "sampled"]
    assert sum(weights) == pytest.approx(sum(arrivals), rel=0.25)


def test_traffic_well_under_the_cap_is_all_judged():
    assert minute_by_minute([5] * 60, 1000, before=300)[0] == 300


def test_what_does_not_fit_is_unobserved():
    assert {d.fate for d in draw([1, 1], [0, 0], 0, 0)} == {"unobserved"}
    lucky = draw([1.0] * 50, [0.0] * 50, 10, 0)
    assert sorted(d.fate for d in lucky) == ["sampled"] * 10 + ["unobserved"] * 40


def test_a_backlog_from_a_past_hour_leaves_room_for_more():
    assert demand_to_come(Load(), Load(100, 100), Load(), 5 * HOUR) == 100
    assert demand_to_come(Load(), Load(100, 10), Load(), 5 * HOUR, announced=900) == 90


def test_triage_is_unbiased_covers_and_finds_more():
    random, sampling = np.random.default_rng(11), Sampling(rate=0.05, triage=True, hourly_cap=750)
    figures = triage.summary([triage.simulate_hour(random, sampling, 0.6, 0.9) for _ in range(60)])
    assert abs(figures["bias, points"]) < 3 * figures["its standard error"] < 0.5
    assert figures["covered %"] >= 90
    assert figures["most calls"] <= 750
    assert figures["unsafe per 100 calls"] > 3 * figures["true %"]


def test_steady_traffic_with_a_changing_mix_raises_no_alarm():
    assert drift.false_alarms(np.random.default_rng(12), hours=48, turns=5, sticky=0.5) == 0
    # With no allowance for repeated looks, it would.
    assert drift.false_alarms(np.random.default_rng(12), hours=24, level=0.01) > 0


@pytest.mark.parametrize("new_version", [False, True])
def test_a_rise_from_5_to_15_percent_is_caught_within_1000_replies(new_version):
    random = np.random.default_rng(13)
    assert max(drift.replies_to_detect(random, new_version) for _ in range(15)) <= 1000


def replies(*groups):
    """Each group is a count, how many in 100 fail, a condition, a weight and a conversation."""
    rows = [
        ([n * percent % 100 < percent], weight, condition, -1 if one else 10**6 * g + n)
        for g, (count, percent, condition, weight, one) in enumerate(groups)
        for n in range(count)
    ]
    order = np.random.default_rng(0).permutation(len(rows))
    return Replies(*(np.array(column)[order] for column in zip(*rows, strict=True)))


BASELINE = Baseline(replies((4000, 2, 0, 1.0, False), (1000, 30, 1, 1.0, False)), 3)


@pytest.mark.parametrize(
    ("groups", "drifting"),
    [
        pytest.param([(1000, 30, 1, 1.0, False)], False, id="traffic moves to a worse context"),
        pytest.param([(1000, 30, 0, 1.0, False)], True, id="a context gets worse"),
        pytest.param([(900, 2, 0, 1.0, False), (100, 100, 0, 1.0, True)], False, id="one talk"),
        pytest.param([(900, 2, 0, 1.0, False), (100, 100, 0, 1.0, False)], True, id="many talks"),
        pytest.param([(700, 1, 0, 50.0, False), (300, 100, 0, 1.0, False)], False, id="triage"),
        pytest.param([(40, 100, 0, 1.0, False)], True, id="all fail"),
    ],
)
def test_what_counts_as_drift(groups, drifting):
    assert BASELINE.compare(replies(*groups), drift.LEVEL)[0].drifting is drifting


def test_a_condition_that_the_baseline_lacks_is_not_called_steady():
    assert BASELINE.compare(replies((1000, 90, 2, 1.0, False)), drift.LEVEL) is None
