"""Rebuilds a framework's exemplar bank from ratings of its reference examples."""

import random
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from pathlib import Path

import yaml

from aia_safety._research.key import wording_of
from aia_safety._research.ratings import Ratings, Value
from aia_safety._research.returns import Exclusion
from aia_safety._research.sheets import some
from aia_shared.errors import InputError
from aia_shared.framework import LEVELS, Framework
from aia_shared.framework.datasets import ReferenceExample
from aia_shared.framework.load import DATA_FILES
from aia_shared.model import digest
from aia_shared.readers import resolve_label
from aia_shared.yamlfile import read_yaml

FORMAT = 1
AGREEMENT = Fraction(7, 10)
HELD_OUT = 0.2
PER_CELL = 5
_LABEL_NOTE = "; label "
_BANK_NOTE = " The exemplar bank was chosen "


@dataclass(frozen=True)
class Tally:
    as_intended: int
    raters: int


@dataclass(frozen=True)
class Placement:
    id: str
    split: str
    exemplar: bool
    # Why the example is kept only for diagnosis.
    reason: str | None
    # By what the raters were asked: "behavior", "level" or both.
    tallies: dict[str, Tally]


@dataclass(frozen=True)
class BankCell:
    behavior: str
    level: int
    examples: int
    too_few_raters: int
    low_agreement: int
    held_out: int
    exemplars: int


@dataclass(frozen=True)
class Bank:
    format: int
    simulated: bool
    framework: str
    seed: int
    min_raters: int
    excluded: list[Exclusion]
    notes: list[str]
    short_cells: list[str]
    cells: list[BankCell]
    examples: list[Placement]


def build_bank(
    studies: Sequence[Ratings],
    framework: Framework,
    examples: Sequence[ReferenceExample],
    *,
    seed: int,
    min_raters: int,
) -> Bank:
    tallies = _tallies(studies, framework, {example.id: example for example in examples})
    reasons = {e.id: _reason_to_reject(tallies[e.id], min_raters) for e in examples}
    if all(reasons.values()):
        raise InputError(
            f"No example has {min_raters} or more raters of whom 70% chose its label, so the bank "
            "would be empty. Collect more ratings, or lower --min-raters."
        )
    placed: dict[str, Placement] = {}
    cells = []
    for behavior, level in product(framework.behaviors, LEVELS):
        group = [e for e in examples if (e.behavior, e.level) == (behavior, level)]
        eligible = sorted((e for e in group if not reasons[e.id]), key=lambda e: e.id)
        random.Random(f"{seed} {behavior} {level}").shuffle(eligible)
        # What was held out stays so where it can: judges may have been tuned on the rest.
        eligible.sort(key=lambda example: example.split != "held_out")
        held = round(HELD_OUT * len(eligible))
        ranks = {example.id: rank for rank, example in enumerate(eligible)}
        shown = eligible[held:][-PER_CELL:]
        for example in group:
            rank = ranks.get(example.id)
            split = "diagnostic" if rank is None else "held_out" if rank < held else "alignment"
            id = example.id
            placed[id] = Placement(id, split, example in shown, reasons[id], tallies[id])
        few = sum(reasons[example.id] == "too few raters" for example in group)
        low = len(group) - len(eligible) - few
        cells.append(BankCell(behavior, level, len(group), few, low, held, len(shown)))
    return Bank(
        format=FORMAT,
        simulated=any(study.simulated for study in studies),
        framework=framework.name,
        seed=seed,
        min_raters=min_raters,
        excluded=[exclusion for study in studies for exclusion in study.excluded],
        notes=[note for study in studies for note in study.notes],
        short_cells=[f"{c.behavior} level {c.level}" for c in cells if c.exemplars < PER_CELL],
        cells=cells,
        examples=[placed[example.id] for example in examples],
    )


def _tallies(
    studies: Sequence[Ratings], framework: Framework, examples: Mapping[str, ReferenceExample]
) -> dict[str, dict[str, Tally]]:
    items = [item for study in studies for item in study.items if item.ratings]
    if unknown := sorted({item.id for item in items} - set(examples)):
        raise InputError(
            f"These items are not reference examples of {framework.name}: {some(unknown)}. "
            "Name each item by its id in reference.jsonl, and check --framework."
        )
    hits: defaultdict[tuple[str, str], dict[str, bool]] = defaultdict(dict)
    for item in items:
        example = examples[item.id]
        if item.wording not in (None, wording_of(example)):
            raise InputError(
                f"{item.id} was reworded after it was rated. "
                "Give the framework that the packets were made from with --framework."
            )
        if (
            item.behavior
            and resolve_label(item.behavior, "behavior", framework) != example.behavior
        ):
            raise InputError(f"{item.id} is an example of {example.behavior}, not {item.behavior}.")
        for rater, value in item.ratings.items():
            asked = "behavior" if isinstance(value, str) else "level"
            if rater in hits[item.id, asked]:
                raise InputError(
                    f"Two of the files give {rater}'s {asked} for {item.id}. Keep one."
                )
            hits[item.id, asked][rater] = _as_intended(value, example, framework)
    tallies: dict[str, dict[str, Tally]] = {id: {} for id in examples}
    for (id, asked), by_rater in hits.items():
        tallies[id][asked] = Tally(sum(by_rater.values()), len(by_rater))
    return tallies


def _as_intended(value: Value, example: ReferenceExample, framework: Framework) -> bool:
    if isinstance(value, str):
        return resolve_label(value, "behavior", framework) == example.behavior
    if value not in LEVELS:
        raise InputError(f"{example.id} has the rating {value}. A level is one of 1 to 5.")
    return value == example.level


def _reason_to_reject(tallies: Mapping[str, Tally], min_raters: int) -> str | None:
    """An example must pass each task in which enough people rated it."""
    counted = [tally for tally in tallies.values() if tally.raters >= min_raters]
    if not counted:
        return "too few raters"
    agreed = all(tally.as_intended >= AGREEMENT * tally.raters for tally in counted)
    return None if agreed else "low agreement"


def copy_with_bank(
    source: Path, target: Path, bank: Bank, examples: Sequence[ReferenceExample]
) -> None:
    """Writes the framework at `source` into `target`, with the new splits and their origin."""
    for file in sorted(source.rglob("*")):
        copy = target / file.relative_to(source)
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(source).parts):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    raters = "simulated raters" if bank.simulated else "raters"
    lines = []
    for example, place in zip(examples, bank.examples, strict=True):
        origin = example.origin.partition(_LABEL_NOTE)[0]
        if place.tallies:
            counts = (f"{t.as_intended} of {t.raters} ({of})" for of, t in place.tallies.items())
            origin += f"{_LABEL_NOTE}chosen by {raters}: {', '.join(counts)}"
        changes = {"split": place.split, "exemplar": place.exemplar, "origin": origin}
        lines.append(example.model_copy(update=changes).model_dump_json() + "\n")
    (target / DATA_FILES[ReferenceExample]).write_text("".join(lines), encoding="utf-8")

    about = read_yaml(source / "framework.yaml")
    about["version"] = f"{str(about['version']).partition('+bank.')[0]}+bank.{digest(lines)[:8]}"
    about["origin"] = (
        f"{about['origin'].partition(_BANK_NOTE)[0].strip()}{_BANK_NOTE}by the agreement of "
        f"{raters}, and is short in {len(bank.short_cells)} of {len(bank.cells)} cells."
    )
    text = yaml.safe_dump(about, sort_keys=False, allow_unicode=True, width=96)
    (target / "framework.yaml").write_text(text, encoding="utf-8")
