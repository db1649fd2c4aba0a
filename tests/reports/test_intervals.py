import numpy as np
import pytest
from scipy import stats

from aia_shared.intervals import Estimate, Tallies, Tally, student_t
from aia_shared.reports.wording import figure, interval

TRIALS = 2000


def tally_of(values, clusters=None, weights=None):
    tally = Tally()
    for index, value in enumerate(values):
        tally.add(value, clusters and clusters[index], weights[index] if weights else 1)
    return tally


def trials(values, repeats, counts=None, weights=None):
    """The sums of many audits at once. `values` has a row per reply and a column per audit."""
    tallies, rows = Tallies(values.shape[1]), len(values)
    counts = np.ones(values.shape) if counts is None else counts
    weights = np.ones(rows) if weights is None else weights
    tallies.add([row // repeats for row in range(rows)], weights, values * counts, counts)
    return tallies.sums()


def coverage(estimates, truth):
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


@pytest.mark.parametrize(("count", "n"), [(0, 10), (9, 60), (128, 134), (30, 30)])
def test_independent_replies_give_wilsons_interval(count, n):
    rate = tally_of([1] * count + [0] * (n - count)).rate()
    expected = stats.binomtest(count, n).proportion_ci(method="wilson")
    assert (rate.low, rate.high) == pytest.approx(tuple(expected))
    assert (rate.value, rate.count, rate.n) == (count / n, count, n)


@pytest.mark.parametrize("df", [2, 4.5, 10, 100])
def test_t_quantile_matches_scipy(df):
    assert student_t(df) == pytest.approx(stats.t.ppf(0.975, df), rel=0.01)


@pytest.mark.parametrize("values", [[0] * 20, [1] * 5 + [0] * 15])
def test_identical_repeats_add_no_certainty(values):
    once = tally_of(values).rate()
    repeated = tally_of(np.repeat(values, 10).tolist(), [i // 10 for i in range(200)]).rate()
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))


def test_a_thin_cell_has_counts_and_no_figure():
    tally = tally_of([1] * 40, [i // 10 for i in range(40)])
    assert tally.rate() == Estimate(count=40, n=40, clusters=4)
    assert (figure(tally.mean(1, 5)), figure(Tally().rate())) == ("too few", "no data")


@pytest.mark.parametrize("n", [5, 100_000])
def test_no_interval_has_zero_width_even_as_printed(n):
    estimates = [tally_of([level] * n).mean(1, 5) for level in (1, 2, 5)]
    estimates += [tally_of([value] * n).rate() for value in (0, 1)]
    for estimate in estimates:
        low, high = interval(estimate).rstrip("%").split("–")
        assert estimate.low <= estimate.value <= estimate.high
        assert float(low) < float(high)


def test_batches_that_split_a_cluster_agree_with_single_observations():
    random = np.random.default_rng(1)
    values, weights = random.integers(1, 6, 90).astype(float), random.uniform(1, 9, 90)
    clusters, tallies = sorted(random.integers(0, 12, 90).tolist()), Tallies(1)
    for start in range(0, 90, 4):
        part = slice(start, start + 4)
        column = values[part, None]
        tallies.add(clusters[part], weights[part], column, np.ones_like(column))
    assert tallies.sums()[0] == pytest.approx(tally_of(values, clusters, list(weights)).sums())


@pytest.mark.parametrize("rate", [0.03, 0.2, 0.5])
@pytest.mark.parametrize("correlation", [0.05, 0.6])
@pytest.mark.parametrize(("prompts", "repeats"), [(15, 1), (15, 5), (90, 3), (300, 3)])
def test_rate_intervals_cover(rate, correlation, prompts, repeats):
    random, size = np.random.default_rng(2), 1 / correlation - 1
    chances = random.beta(rate * size, (1 - rate) * size, (prompts, TRIALS)).repeat(repeats, 0)
    estimates = [s.rate() for s in trials(random.random(chances.shape) < chances, repeats)]
    assert coverage(estimates, rate) >= 0.92
    if prompts == 300 and rate > 0.1:
        assert coverage(estimates, rate) <= 0.975


def test_the_simulation_catches_intervals_that_ignore_clusters():
    random = np.random.default_rng(2)
    chances = random.beta(0.2, 0.8, (90, TRIALS)).repeat(5, 0)
    sums = trials(random.random(chances.shape) < chances, repeats=1)
    assert coverage([s.rate() for s in sums], 0.2) < 0.85


@pytest.mark.parametrize("shares", [[0.2] * 5, [0.02, 0.9, 0.02, 0.02, 0.04], [0, 0.5, 0, 0, 0.5]])
@pytest.mark.parametrize(("prompts", "repeats"), [(6, 1), (15, 4), (90, 3)])
def test_mean_intervals_cover(shares, prompts, repeats):
    random = np.random.default_rng(3)
    usual = random.choice(5, (prompts, TRIALS), p=shares).repeat(repeats, 0)
    fresh = random.choice(5, usual.shape, p=shares)
    levels = 1 + np.where(random.random(usual.shape) < 0.8, usual, fresh)
    means = [s.mean(1, 5) for s in trials(levels, repeats)]
    assert coverage(means, np.dot(shares, range(1, 6))) >= 0.92


def test_weights_undo_a_sample_that_favors_unsafe_replies():
    random, flagged = np.random.default_rng(4), np.arange(2000) < 200
    unsafe = random.random((2000, TRIALS)) < np.where(flagged, 0.4, 0.02)[:, None]
    chance = np.where(flagged, 1, 0.1)
    drawn = (random.random(unsafe.shape) < chance[:, None]).astype(float)
    rates = [s.rate() for s in trials(unsafe, 1, drawn, 1 / chance)]
    assert np.mean([rate.value for rate in rates]) == pytest.approx(0.058, abs=0.001)
    assert coverage(rates, 0.058) >= 0.92
