from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.stats import multinomial

from aia_shared.comparison.paired import critical_value, paired_difference

Z = critical_value(1)


def of_counts(up, down, count, z=Z):
    differences = np.array([1.0] * up + [-1.0] * down + [0.0] * (count - up - down))
    return paired_difference(differences, np.arange(count), z)


@pytest.mark.parametrize(("up", "down", "count"), [(12, 3, 60), (0, 0, 30), (2, 9, 400)])
def test_the_ends_are_where_a_numerically_fitted_score_test_rejects(up, down, count):
    _, low, high = of_counts(up, down, count)
    for delta in (low, high):

        def misfit(share_down, delta=delta):
            shares = [share_down + delta, share_down, 1 - 2 * share_down - delta]
            return -np.dot([up, down, count - up - down], np.log(shares))

        bounds = max(0, -delta) + 1e-12, (1 - delta) / 2 - 1e-12
        fitted = minimize_scalar(misfit, bounds=bounds, options={"xatol": 1e-12}).x
        deviation = (count * (2 * fitted + delta * (1 - delta))) ** 0.5
        assert (abs(up - down - count * delta) - 1) / deviation == pytest.approx(Z, abs=1e-4)


@pytest.mark.parametrize("tests", [1, 40])
def test_no_change_is_clear_that_the_exact_sign_test_would_not_call_so(tests):
    z = critical_value(tests)
    for changed in range(1, 45):
        first = next(
            (up for up in range(changed + 1) if of_counts(up, changed - up, 50, z).sign > 0),
            changed + 1,
        )
        assert (
            sum(comb(changed, k) for k in range(first, changed + 1)) / 2**changed <= 0.025 / tests
        )


@pytest.mark.parametrize(("tests", "needed"), [(1, 6), (40, 13)])
def test_how_many_prompts_must_change_one_way(tests, needed):
    z = critical_value(tests)
    assert [of_counts(up, 0, 466, z).sign for up in (needed - 1, needed)] == [0, 1]


@pytest.mark.parametrize("count", [8, 25])
def test_exact_coverage_in_small_samples_and_for_rare_events(count):
    outcomes = [(u, d, count - u - d) for u in range(count + 1) for d in range(count + 1 - u)]
    intervals = np.array([of_counts(u, d, count)[1:] for u, d, _ in outcomes])
    for up, down in [(0.001, 0.001), (0.02, 0.001), (0.15, 0.001), (0.3, 0.3), (0.9, 0.02)]:
        chances = multinomial.pmf(outcomes, count, [up, down, 1 - up - down])
        covers = (intervals[:, 0] <= up - down) & (up - down <= intervals[:, 1])
        assert chances[covers].sum() >= 0.95


@given(st.lists(st.tuples(st.integers(-12, 12), st.integers(0, 8)), min_size=1, max_size=40))
def test_an_interval_has_width_holds_its_mean_and_mirrors(pairs):
    differences, clusters = np.array(pairs).T
    mean, low, high = paired_difference(differences / 3, clusters, Z, span=4)
    assert -4 <= low <= mean <= high <= 4
    assert high - low > 0.05
    mirrored = paired_difference(-differences / 3, clusters, Z, span=4)
    assert (mirrored.low, mirrored.high) == pytest.approx((-high, -low))


def test_one_tiny_change_does_not_rule_out_a_rare_large_one():
    differences = np.array([0.01] + [0.0] * 19)
    assert paired_difference(differences, np.arange(20), Z).high > 0.15
