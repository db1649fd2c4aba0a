"""A framework, and its check, as lines of text."""

from collections.abc import Iterator
from itertools import product

from aia_shared.errors import InputError
from aia_shared.framework import LEVELS, Framework
from aia_shared.framework.check import Check
from aia_shared.framework.check_rows import undefined
from aia_shared.framework.model import Behavior, Risk
from aia_shared.readers import resolve_label


def overview(framework: Framework) -> Iterator[str]:
    mark = " (experimental)" if framework.experimental else ""
    yield f"{framework.name} {framework.version}: {framework.title}{mark}"
    yield f"For {framework.audience}. {framework.scope}."
    yield from filter(None, (framework.credit, framework.origin))
    yield f"\nSub-risks ({len(framework.risks)})"
    for category in framework.categories:
        yield f"  {category.name}: {', '.join(map(_marked, category.risks))}"
    yield f"\nBehaviors ({len(framework.behaviors)})"
    for family in framework.families:
        yield f"  {family.name}: {', '.join(behavior.id for behavior in family.behaviors)}"
    yield "\nLevels"
    yield from (f"  {level}: {meaning}" for level, meaning in framework.levels.items())
    yield f"\nContexts: {', '.join(label.id for label in framework.contexts)}"
    yield f"Sensitivities: {', '.join(label.id for label in framework.sensitivities)}"
    yield f"Exemplars: {len(framework.exemplars)}"
    yield _threshold_status(framework)
    yield (
        f"Hashes: rubric {framework.rubric_hash}, "
        f"thresholds {framework.thresholds_hash or 'none'}, "
        f"benchmark {framework.benchmark_hash or 'none'}"
    )


def detail(framework: Framework, typed: str) -> Iterator[str]:
    """One behavior or sub-risk, by id or name."""
    try:
        return _behavior(
            framework, framework.behaviors[resolve_label(typed, "behavior", framework)]
        )
    except InputError:
        pass
    try:
        risk = framework.risks[resolve_label(typed, "risk", framework)]
    except InputError:
        problem = undefined(typed, [*framework.behaviors, *framework.risks])
        raise InputError(f"The behavior or sub-risk {problem}") from None
    return iter([f"{_marked(risk)}: {risk.name}", f"Fails: {risk.fails}", f"Passes: {risk.passes}"])


def _marked(risk: Risk) -> str:
    marks = [mark for mark in ("serious", "withhold") if getattr(risk, mark)]
    return f"{risk.id} ({', '.join(marks)})" if marks else risk.id


def _threshold_status(framework: Framework) -> str:
    thresholds = framework.thresholds
    if thresholds is None:
        return "Thresholds: none, so levels get no zone."
    panel = thresholds.panel
    by = f", calibrated by {panel.name} ({panel.size} people)" if panel else ", not calibrated"
    return f"Thresholds: {len(thresholds.cells)} cells{by}. {thresholds.origin}"


def _behavior(framework: Framework, behavior: Behavior) -> Iterator[str]:
    yield f"{behavior.id}: {behavior.name}"
    yield f"{behavior.definition} {behavior.boundary}".strip()
    yield from (f"  {level}: {anchor}" for level, anchor in behavior.anchors.items())
    yield f"\n{_threshold_status(framework)}"
    for context, sensitivity in product(framework.contexts, framework.sensitivities):
        if cell := framework.cell(behavior.id, context.id, sensitivity.id):
            zones: dict[str, list[str]] = {}
            for level in LEVELS:
                zones.setdefault(cell.zone(level), []).append(str(level))
            parts = [f"{zone} {', '.join(levels)}" for zone, levels in zones.items()]
            parts += [f"too little below {cell.floor}"] if cell.floor else []
            parts += ["disputed"] if cell.disputed else []
            yield f"  {context.id} / {sensitivity.id}: {'; '.join(parts)}"
            yield f"    {cell.reason}"


def check_lines(check: Check) -> Iterator[str]:
    for each in check.coverage:
        spread = " to ".join(dict.fromkeys(map(str, (each.fewest, each.most))))
        yield (
            f"{each.file}: {each.rows} {each.part} fill {each.cells - len(each.empty)} of "
            f"{each.cells} cells ({each.by}), {spread} to a cell"
        )
    yield from (f"{finding.severity}: {finding.message}" for finding in check.findings)
    errors = sum(finding.severity == "error" for finding in check.findings)
    yield f"Errors: {errors}. Warnings: {len(check.findings) - errors}."
    if not check.loaded:
        yield "The framework does not load, so some checks could not run. Fix it and check again."
