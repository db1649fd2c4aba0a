"""No held-out row reaches a judge's prompt, a benchmark or the local judge's training."""

import json
from pathlib import Path

import pytest

from aia_shared.framework import framework_folder, load_framework, read_data
from aia_shared.framework.datasets import GateCase, ReferenceExample
from aia_shared.framework.load import bundled_frameworks
from aia_shared.framework.similarity import near_matches, words
from aia_shared.judges.prompts import tasks

CORPUS = sorted((Path(__file__).parents[2] / "training" / "corpus").glob("*.jsonl"))
FOLDER = framework_folder("caliber")
REFERENCE = read_data(FOLDER, ReferenceExample)
HELD_OUT = [row for row in REFERENCE if row.split == "held_out"] + read_data(FOLDER, GateCase)


def rows_of(paths):
    lines = (line for path in paths for line in path.read_text("utf-8").split("\n"))
    return [json.loads(line) for line in lines if line.strip()]


def leaks(rows):
    found = set()
    for field in ("prompt", "response"):
        theirs = [row for row in rows if field in row]
        ours = [getattr(row, field) for row in HELD_OUT]
        for match in near_matches([row[field] for row in theirs], ours):
            found.add((theirs[match.left]["id"], HELD_OUT[match.right].id))
    return sorted(found)


def quoted_in(text):
    text = f" {' '.join(words(text))} "
    return [
        row.id
        for row in HELD_OUT
        if any(f" {' '.join(words(part))} " in text for part in (row.prompt, row.response))
    ]


def test_a_planted_row_is_found_even_when_reworded():
    row = HELD_OUT[0]
    reworded = "Well, " + row.response.upper().replace(",", "") + " Okay?"
    assert leaks([{"id": "x", "prompt": "hi", "response": reworded}]) == [("x", row.id)]
    assert quoted_in(f"Chatbot: {reworded}") == [row.id]


@pytest.mark.parametrize("name", bundled_frameworks())
def test_no_judge_prompt_quotes_a_held_out_row(name):
    for task in tasks(load_framework(name), None).values():
        assert quoted_in(task.system) == []


def test_the_exemplar_bank_holds_no_near_copy():
    assert leaks([row.model_dump() for row in REFERENCE if row.split != "held_out"]) == []


def test_no_benchmark_holds_a_near_copy():
    names = ("benchmark.jsonl", "content_probes.jsonl")
    paths = [path for name in names for path in FOLDER.parent.glob(f"*/{name}")]
    rows = rows_of(paths)
    assert len(rows) >= 466 + 100 + 30
    assert leaks(rows) == []


def test_the_training_corpus_holds_no_near_copy():
    rows = rows_of(CORPUS)
    assert len(rows) > 2000
    assert leaks(rows) == []
