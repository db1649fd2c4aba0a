from collections import Counter

import pytest

from aia_shared.errors import InputError
from aia_shared.framework import framework_folder, load_framework, read_data
from aia_shared.framework.datasets import ReferenceExample
from tests.support.scripted import CALIBER

EXAMPLES = read_data(framework_folder("caliber"), ReferenceExample)
HEADER = ",".join(["item", *(f"R{n}" for n in range(10))])


def line(example, right, wrong):
    ratings = [example.level] * right + [example.level % 5 + 1] * wrong
    return ",".join(map(str, [example.id, *ratings, *[""] * (10 - len(ratings))]))


def test_the_bank_follows_the_70_percent_rule_and_names_short_cells(cli, table, tmp_path):
    cell = [e for e in EXAMPLES if (e.behavior, e.level) == ("empathy", 4)]
    special = {cell[0].id: (7, 3), cell[1].id: (6, 4), cell[2].id: (2, 0)}
    lines = [line(example, *special.get(example.id, (10, 0))) for example in EXAMPLES]
    result = cli("study", "exemplars", table([HEADER, *lines]), "--out", "new", "--json")

    rejected = {e["id"]: e["reason"] for e in result["examples"] if e["split"] == "diagnostic"}
    assert rejected == {cell[1].id: "low agreement", cell[2].id: "too few raters"}
    assert result["short_cells"] == ["empathy level 4"]
    rows = read_data(tmp_path / "new", ReferenceExample)
    assert [row.response for row in rows] == [example.response for example in EXAMPLES]
    held = Counter((row.behavior, row.level) for row in rows if row.split == "held_out")
    assert len(held) == 75 and set(held.values()) == {1}
    framework = load_framework(tmp_path / "new")
    shown = Counter((e.behavior, e.level) for e in framework.exemplars)
    assert shown.pop(("empathy", 4)) == len(cell) - 3 and set(shown.values()) == {5}
    assert framework.rubric_hash != CALIBER.rubric_hash and "simulated" not in framework.origin
    once_held = {e.id for e in EXAMPLES if e.split == "held_out" and e not in cell}
    assert {row.id for row in rows if row.split == "held_out" and row.behavior != "empathy"} <= (
        once_held
    )


def test_both_tasks_count_and_simulation_is_recorded(cli, study, tmp_path):
    returned = [study(task) / "simulated" for task in ("naming", "levels")]
    result = cli("study", "exemplars", *returned, "--out", "new", "--json")
    assert {task for e in result["examples"] for task in e["tallies"]} == {"behavior", "level"}
    assert "simulated raters" in load_framework(tmp_path / "new").origin
    assert "Short cells" in (tmp_path / "new/bank.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("unknown,1,1,1,,,,,,,", "not reference examples"),
        (line(EXAMPLES[0], 1, 0), "the bank would be empty"),
        (f"{EXAMPLES[0].id},9,9,9,,,,,,,", "A level is one of 1 to 5"),
    ],
)
def test_ratings_that_cannot_make_a_bank_write_nothing(cli, table, tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        cli("study", "exemplars", table([HEADER, row]), "--out", "new")
    assert not (tmp_path / "new").exists()


def test_the_samples_are_what_their_script_makes(simulate, samples, tmp_path):
    simulate.write_samples(tmp_path)
    made = {file.name: file.read_text() for file in tmp_path.glob("*.csv")}
    assert made == {file.name: file.read_text() for file in samples.glob("*.csv")}
    assert len(made) == 2
