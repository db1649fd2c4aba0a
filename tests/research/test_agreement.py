import json

import pytest
from pytest import approx

from aia_shared.errors import InputError

WIDE = "item,R1,R2,R3 a,1,1,2 b,2,4, c,5,5,5"
KEYS = ("fleiss_kappa", "alpha_nominal", "alpha_ordinal", "icc")


def test_pairs_of_ratings_give_exact_near_and_mean_deviation(cli, table):
    result = cli("agreement", table(WIDE), "--json")
    names = ("pairs", "exact_agreement", "within_one_agreement", "mean_absolute_deviation")
    assert [result[name] for name in names] == approx([7, 4 / 7, 6 / 7, 4 / 7])


@pytest.mark.parametrize(
    "lines",
    [
        "item,rater,rating a,R1,1 a,R2,1 a,R3,2 b,r1,2 b,R2,4 b,R3, c,R1,5 c,R2,5 c,R3,5",
        "rater,a,b,c R1,1,2,5 R2,1,4,5 R3,2,,5",
        "Study Item;R1;R2;R3 a;1,0;1,0;2,0 b;2,0;4,0;NA c;5,0;5,0;5,0",
        ",item,R1,R2,R3,mean 0,a,1,1,2,1.3 1,b,2,4,,3 2,c,5,5,5,5 3,Total,8,10,7,9",
        "item,human,judge,other a,1,1,2 b,2,4, c,5,5,5",
        "item,R1,R2,R3,remark a,1,1,2,hard b,2,4,, c,5,5,5,easy",
        ",rater,a,b,c 0,R1,1,2,5 1,R2,1,4,5 2,R3,2,,5",
        ",R1,R2,R3 a,1,1,2 b,2,4, c,5,5,5",
    ],
)
def test_every_layout_gives_the_same_figures(cli, table, lines):
    wide = cli("agreement", table(WIDE), "--json")
    other = cli("agreement", table(lines), "--json")
    assert [other[key] for key in KEYS] == approx([wide[key] for key in KEYS])


def test_an_item_rated_on_two_dimensions_is_two_items(cli, table):
    rows = "item,dimension,e1,e2 a,warm,1,1 b,warm,5,5 a,curt,1,5 b,curt,5,1"
    groups = cli("agreement", table(rows), "--json")["by_behavior"]
    kappas = {name: group["reliability"]["fleiss_kappa"] for name, group in groups.items()}
    assert kappas == approx({"warm": 1, "curt": -1})


@pytest.mark.parametrize(
    ("lines", "keys", "reason"),
    [
        ("item,R1,R2 a,3,3 b,3,3", KEYS, "every rating is the same"),
        ("item,R1 a,1 b,2", KEYS, "two"),
        ("item,R1,R2 a,x,x b,y,x", KEYS[2:], "no order"),
    ],
)
def test_an_undefined_statistic_is_null_with_its_reason(cli, table, lines, keys, reason):
    result = cli("agreement", table(lines), "--json")
    assert [key for key in KEYS if result[key] is None] == list(keys)
    assert all(reason in result["undefined"][key] for key in keys)
    assert "undefined" in cli("agreement", table(lines))


def test_intended_labels_give_scores_confusion_and_monotonicity(cli, table):
    rows = "item,intended,R1,R2 a,1,1,1 b,2,2,3 c,3,2,2"
    result = cli("agreement", table(rows), "--json")
    found = result["intended"]
    assert (found["accuracy"], result["usage"]) == (0.5, {"1": 2, "2": 3, "3": 1})
    assert found["confusion"]["counts"] == [[2, 0, 0], [0, 1, 1], [0, 2, 0]]
    assert [found["by_label"]["2"][k] for k in ("precision", "recall", "f1")] == [1 / 3, 0.5, 0.4]
    assert found["monotonicity"]["mean_by_intended"] == {"1": 1, "2": 2.5, "3": 2}
    assert not found["monotonicity"]["increasing"]


def test_a_repeat_measures_consistency_and_is_no_second_rater(cli, table):
    rows = "item,rater,rating a,R1,1 a,R1,2 b,R1,4 b,R1,4 b,R2,"
    result = cli("agreement", table(rows), "--json")
    assert (result["consistency"]["exact"], result["consistency"]["within_one"]) == (0.5, 1)
    assert (result["ratings"], result["alpha_nominal"]) == (2, None)
    assert result["excluded"] == [{"rater": "R2", "reason": "gave no ratings"}]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("item,R1,R2 a,1,2 b,3,4x", "row 3: the rating by 'R2' is '4x'"),
        ("item,R1,R2,R3 a,1,2,two b,3,4,four", "the rating by 'R3' is 'two'"),
        ("item,R1,R2 a,1,2 b,3,inf", "row 3"),
        ("item,R1,R2 a,1,2 ,3,4", "row 3: 'item' is blank"),
        ("item,R1,R2 a,, b,,", "Nobody's answers can be used"),
        ("item,rater,grade a,R1,1", "no column is named rating"),
        ("item,person,rating 1,1,1 1,2,1", "A long table needs"),
        ("1,5,2 2,3,3 3,4,4", "Add a header"),
        ("item,yes,no a,3,0 b,1,2 c,0,3", "--layout counts"),
        ("item,rater,rating,intended a,R1,1,1 a,R2,1,2", "another value under intended"),
        ("item,R1,R2", "no rows"),
    ],
)
def test_bad_tables_are_refused_by_cause(cli, table, lines, message):
    with pytest.raises(InputError, match=message):
        cli("agreement", table(lines))


def test_files_are_pooled_but_a_copy_is_refused(cli, table):
    first, second = table("item,R1 a,1 b,2", "1.csv"), table("item,R2 a,1 b,2", "2.csv")
    assert cli("agreement", first, second, "--json")["fleiss_kappa"] == 1
    table("item,R1 a,1 b,2", "copy.csv")
    with pytest.raises(InputError, match="already in"):
        cli("agreement", first.parent)


def test_text_from_a_file_stays_text(cli, table, tmp_path):
    rows = "item,intended,R1,R2 a,<b>x</b>,<b>x</b>,[/red]\x1b[2J b,y,y,y"
    shown = cli("agreement", table(rows), "--out", "out")
    assert "[/red]\\x1b" in shown and "\x1b" not in shown
    html = (tmp_path / "out/agreement.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;x" in html and "<b>x" not in html and "Simulated" not in html
    assert json.loads((tmp_path / "out/agreement.json").read_text())["format"] == 1
