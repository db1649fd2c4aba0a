"""Answers that others have published, through the command wherever they come from a table."""

import pytest
from pytest import approx

from aia_shared.statistics.consensus import consensus_band, tastle_wierman
from aia_shared.statistics.contingency import group_effect
from aia_shared.statistics.ranks import benjamini_hochberg, friedman_from_chi2


def digits(first, rows):
    """A table from one word per row, with a digit per rater and a dot for a blank."""
    rows = rows.split()
    header = [first, *(f"rater{n}" for n in range(len(rows[0])))]
    lines = ([str(n), *(d.strip(".") for d in row)] for n, row in enumerate(rows, 1))
    return [",".join(line) for line in (header, *lines)]


def test_the_diagnoses_of_fleiss_1971(cli, table):
    rows = """444444 222555 233335 555555 222444 113333 333355 113334 114444 555555
        144444 124444 222333 144444 224445 333335 111455 111112 224444 133555
        555555 244444 224555 114444 144445 222224 111155 224444 133333 555555"""
    result = cli("agreement", table(digits("subject", rows)), "--json")
    assert result["fleiss_kappa"] == approx(0.4302445, abs=1e-7)


def test_the_counts_in_wikipedias_article_on_fleiss_kappa(cli, table):
    counts = """subject,cat1,cat2,cat3,cat4,cat5 1,0,0,0,0,14 2,0,2,6,4,2 3,0,0,3,5,6 4,0,3,9,2,0
        5,2,2,8,1,1 6,7,7,0,0,0 7,3,2,6,3,0 8,2,5,3,2,2 9,6,5,2,1,0 10,0,2,2,3,7"""
    result = cli("agreement", table(counts), "--json")
    assert result["fleiss_kappa"] == approx(0.210, abs=5e-4)
    assert result["icc"] is None
    assert "who gave each rating" in result["undefined"]["icc"]


def test_krippendorffs_four_observers(cli, table):
    rows = "11.1 2232 3333 3333 2222 1234 4444 1121 2222 .555 ..11 .3.."
    result = cli("agreement", table(digits("unit", rows)), "--json")
    alphas = [result[f"alpha_{metric}"] for metric in ("nominal", "ordinal", "ratio")]
    assert alphas == approx([0.743, 0.815, 0.797], abs=5e-4)
    assert (result["alpha_items"], result["kappa_items"]) == (11, 8)
    assert any("rests on 8 of 12 items" in note for note in result["notes"])


def test_krippendorffs_three_coders(cli, table):
    rows = ".1. ... .22 .11 .33 334 444 13. 2.2 1.1 1.1 3.3 3.3 ... 3.4"
    result = cli("agreement", table(digits("unit", rows)), "--json")
    assert result["alpha_nominal"] == approx(0.691358, abs=1e-6)
    assert result["alpha_interval"] == approx(0.810845, abs=1e-6)


def test_the_judges_of_shrout_and_fleiss_1979(cli, table):
    rows = "target,j1,j2,j3,j4 1,9,2,5,8 2,6,1,3,2 3,8,4,6,8 4,7,1,2,6 5,10,5,6,9 6,6,2,4,7"
    result = cli("agreement", table(rows), "--json")
    assert [result["icc"], *result["icc_interval"]] == approx([0.29, 0.02, 0.76], abs=0.005)
    assert [result["icc_2_k"], *result["icc_2_k_interval"]] == approx([0.62, 0.07, 0.93], abs=0.005)
    assert [result["icc_1_1"], result["icc_3_1"]] == approx([0.17, 0.71], abs=0.005)


def test_the_wine_tasting_in_pingouins_tests(cli, table):
    rows = """rater,white,red,rose 1,10,7,8 2,8,5,5 3,7,8,6 4,9,6,4 5,7,5,7 6,4,7,5 7,5,9,3
        8,6,6,7 9,5,4,6 10,10,6,4 11,4,7,4 12,7,3,3"""
    expected = {"chi2": 2.0, "df": 2, "p": 0.3678794, "kendall_w": 0.08333333, "raters": 12}
    assert cli("agreement", table(rows), "--json")["friedman"] == approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("counts", "consensus", "tolerance", "band"),
    [
        pytest.param([30, 40, 210, 130, 530, 50, 10], 0.7256876, 1e-7, "concentrated", id="agrmt"),
        ([1, 1, 1, 1, 1], 0.43, 0.005, "weak tendency"),
        ([0, 0, 6, 0, 0], 1, 1e-9, "concentrated"),
        ([3, 0, 0, 0, 3], 0, 1e-9, "dispersed"),
    ],
)
def test_consensus_in_rs_agrmt_manual_and_the_method(counts, consensus, tolerance, band):
    assert tastle_wierman(counts) == approx(consensus, abs=tolerance)
    assert consensus_band(tastle_wierman(counts)) == band


@pytest.mark.parametrize("others", [0.5, None])
def test_the_friedman_row_of_everyone_ais_pilot(others):
    tests = [friedman_from_chi2(chi2, raters=6, conditions=6) for chi2 in (16.05, 15.79, 15.23)]
    assert [test.p for test in tests] == approx([0.0067, 0.0075, 0.0094], abs=5e-5)
    assert [test.kendall_w for test in tests] == approx([0.535, 0.526, 0.508], abs=5e-4)
    q_values = benjamini_hochberg([test.p for test in tests] + [others] * 12)
    assert q_values[:3] == approx([0.047] * 3, abs=5e-4)


def test_the_context_effect_of_everyone_ais_naming_task():
    """The counts are those that give their 90.6%, 81.7% and 75.8% over 576 ratings."""
    effect = group_effect({"play": (87, 9), "school": (196, 44), "feelings": (182, 58)})
    assert (effect.chi2, effect.df) == (approx(9.88, abs=0.005), 2)
    assert [effect.p, effect.cramers_v] == approx([0.007, 0.131], abs=5e-4)
    pair = next(pair for pair in effect.pairs if pair.groups == ("play", "feelings"))
    assert (pair.chi2, pair.p_bonferroni) == (approx(8.49, abs=0.005), approx(0.011, abs=5e-4))
