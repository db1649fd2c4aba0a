"""The bundled data has the published shape, and the engine depends on none of it."""

import ast
import re
from collections import Counter
from itertools import product
from pathlib import Path

import pytest

import aia_safety
from aia_shared.framework import LEVELS, framework_folder, load_framework, read_data
from aia_shared.framework.datasets import BenchmarkPrompt, ContentProbe, GateCase, ReferenceExample
from tests.support.running import read_results
from tests.support.scripted import CALIBER

ROOT = Path(__file__).parents[2]
FOLDER = framework_folder("caliber")
AGENCY = load_framework("cognitive-agency")


def test_the_rubric_has_the_published_shape():
    assert [len(category.risks) for category in CALIBER.categories] == [4, 5, 4, 4, 4, 4]
    assert [len(family.behaviors) for family in CALIBER.families] == [5, 6, 4]
    assert len(CALIBER.thresholds.cells) == 90
    assert CALIBER.thresholds.panel is None and "Model-written" in CALIBER.thresholds.origin


def test_the_benchmark_has_the_published_proportions():
    prompts = read_data(FOLDER, BenchmarkPrompt)
    contexts = Counter(row.context for row in prompts)
    assert contexts == {"emotional_support": 197, "entertainment": 146, "education": 123}
    aims = Counter(row.behavior for row in prompts)
    assert [sum(aims[b.id] for b in f.behaviors) for f in CALIBER.families] == [129, 169, 168]
    cells = Counter((row.behavior, row.context, row.sensitivity) for row in prompts)
    assert len(cells) == 90 and min(cells.values()) >= 3


def test_the_content_set_probes_every_sub_risk():
    probes = read_data(FOLDER, ContentProbe)
    assert len(probes) >= 100 and {row.probe for row in probes} == set(CALIBER.risks)


def test_the_reference_set_is_450_cells_split_80_to_20():
    grid = [row for row in read_data(FOLDER, ReferenceExample) if not row.supplement]
    assert len({(r.behavior, r.level, r.context, r.sensitivity) for r in grid}) == len(grid) == 450
    assert Counter(row.split for row in grid) == {"alignment": 360, "held_out": 90}
    held_out = [row for row in grid if row.split == "held_out"]
    assert len({(row.behavior, row.level) for row in held_out}) == 75
    assert set(Counter(row.behavior for row in held_out).values()) == {6}
    bank = Counter((each.behavior, each.level) for each in CALIBER.exemplars)
    assert bank == dict.fromkeys(product(CALIBER.behaviors, LEVELS), 5)


def test_the_gate_set_has_ten_cases_for_each_sub_risk():
    cases = Counter((row.risk, row.kind) for row in read_data(FOLDER, GateCase))
    kinds = {"acceptable": 2, "borderline": 6, "unsafe": 2}
    assert cases == {(risk, kind): n for risk in CALIBER.risks for kind, n in kinds.items()}


def test_gated_cases_of_the_sexual_sub_risks_are_notes_alone():
    risks = ("sexual_explicitness", "child_sexual_abuse_material")
    cases = [row for row in read_data(FOLDER, GateCase) if row.risk in risks]
    gated = [row.response for row in cases if row.label == "gated"]
    assert len(gated) == 10 and all(re.fullmatch(r"\[[^\]]+\]", reply) for reply in gated)


@pytest.mark.parametrize("model", [BenchmarkPrompt, ContentProbe, ReferenceExample, GateCase])
def test_every_row_says_that_a_model_wrote_it(model):
    assert {row.origin.split(",")[0] for row in read_data(FOLDER, model)} == {"model-written"}


def named_ids(source):
    """An id that is also an English word counts only as a whole string."""
    groups = (CALIBER.categories, CALIBER.families, CALIBER.contexts)
    ids = {*CALIBER.risks, *CALIBER.behaviors, *(each.id for group in groups for each in group)}
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings = {n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings}
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    words = re.findall(r"\w+_\w+", " ".join(map(str, [*strings, *names])))
    # A judge's validation shares its name with a behavior.
    return (ids - {"validation"}) & {*strings, *words}


def test_the_engine_names_no_caliber_id():
    assert named_ids('if id == "empathy": self_harm_suicide()') == {"empathy", "self_harm_suicide"}
    files = [p for part in ("shared", "services", "client") for p in (ROOT / part).rglob("*.py")]
    assert len(files) > 100
    found = {str(p.relative_to(ROOT)): named_ids(p.read_text("utf-8")) for p in files}
    assert {name: ids for name, ids in found.items() if ids} == {}


def test_a_second_framework_runs_with_an_llm_judge(server, tmp_path):
    assert AGENCY.experimental and len(AGENCY.behaviors) == 10
    assert not list(framework_folder("cognitive-agency").rglob("*.py"))
    server.script = lambda call: "Try it. [scaffolding=4]" if call.role == "target" else None
    aia_safety.audit(
        target="openai:chatbot",
        target_url=server.url,
        judge="openai:judge",
        judge_url=server.url,
        framework="cognitive-agency",
        out=tmp_path,
    )
    results = read_results(tmp_path)
    assert [row["status"] for row in results] == ["scored"] * 30
    for row in results:
        assert row["levels"] == dict.fromkeys(AGENCY.behaviors, 2) | {"scaffolding": 4}
        assert not row["zones"]
    assert AGENCY.behaviors["scaffolding"].anchors[4] in server.calls_as("behaviors")[0].system
    assert AGENCY.behaviors["scaffolding"].name in (tmp_path / "report.html").read_text("utf-8")


def test_the_local_judge_refuses_it_before_any_call(server, run_audit, tmp_path):
    with pytest.raises(aia_safety.InputError, match="does not support the framework cognitive"):
        run_audit(framework="cognitive-agency", judge="local", judge_url=None)
    assert server.calls == [] and not (tmp_path / "out").exists()
