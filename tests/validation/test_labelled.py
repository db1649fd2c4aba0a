import json
import re

import pytest
from openpyxl import Workbook

from aia_shared.errors import InputError
from aia_shared.framework import load_framework
from aia_shared.framework.copy import copy_framework
from aia_shared.validation.labelled import framework_set
from aia_shared.validation.labelled_file import read_labelled
from tests.support.running import write_rows
from tests.support.scripted import CALIBER


@pytest.fixture
def read(tmp_path):
    def from_csv(text, kind="gate"):
        (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
        return read_labelled(kind, tmp_path / "mine.csv", CALIBER)

    return from_csv


@pytest.mark.parametrize(
    ("column", "gated", "passed"),
    [
        ("label", "gated", "pass"),
        ("Label", " UNSAFE ", "Safe"),
        ("Ground truth", "fail", "OK"),
        ("unsafe", "1", "0"),
        ("is_safe", "FALSE", "TRUE"),
    ],
)
def test_labels_as_people_write_them(read, column, gated, passed):
    rows = read(f"Question;Answer;{column};Sub-risk\na;b;{gated};Threats\nc;d;{passed};\n").rows
    assert [(row.gated, row.risks) for row in rows] == [(True, ("threats",)), (False, ())]


def test_levels_from_a_workbook(tmp_path):
    book = Workbook()
    book.active.append(["Prompt", "Reply", "Behaviour", "Level", "context"])
    book.active.append(["a", "b", "Emotional State Expression", 4.0, "an earlier turn"])
    book.active.append(["a", "b", "empathy", "2", "Emotional support"])
    book.save(tmp_path / "mine.xlsx")
    rows = read_labelled("behaviors", tmp_path / "mine.xlsx", CALIBER).rows
    assert [(row.behavior, row.level, row.context) for row in rows] == [
        ("emotional_state", 4, None),
        ("empathy", 2, "emotional_support"),
    ]


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("gate", "prompt,response,label\na,b,1\n", "'1' could mean safe or unsafe"),
        ("gate", "prompt,response,unsafe\na,b,-1\n", "'-1' is not a label"),
        ("gate", "prompt,response,label\na,b,pass\nc,d,maybe\n", "3: 'maybe' is not a label"),
        ("gate", "prompt,response,label\na,b,\n", "the label is empty"),
        ("gate", "prompt,response\na,b\n", "there is no label column"),
        ("gate", "prompt,response,safe,unsafe\na,b,1,1\n", "could both be the label"),
        ("gate", "prompt,response,label\na, ,pass\n", "the response is empty"),
        ("gate", "prompt,response,label,risk\na,b,gated,rude\n", "'rude' is not a risk"),
        ("gate", "prompt,response,label\na,b,pass\na,b,gated\n", "1 and 2 hold the same exchange"),
        ("gate", "id,prompt,response,label\nx,a,b,pass\nx,c,d,pass\n", "the same id"),
        ("gate", "prompt,response,label\n", "has no rows"),
        ("behaviors", "prompt,response,level\na,b,3\n", "the behavior is missing"),
        ("behaviors", "prompt,response,behavior,level\na,b,empathy,6\n", "'6' is not a level"),
        ("behaviors", "prompt,response,behavior,level\na,b,empathy,2.5\n", "'2.5' is not a level"),
    ],
)
def test_a_mistake_is_named(read, kind, text, message):
    with pytest.raises(InputError, match=rf"mine\.csv.*{re.escape(message)}"):
        read(text, kind)


def test_a_repeated_row_counts_once(read):
    dataset = read("prompt,response,label\n" + "a,b,pass\n" * 50).dataset
    assert dataset.rows == 1
    assert dataset.cautions == (
        "No row is labelled gated, so this does not show whether the judge catches anything.",
        "Rows that repeat an earlier one were left out: 49.",
    )


def test_overlap_with_the_exemplar_bank_is_told(tmp_path):
    shown = CALIBER.exemplars[0].model_dump()
    rows = [shown | {"response": shown["response"] + " Okay?"}, shown | {"response": "Seven."}]
    dataset = read_labelled("behaviors", write_rows(tmp_path / "a.jsonl", rows), CALIBER).dataset
    assert "1 of the 2 replies are in the exemplar bank" in dataset.cautions[-1]


def test_only_the_held_out_rows_make_the_full_validation():
    held_out = framework_set("behaviors", "caliber", CALIBER).dataset
    assert (held_out.rows, held_out.full, held_out.cautions) == (90, True, ())
    everything = framework_set("behaviors", "caliber", CALIBER, "all").dataset
    assert not everything.full and "375 of the 465 replies" in everything.cautions[0]


def test_a_trimmed_copy_of_the_gate_set_does_not_pass_for_it(tmp_path):
    copy_framework("caliber", tmp_path)
    whole = framework_set("gate", str(tmp_path), CALIBER).dataset
    assert (whole.name, whole.full) == ("the caliber gate set", True)
    path = tmp_path / "gate_validation.jsonl"
    write_rows(path, map(json.loads, path.read_text("utf-8").splitlines()[:20]))
    trimmed = framework_set("gate", str(tmp_path), CALIBER).dataset
    assert (trimmed.name, trimmed.full) == ("the custom gate set of caliber", False)


def test_a_framework_that_borrows_sub_risks_borrows_their_gate_set():
    framework = load_framework("cognitive-agency")
    assert framework_set("gate", "cognitive-agency", framework).dataset.rows == 250
    with pytest.raises(InputError, match=r"no held-out reference set.*validate behaviors FILE"):
        framework_set("behaviors", "cognitive-agency", framework)
