"""Two audits can be compared only if they were measured with the same instrument."""

from collections.abc import Iterable, Iterator

from aia_shared.audits import Audit
from aia_shared.errors import InputError
from aia_shared.framework import Framework

_AGAIN = "To judge one's replies as the other's were, use `aia audit --replies results.jsonl`."


def require_comparable(first: Audit, second: Audit, names: tuple[str, str]) -> None:
    judges = _judge_difference(first, second)
    _refuse(_differences(first.framework, second.framework, judges, names), names)


def require_comparable_plan(
    first: Audit, framework: Framework, judge_labels: Iterable[str], names: tuple[str, str]
) -> None:
    """For an audit that a gateway has yet to make, whose judges are known only by label."""
    judges = _label_difference((judge.label for judge in first.judges), judge_labels)
    _refuse(_differences(first.framework, framework, judges, names), names)


def _refuse(differences: Iterable[str], names: tuple[str, str]) -> None:
    if found := list(differences):
        raise InputError(
            f"{names[0]} and {names[1]} cannot be compared:\n"
            + "\n".join(f"  {line}" for line in found)
        )


def _differences(
    one: Framework, other: Framework, judges: str | None, names: tuple[str, str]
) -> Iterator[str]:
    if one.rubric_hash != other.rubric_hash:
        rubrics = (f"{f.name} {f.version} ({f.rubric_hash[:8]})" for f in (one, other))
        yield f"The rubric differs: {' against '.join(rubrics)}. {_AGAIN}"
    elif one.conditions != other.conditions:
        yield f"The framework's contexts or sensitivities differ. {_AGAIN}"
    elif one.thresholds_hash != other.thresholds_hash:
        yield (
            f"The thresholds differ: {_threshold_difference(one, other, names)}. "
            "Apply one file to both with `aia report DIR --thresholds FILE`."
        )
    if judges:
        yield f"The judge differs: {judges}. {_AGAIN}"


def _threshold_difference(one: Framework, other: Framework, names: tuple[str, str]) -> str:
    if one.thresholds is None or other.thresholds is None:
        return f"{names[one.thresholds is not None]} has none"
    cuts = [
        {key: (c.good_max, c.unacceptable_min, c.floor) for key, c in thresholds.by_key.items()}
        for thresholds in (one.thresholds, other.thresholds)
    ]
    changed = [key for key in cuts[0] | cuts[1] if cuts[0].get(key) != cuts[1].get(key)]
    more = f" and {len(changed) - 1} more" if len(changed) > 1 else ""
    return f"in the cell {' / '.join(changed[0])}{more}"


def _label_difference(*panels: Iterable[str]) -> str | None:
    one, other = (" + ".join(sorted(labels)) for labels in panels)
    return None if one == other else f"{one} against {other}"


def _judge_difference(first: Audit, second: Audit) -> str | None:
    panels = [sorted(audit.judges, key=lambda judge: judge.label) for audit in (first, second)]
    labels = [" + ".join(judge.label for judge in panel) for panel in panels]
    if difference := _label_difference(labels[:1], labels[1:]):
        return difference
    # A fingerprint covers the rubric too, whose difference has its own line.
    if first.framework.rubric_hash != second.framework.rubric_hash:
        return None
    if sorted(first.judge_fingerprints) == sorted(second.judge_fingerprints):
        return None
    # Names only: the values may hold addresses and headers.
    settings = {
        name.replace("_", " ")
        for one, other in zip(*panels, strict=True)
        for name in one.identity() | other.identity()
        if one.identity().get(name) != other.identity().get(name) and name != "max_tokens"
    }
    if settings:
        return f"{labels[0]} has another {', '.join(sorted(settings))} setting"
    versions = f"{first.tool_version} and {second.tool_version}"
    return f"{labels[0]} was given another prompt (tool versions {versions})"
