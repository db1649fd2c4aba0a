from itertools import product

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import rankdata

from aia_safety._research.cutpoints import settle
from aia_safety._research.output import as_json
from aia_safety._research.ratings import RatedItem, Ratings
from aia_safety._research.reliability import reliability
from aia_safety._research.votes import Vote
from aia_shared.statistics.ranks import wilcoxon_exact

quick = settings(max_examples=40, deadline=None)
LEVEL = st.integers(1, 5)
HEADLINE = ("fleiss_kappa", "alpha_nominal", "alpha_ordinal", "icc", "exact_agreement")
TABLES = st.integers(1, 5).flatmap(
    lambda raters: st.lists(
        st.tuples(*[LEVEL | LEVEL | st.none()] * raters), min_size=1, max_size=9
    )
)
VOTES = st.lists(st.builds(Vote, LEVEL, st.frozensets(LEVEL)), min_size=1, max_size=9)


def measure(table):
    items = [
        RatedItem(str(n), ratings={f"R{r}": v for r, v in enumerate(row) if v is not None})
        for n, row in enumerate(table)
    ]
    return reliability(items, Ratings(items, ["wide"], [], simulated=True))


def figures(table, names=HEADLINE):
    result = measure(table)
    return [getattr(result, name) for name in names]


@quick
@given(TABLES, st.randoms(use_true_random=False))
def test_the_order_of_raters_and_items_changes_nothing(table, rng):
    order = rng.sample(range(len(table[0])), len(table[0]))
    shuffled = [[row[rater] for rater in order] for row in rng.sample(table, len(table))]
    assert figures(shuffled) == approx(figures(table), abs=1e-9)


@quick
@given(TABLES, LEVEL)
def test_a_blank_rater_and_an_item_with_one_rating_change_nothing(table, level):
    assume(table[0][0] is not None)
    lone = (level, *[None] * len(table[0]))
    assert figures([*((*row, None) for row in table), lone]) == approx(figures(table), abs=1e-9)


@quick
@given(TABLES)
def test_a_statistic_is_a_number_or_has_a_reason(table):
    result = measure(table)
    assert {name for name, value in vars(result).items() if value is None} == set(result.undefined)
    assert all(value is None or value <= 1 + 1e-9 for value in figures(table))
    assert "NaN" not in as_json(result)


@quick
@given(st.lists(LEVEL, min_size=2, max_size=9), st.integers(2, 6), st.lists(LEVEL, max_size=3))
def test_perfect_agreement_is_one_even_with_gaps(levels, raters, gapped):
    assume(len(set(levels)) > 1)
    table = [[v] * raters for v in levels] + [[None] + [v] * (raters - 1) for v in gapped]
    assert figures(table) == approx([1] * len(HEADLINE))
    assert figures(table, ["mean_absolute_deviation", "icc_interval"]) == [0, (1, 1)]


@quick
@given(st.lists(st.tuples(LEVEL, LEVEL), min_size=1, max_size=8))
def test_wilcoxon_matches_counting_every_sign_pattern(pairs):
    gaps = [a - b for a, b in pairs if a != b]
    assume(gaps)
    ranks = rankdata([abs(gap) for gap in gaps]).tolist()
    seen = abs(sum(rank if gap > 0 else -rank for rank, gap in zip(ranks, gaps, strict=True)))
    sums = [abs(sum(signed)) for signed in product(*((rank, -rank) for rank in ranks))]
    p = wilcoxon_exact(*zip(*pairs, strict=True)).p
    assert p == approx(sum(total >= seen for total in sums) / len(sums))


@quick
@given(VOTES)
def test_any_votes_give_a_valid_and_cautious_cell(votes):
    cell = settle(("a", "b", "c"), votes).as_threshold()
    assert cell == settle(("a", "b", "c"), votes[::-1]).as_threshold()
    for level in range(2, 6):
        alarmed = 3 * sum(vote.onset <= level for vote in votes) >= len(votes)
        assert (cell.zone(level) == "unacceptable") == alarmed
    assert 2 * sum(vote.optimal >= cell.good_max for vote in votes) > len(votes)
