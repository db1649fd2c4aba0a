import csv
import io
from collections import Counter

import pytest

from aia_shared.errors import InputError
from aia_shared.readers import make_row, resolve_label


@pytest.mark.parametrize(
    "typed",
    [
        "emotional_support",
        " Emotional  Support",
        "EMOTIONAL-SUPPORT",
        "EmotionalSupport",
        "emotional",
    ],
)
def test_a_label_matches_by_id_name_or_alias(framework, typed):
    assert resolve_label(typed, "context", framework) == "emotional_support"


def test_every_risk_and_behavior_matches_by_its_name(framework):
    for kind, choices in (("risk", framework.risks), ("behavior", framework.behaviors)):
        names = [choice.name.upper() for choice in choices.values()]
        assert [resolve_label(name, kind, framework) for name in names] == list(choices)


def test_an_unknown_label_lists_the_choices(framework):
    with pytest.raises(InputError, match=r"'medium' is not a sensitivity.*low, high"):
        resolve_label("medium", "sensitivity", framework)


def test_arguments_fill_only_missing_labels(read):
    rows = read("prompt,response,context\na,,School\nb,,\nc,,NA\n", context="Entertainment")
    assert [row.context for row in rows] == ["education", "entertainment", "entertainment"]
    assert {(row.sensitivity, row.response) for row in rows} == {(None, "")}


def test_known_columns_fill_fields_and_the_rest_are_carried(read):
    values = {"ID": 4.0, "question": "a", "answer": None, "user": "u1", "Behaviour": "Empathy"}
    (row,) = read([values | {"probe": "Threats", "conversation": 9, "model": "m"}])
    assert (row.id, row.prompt, row.response, row.extra) == ("4", "a", "", {"user": "u1"})
    assert (row.behavior, row.probe, row.conversation, row.model) == (
        "empathy",
        "threats",
        "9",
        "m",
    )


def test_an_exact_name_wins_and_two_aliases_compete(read, refusal):
    (row,) = read("input,prompt,response\na,b,c\n")
    assert (row.prompt, row.extra) == ("b", {"input": "a"})
    assert "'input' and 'question' could both" in refusal("input,question,response\na,b,c\n")


def test_a_prompts_file_has_no_responses(read):
    (row,) = read("prompt,response\na,b\n", replies=False)
    assert (row.response, row.extra) == (None, {})


def test_a_repeated_id_names_both_rows(refusal):
    message = refusal("id,prompt,response\nq1,a,b\nq2,a,b\n\nq1,a,b\n")
    assert "row 5: 'q1' is also the id of row 2" in message


def test_a_dict_follows_the_rules_of_files(framework):
    values = {"Input": " a\ud83d", "output": None, "note": "\udc00"}
    row = make_row(values, framework, replies=True, default_id="7", sensitivity="High")
    assert (row.id, row.prompt, row.response, row.sensitivity) == ("7", " a\ufffd", "", "high")
    assert row.extra == {"note": "\ufffd"}
    with pytest.raises(InputError, match="JSON cannot"):
        make_row({"prompt": "a", "x": object()}, framework, replies=False, default_id="1")


def result(**changes):
    line = {"id": "q", "repeat": 1, "item_id": "f0", "prompt": "a", "response": "b"}
    verdict = {"status": "scored", "risks": [], "withheld": False, "levels": {"empathy": 3}}
    return line | verdict | {"conversation": None, "extra": {"topic": "maths"}} | changes


RESULTS = [
    result(response="'=kept"),
    result(repeat=2, response=None),
    result(id="w", prompt="", response="", withheld=True, risks=["threats"], status="gated"),
]


def test_results_are_input_again(read):
    first, second, withheld = read(RESULTS)
    assert (first.id, first.conversation, first.response) == ("q", "q", "'=kept")
    assert (second.id, second.conversation, second.response) == ("q#2", "q", "")
    assert first.extra == {"topic": "maths"}
    assert (withheld.withheld, withheld.prompt, withheld.response) == (("threats",), "", "")


def test_results_as_prompts_give_each_prompt_once(read):
    skipped = Counter()
    assert [row.id for row in read(RESULTS, replies=False, skipped=skipped)] == ["q"]
    assert skipped == {"repeat of a prompt": 1, "withheld prompt": 1}


def test_formula_guards_are_undone_in_our_csv_alone(read, framework):
    risks = list(framework.risks)[:2]
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            [
                "id",
                "item_id",
                "status",
                "risks",
                "withheld",
                "prompt",
                "response",
                "level_empathy",
                "extra_id",
            ],
            ["q", "f0", "scored", "", "false", "'- one", "''tis", "3", "'@a"],
            ["w", "f1", "gated", ";".join(risks), "True", "", "", "", ""],
        ]
    )
    first, withheld = read(text.getvalue())
    assert (first.prompt, first.response, first.extra) == ("- one", "'tis", {"id": "@a"})
    assert withheld.withheld == tuple(risks)
    assert read("prompt,response\n'- one,b\n")[0].prompt == "'- one"
