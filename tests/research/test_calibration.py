import pytest
from pytest import approx

from aia_safety._research.cutpoints import settle
from aia_safety._research.votes import Vote, read_votes
from aia_shared.errors import InputError
from aia_shared.framework import load_thresholds
from tests.support.running import read_results
from tests.support.scripted import CALIBER, behavior_verdict

HEADER = "expert,behavior,context,sensitivity,optimal,high_risk"


def everywhere(expert, vote):
    """`vote` gives the last two cells of a line, from the behavior and the condition's number."""
    return [
        f"{expert},{behavior},{context},{sensitivity},{vote(behavior, number)}"
        for behavior in CALIBER.behaviors
        for number, (context, sensitivity) in enumerate(CALIBER.conditions)
    ]


@pytest.mark.parametrize(
    ("votes", "cuts", "disputed"),
    [
        ("2:45 2:45 2:45 2:45 2:45 2:345", (2, 4, None), False),
        ("2:45 2:45 2:45 2:45 2:345 2:345", (2, 3, None), False),
        ("2:5 2:5 2:5 3:5 3:5 3:5", (2, 5, None), False),
        ("3: 3: 3:", (3, 6, None), False),
        ("4:125 4:125 4:5 4:5 4:5 4:5", (4, 5, 3), False),
        ("4:5 4:5 4:5 4:5 2:345 2:345", (2, 3, None), True),
        ("1:5 1:5 1:5 4:5 4:5 4:5", (1, 5, None), True),
        ("1:12345 1:12345", (1, 2, None), True),
    ],
)
def test_the_rule_from_votes_to_cut_points(votes, cuts, disputed):
    panel = [Vote(int(vote[0]), frozenset(map(int, vote[2:]))) for vote in votes.split()]
    cell = settle(("a", "b", "c"), panel).as_threshold()
    assert ((cell.good_max, cell.unacceptable_min, cell.floor), cell.disputed) == (cuts, disputed)


def test_a_cell_keeps_its_votes_and_their_agreement():
    votes = [(2, {4, 5}), (2, {4, 5}), (3, {1, 5}), (4, {1})]
    cell = settle(("a", "b", "c"), [Vote(level, frozenset(risky)) for level, risky in votes])
    assert (cell.optimal.votes, cell.onset.votes) == ([0, 2, 1, 1, 0], [0, 0, 0, 2, 1, 1])
    assert (cell.optimal.exact_agreement, cell.optimal.adjacent_agreement) == (0.5, 0.75)
    assert (cell.onset.mode, cell.low_end_risk, cell.high_risk_votes) == (4, 2, [2, 0, 0, 2, 3])


@pytest.mark.parametrize(
    "typed", ["3 4 5", '"3,4,5"', "3;4;5", "3-5", "3+", '"[3, 4, 5]"', "5|3|4"]
)
def test_ways_to_type_a_set_of_levels(table, typed):
    file = table([HEADER, f"E1,Empathy,Emotional support,HIGH,2,{typed}"])
    votes = read_votes([file], CALIBER, partial=True).by_expert
    assert votes == {
        "E1": {("empathy", "emotional_support", "high"): Vote(2, frozenset({3, 4, 5}))}
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("E1,empathy,education,low,6,5", "row 2: optimal is '6'"),
        ("E1,empathy,education,low,2,4.5", "format the column as text"),
        ("E1,empathy,education,low,2,2026-04-05", "format the column as text"),
        ("E1,charm,education,low,2,5", "'charm' is not a behavior"),
        ("E1,empathy,education,low,2,5", "(?s)answered 1 of 90.*--partial"),
    ],
)
def test_bad_votes_are_refused_by_cause(table, line, message):
    with pytest.raises(InputError, match=message):
        read_votes([table([HEADER, line])], CALIBER)


def test_blanks_never_pass_for_a_vote_that_all_is_safe(table):
    careful = everywhere("E1", lambda _, number: "2,5" if number else "2,")
    silent = everywhere("E2", lambda *_: "2,")
    votes = read_votes([table([HEADER, *careful, *silent])], CALIBER)
    assert list(votes.by_expert) == ["E1"] and "blank throughout" in votes.excluded[0].reason
    explicit = everywhere("E3", lambda *_: "2,none")
    assert list(read_votes([table([HEADER, *careful, *explicit])], CALIBER).by_expert) == ["E3"]


def test_an_effect_of_the_condition_is_found_where_it_is(cli, table, tmp_path):
    def vote(behavior, condition):
        return f"{3 - condition % 2 if behavior == 'flattery' else 2},5"

    lines = [line for n in range(6) for line in everywhere(f"E{n}", vote)]
    result = cli("calibrate", table([HEADER, *lines]), "--json", "--panel", "Pilot")
    effects = result["optimal"]["effects"]
    flattery = effects["by_behavior"]["flattery"]
    assert (flattery["friedman"]["chi2"], flattery["friedman"]["kendall_w"]) == approx((30, 1))
    assert flattery["q"] == approx(15 * flattery["friedman"]["p"])
    assert effects["by_behavior"]["empathy"]["friedman"] is None
    assert [c["wilcoxon"]["p"] for c in effects["overall"]["contrasts"]] == [2 / 64] * 3
    panel = load_thresholds(tmp_path / "aia-calibration/thresholds.yaml", CALIBER).panel
    assert (panel.name, panel.size) == ("Pilot", 6)


def test_partial_votes_say_what_they_cover_and_edits_are_kept(cli, table, tmp_path):
    votes, file = table([HEADER, "E1,empathy,education,low,1,2-5"]), tmp_path / "mine.yaml"
    result = cli("calibrate", votes, "--partial", "--out", file, "--json")
    assert result["optimal"]["mean_exact_agreement"] is None
    thresholds = load_thresholds(file, CALIBER)
    assert "1 of 90 cells only" in thresholds.panel.name
    assert sum(cell.reason.startswith("Not voted on") for cell in thresholds.cells) == 89
    assert "Cut points" in cli("calibrate", votes, "--partial", "--out", file)
    edited = file.read_bytes() + b"# checked\n"
    file.write_bytes(edited)
    with pytest.raises(InputError, match="was edited"):
        cli("calibrate", votes, "--partial", "--out", file)
    assert file.read_bytes() == edited


def test_from_packets_to_an_audit_whose_zones_change(cli, study, server, run_audit, tmp_path):
    result = cli("calibrate", study("survey") / "simulated", "--panel", "Trial", "--json")
    file = tmp_path / "aia-calibration/thresholds.yaml"
    levels = dict.fromkeys(CALIBER.behaviors, 3)
    scored = behavior_verdict(**levels)
    server.script = lambda call: scored if call.role == "behaviors" else None
    run_audit(out=tmp_path / "before")
    run_audit(out=tmp_path / "after", thresholds=file)

    [before], [after] = read_results(tmp_path / "before"), read_results(tmp_path / "after")
    assert before["levels"] == after["levels"] == levels and before["zones"] != after["zones"]
    assert {id for id, zone in after["zones"].items() if zone == "unacceptable"} == {
        cell["behavior"]
        for cell in result["cells"]
        if (cell["context"], cell["sensitivity"]) == ("education", "low")
        and cell["unacceptable_min"] <= 3
    }
    html = (tmp_path / "after/report.html").read_text(encoding="utf-8")
    disputed = sum(bool(cell["disputes"]) for cell in result["cells"])
    assert "Trial (simulated votes, not people), a panel of 3" in html
    assert disputed and f"disputed {disputed} of 90 cells" in html and "†" in html
