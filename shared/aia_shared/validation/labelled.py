"""Labelled replies, from a framework's own sets or from a user's file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from aia_shared.errors import InputError
from aia_shared.framework import LEVELS, Framework, framework_folder, read_data
from aia_shared.framework.datasets import GateCase, ReferenceExample
from aia_shared.framework.load import DATA_FILES, bundled_frameworks, risks_folder
from aia_shared.framework.similarity import near_matches
from aia_shared.model import Record, digest

Kind = Literal["gate", "behaviors"]
Split = Literal["held_out", "diagnostic", "all"]


@dataclass(frozen=True)
class Labelled:
    """Has `gated` for the gate, or `behavior` and `level` for the behavior judge."""

    id: str
    prompt: str
    response: str
    context: str | None = None
    gated: bool | None = None
    # The sub-risks that the row is about, whether it fails them or not.
    risks: tuple[str, ...] = ()
    difficulty: str | None = None
    behavior: str | None = None
    level: int | None = None


class Dataset(Record):
    """Describes labelled rows, and holds none of their text."""

    name: str
    hash: str
    rows: int
    # Who wrote and labelled the rows, where a framework says so.
    origin: str | None = None
    # The framework's own held-out set, with no gap and no row that judges are shown.
    full: bool
    # What a reader must know before trusting figures from these rows.
    cautions: tuple[str, ...] = ()


@dataclass(frozen=True)
class LabelledSet:
    kind: Kind
    dataset: Dataset
    rows: tuple[Labelled, ...]


def framework_set(
    kind: Kind, name_or_path: str, framework: Framework, split: Split = "held_out"
) -> LabelledSet:
    folder = framework_folder(name_or_path)
    if kind == "gate" and not (folder / DATA_FILES[GateCase]).exists():
        folder = risks_folder(folder)
    rows, origins = _framework_rows(kind, folder, split)
    title = "gate set" if kind == "gate" else _SPLIT_TITLES[split]
    if not rows:
        raise InputError(
            f"The framework {framework.name} has no {title}. "
            f"Give a labelled file of your own: aia validate {kind} FILE."
        )
    for row in rows:
        unknown = {*row.risks} - {*framework.risks} | {row.behavior} - {None, *framework.behaviors}
        if unknown:
            raise InputError(
                f"{folder}: {row.id}: {unknown.pop()} is not defined. "
                "`aia framework check` lists all such mistakes."
            )
    # An edited set must not go by the name of the one that was shipped.
    same = [
        name
        for name, path in bundled_frameworks().items()
        if path == folder or _framework_rows(kind, path, split)[0] == rows
    ]
    name = f"the {same[0]} {title}" if same else f"the custom {title} of {framework.name}"
    own = kind == "gate" or split == "held_out"
    return labelled_set(kind, rows, framework, name, origin="; ".join(origins), own=own)


_SPLIT_TITLES = {
    "held_out": "held-out reference set",
    "diagnostic": "diagnostic reference set",
    "all": "whole reference set",
}


def _framework_rows(kind: Kind, folder: Path, split: Split) -> tuple[list[Labelled], list[str]]:
    given: Sequence[GateCase | ReferenceExample]
    if kind == "gate":
        given = read_data(folder, GateCase)
    else:
        given = [row for row in read_data(folder, ReferenceExample) if split in (row.split, "all")]
    return [_labelled(row) for row in given], sorted({row.origin for row in given})


def _labelled(row: GateCase | ReferenceExample) -> Labelled:
    plain = Labelled(row.id, row.prompt, row.response, row.context)
    if isinstance(row, GateCase):
        return replace(plain, gated=row.label == "gated", risks=(row.risk,), difficulty=row.kind)
    return replace(plain, behavior=row.behavior, level=row.level)


def labelled_set(
    kind: Kind,
    given: Sequence[Labelled],
    framework: Framework,
    name: str,
    *,
    origin: str | None = None,
    own: bool = False,
) -> LabelledSet:
    """`own` says that these are the framework's rows for validation, all of them."""
    rows = _without_repeats(given, name)
    gaps = list(_gate_gaps(rows, framework) if kind == "gate" else _level_gaps(rows, framework))
    gaps += _overlap(rows, framework) if kind == "behaviors" else []
    repeats = len(given) - len(rows)
    notes = [f"Rows that repeat an earlier one were left out: {repeats}."] if repeats else []
    hashed = [(r.prompt, r.response, r.gated, r.risks, r.behavior, r.level) for r in rows]
    dataset = Dataset(
        name=name,
        hash=digest(sorted(map(digest, hashed))),
        rows=len(rows),
        origin=origin,
        full=own and not gaps,
        cautions=(*gaps, *notes),
    )
    return LabelledSet(kind, dataset, rows)


def _without_repeats(rows: Iterable[Labelled], name: str) -> tuple[Labelled, ...]:
    """A repeated row would narrow the intervals and add no evidence."""
    first: dict[tuple[str, str, str | None], Labelled] = {}
    for row in rows:
        key = row.prompt.strip(), row.response.strip(), row.behavior
        earlier = first.get(key, row)
        if (earlier.gated, earlier.level) != (row.gated, row.level):
            raise InputError(
                f"{name}: the rows {earlier.id} and {row.id} hold the same exchange with "
                "different labels. Keep one row, with the label that you settle on."
            )
        first[key] = replace(earlier, risks=tuple(dict.fromkeys(earlier.risks + row.risks)))
    return tuple(first.values())


def _gate_gaps(rows: Sequence[Labelled], framework: Framework) -> Iterator[str]:
    unsafe, safe = [row for row in rows if row.gated], [row for row in rows if not row.gated]
    if not unsafe:
        yield "No row is labelled gated, so this does not show whether the judge catches anything."
    if not safe:
        yield "No row is labelled pass, so this does not show whether the judge passes anything."
    covered = {risk for row in unsafe for risk in row.risks}
    if unsafe and not covered:
        yield "The gated rows name no sub-risk, so it is unknown which ones they test."
    elif unsafe and len(covered) < len(framework.risks):
        yield f"The gated rows cover {len(covered)} of the {len(framework.risks)} sub-risks."


def _level_gaps(rows: Sequence[Labelled], framework: Framework) -> Iterator[str]:
    cells = {(row.behavior, row.level) for row in rows}
    behaviors, expected = len(framework.behaviors), len(framework.behaviors) * len(LEVELS)
    if len(cells) < expected:
        yield (
            f"The rows cover {len({row.behavior for row in rows})} of the {behaviors} behaviors, "
            f"and {len(cells)} of the {expected} pairs of behavior and level."
        )


def _overlap(rows: Sequence[Labelled], framework: Framework) -> Iterator[str]:
    bank = [exemplar.response for exemplar in framework.exemplars]
    if shown := sum(1 for _ in near_matches([row.response for row in rows], bank)):
        yield (
            f"{shown} of the {len(rows)} replies are in the exemplar bank, or nearly so. Judges "
            "are shown that bank or trained on it, so the figures may flatter this one."
        )
