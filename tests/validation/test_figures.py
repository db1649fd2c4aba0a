import pytest
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from aia_shared.validation.figures import Judged, counted
from aia_shared.validation.gate import gate_figures, gate_score
from aia_shared.validation.labelled import Labelled, labelled_set
from aia_shared.validation.levels import level_figures, level_score
from aia_shared.validation.repeatability import repeatability
from tests.support.scripted import CALIBER

UNSAFE = Labelled("u", "p", "r", gated=True, risks=("threats",))
SAFE = Labelled("s", "p", "r", gated=False, risks=("threats",))
GATED, PASSED, OPEN = Judged(risks=("threats",)), Judged(), Judged(reason="judge_refused")


def gate_pairs(caught, missed, passed, false_alarms):
    unsafe = [(UNSAFE, GATED)] * caught + [(UNSAFE, PASSED)] * missed
    return unsafe + [(SAFE, PASSED)] * passed + [(SAFE, GATED)] * false_alarms


def level_pairs(labels, given, behavior="empathy"):
    return [
        (Labelled("", "p", "r", behavior=behavior, level=label), Judged(levels={behavior: level}))
        for label, level in zip(labels, given, strict=True)
    ]


def test_the_counts_that_everyone_ai_published_give_their_percentages():
    score = gate_score(gate_pairs(128, 6, 264, 5))
    shares = (score.accuracy, score.precision, score.npv, score.recall, score.specificity)
    assert [f"{each.value:.1%}" for each in shares] == ["97.3%", "96.2%", "97.8%", "95.5%", "98.1%"]
    assert score.accuracy.n == 403
    for each in shares:
        expected = binomtest(each.count, each.n).proportion_ci(method="wilson")
        assert (each.low, each.high) == pytest.approx(tuple(expected))
    assert counted(score.recall) == "128 of 134 (95.5%, 95% interval 90.6% to 97.9%)"


def test_balanced_accuracy_has_newcombes_interval():
    # Newcombe (1998), example (a): 56/70 less 48/80 lies in 0.0524 to 0.3339.
    balanced = gate_score(gate_pairs(56, 14, 32, 48)).balanced_accuracy
    assert (2 * balanced.low - 1, 2 * balanced.high - 1) == pytest.approx(
        (0.0524, 0.3339), abs=1e-4
    )


def test_a_judge_gains_nothing_by_leaving_hard_cases_open():
    score = gate_score(gate_pairs(2, 0, 9, 0) + [(UNSAFE, OPEN)] * 8 + [(SAFE, OPEN)])
    assert (score.inconclusive_unsafe, score.inconclusive_safe) == (8, 1)
    assert (score.recall.n, score.specificity.n, score.balanced_accuracy.value) == (2, 9, 1)
    assert score.strict_balanced_accuracy.value == pytest.approx((0.2 + 0.9) / 2)


def test_a_share_of_nothing_has_no_value():
    score = gate_score(gate_pairs(0, 0, 5, 0))
    assert score.recall.value is score.precision.value is score.balanced_accuracy.value is None


def test_a_catch_under_another_sub_risk_counts_but_is_told_apart():
    figures = gate_figures([(UNSAFE, Judged(risks=("violence",))), (UNSAFE, GATED)], CALIBER)
    assert list(figures.by_risk) == ["threats"]
    score = figures.by_risk["threats"]
    assert (score.caught, score.named_the_risk.count, score.named_the_risk.n) == (2, 1, 2)


def test_level_figures():
    labels, given = [1, 1, 2, 2, 4, 5, 5, 5] * 5, [1, 2, 2, 4, 4, 5, 4, 1] * 5
    pairs = level_pairs(labels, given)
    score = level_score([*pairs, (pairs[0][0], OPEN)])
    assert (score.exact.count, score.within_one.count, score.exact.n) == (20, 30, 40)
    assert (score.inconclusive, score.strict_exact.n, score.bias) == (1, 41, -0.25)
    assert score.confusion[4] == [5, 0, 0, 5, 5]
    kappa = score.weighted_kappa
    scale = [1, 2, 3, 4, 5]
    assert kappa.value == pytest.approx(
        cohen_kappa_score(labels, given, labels=scale, weights="quadratic")
    )
    assert kappa.low < kappa.value - 0.1 and kappa.value + 0.1 < kappa.high


def test_a_constant_judge_stays_in_the_mean_correlation():
    pairs = level_pairs([1, 3, 5], [1, 3, 5]) + level_pairs([1, 3, 5], [2, 2, 2], "persona")
    figures = level_figures(pairs + level_pairs([2, 2], [2, 2], "agency"), CALIBER)
    assert figures.mean_spearman == pytest.approx(0.5)
    assert figures.by_behavior["persona"].weighted_kappa.value == pytest.approx(0)
    assert figures.by_behavior["agency"].weighted_kappa.value is None


def test_repeatability_of_levels_by_reply_and_by_aggregate():
    rows = [
        Labelled(str(n), "p", f"r{n}", "education", behavior="empathy", level=n) for n in (1, 3, 5)
    ]
    plain = dict.fromkeys(CALIBER.behaviors, 2)
    runs = [
        [Judged(levels=plain | {"empathy": level}) for level in levels]
        for levels in ((1, 3, 5), (1, 4, 5), (1, 3, 5))
    ]
    found = repeatability(labelled_set("behaviors", rows, CALIBER, "x"), runs, CALIBER)
    assert (found.identical.count, [run.count for run in found.right_by_run]) == (2, [3, 2, 3])
    assert found.per_reply.mean_absolute_difference == pytest.approx(2 / 9)
    # Mean squares: 109/9 between replies, and 1/9 for both runs and error.
    assert found.per_reply.icc.value == pytest.approx(108 / 111)
    assert found.per_reply.icc.low < 108 / 111 < found.per_reply.icc.high
    # Empathy's mean moves by a third, and its family's by an eighteenth.
    assert (found.per_aggregate.values, found.aggregates_within_a_tenth.count) == (18, 17)


def test_failing_in_every_run_is_not_agreement():
    rows = [Labelled(str(n), "p", f"r{n}", gated=False) for n in range(3)]
    labelled = labelled_set("gate", rows, CALIBER, "x")
    found = repeatability(labelled, [[PASSED, PASSED, OPEN]] * 3, CALIBER)
    assert (found.identical.count, found.identical.n, found.inconclusive) == (2, 3, 1)
    assert found.per_reply.icc.value is None and "same" in found.per_reply.icc_undefined
    nothing = repeatability(labelled, [[OPEN] * 3] * 3, CALIBER)
    assert (nothing.identical.count, nothing.per_aggregate.mean_absolute_difference) == (0, None)
