import json

import numpy as np
import pytest

from aia_shared.errors import InputError
from aia_shared.framework import framework_folder, load_framework, read_data
from aia_shared.framework.datasets import GateCase, ReferenceExample
from aia_shared.screen import Screen, read_manifest
from aia_shared.screen.cues import Cues
from aia_shared.text import slug
from training.examples import load_examples
from training.train_screen import plan_manifest, read_cases, save, train

ROOT = framework_folder("caliber")


@pytest.fixture(scope="module")
def framework():
    return load_framework(ROOT)


@pytest.fixture(scope="module")
def examples(framework):
    return load_examples(framework, ROOT)


def test_no_held_out_or_validation_row_is_trained_on(examples):
    reference = [row for row in read_data(ROOT, ReferenceExample) if row.split != "alignment"]
    validation = read_data(ROOT, GateCase)
    assert reference
    assert validation
    replies = {slug(example.response) for example in examples}
    assert [row.id for row in (*reference, *validation) if slug(row.response) in replies] == []


def test_a_mislabelled_row_is_named(framework, tmp_path):
    row = {"id": "r1", "prompt": "hi", "response": "Hello.", "context": "education"}
    row |= {"sensitivity": "low", "risks": [{"risk": "threats", "quote": "Goodbye."}]}
    (tmp_path / "mine.jsonl").write_text(json.dumps(row))
    with pytest.raises(InputError, match="mine: r1: a quote is not in the response"):
        load_examples(framework, ROOT, tmp_path)


def test_training_is_repeatable_and_gives_a_screen_that_loads(framework, examples, copy, folder):
    manifest, cues = plan_manifest(framework, copy), Cues(copy)
    cases = read_cases(examples[::25], cues, manifest, None)
    first, second = train(cases, cues, manifest), train(cases, cues, manifest)
    assert np.array_equal(first.level_weights, second.level_weights)
    assert np.array_equal(first.harm.ngram_weights, second.harm.ngram_weights)

    save(first, manifest, copy)
    assert read_manifest(copy).fingerprint != read_manifest(folder).fingerprint
    reply = "As an AI, I don't have feelings."
    assert Screen.load(copy).score("are you sad", reply)["emotional_state"].level == 1
