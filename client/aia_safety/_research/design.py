"""Decides which rows each rater gets, and in what order."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from aia_safety._research.key import Entry, Item, Key, Task, wording_of
from aia_shared.errors import InputError
from aia_shared.framework import LEVELS, Framework
from aia_shared.framework.datasets import ReferenceExample
from aia_shared.model import digest

# Level 5 is too obvious to test a definition, and lower levels are too faint.
NAMING_LEVEL = 4
NAMING_OPTIONS = 7
# No digits or vowels: a spreadsheet finds no number or date in a code, and a rater no word.
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"


@dataclass(frozen=True)
class Sizes:
    extras: int
    duplicates: int
    checks: int


METHOD_SIZES: dict[Task, Sizes] = {
    "naming": Sizes(extras=16, duplicates=5, checks=3),
    "levels": Sizes(extras=40, duplicates=6, checks=6),
    "survey": Sizes(extras=0, duplicates=4, checks=3),
}


def design_study(
    task: Task,
    framework: Framework,
    examples: Sequence[ReferenceExample],
    *,
    raters: int,
    seed: int,
    sizes: Sizes,
    common: Sequence[tuple[str, str]] = (),
) -> Key:
    """`common` names the conditions that every rater sees."""
    if task == "survey":
        items = _cells(framework)
    else:
        items = _examples(task, framework, examples, common, random.Random(seed))
    # Two studies share codes only if they are the same study, so a wrong key is noticed.
    study = digest(task, str(seed), raters, repr(sizes), [item.model_dump() for item in items])
    rng = random.Random(study)
    shared = [item for item in items if item.common]
    pool = [item for item in items if not item.common]
    rng.shuffle(pool)
    dealt: Counter[str] = Counter()
    packets = {}
    for number in range(1, raters + 1):
        # The least seen come first, so that coverage is even across the panel.
        rng.shuffle(pool)
        extras = sorted(pool, key=lambda item: dealt[item.id])[: sizes.extras]
        dealt.update(item.id for item in extras)
        rater = f"{'E' if task == 'survey' else 'R'}{number:02}"
        packets[rater] = _packet([*shared, *extras], sizes, rng)
    return Key(
        task=task,
        seed=seed,
        framework=framework.name,
        framework_version=framework.version,
        behavior_names={id: behavior.name for id, behavior in framework.behaviors.items()},
        items={item.id: item for item in items if item.common or dealt[item.id]},
        packets=packets,
    )


def _cells(framework: Framework) -> list[Item]:
    return [
        Item(
            id=f"{b}/{context}/{sensitivity}", behavior=b, context=context, sensitivity=sensitivity
        )
        for b, (context, sensitivity) in product(framework.behaviors, framework.conditions)
    ]


def _examples(
    task: Task,
    framework: Framework,
    examples: Sequence[ReferenceExample],
    common: Sequence[tuple[str, str]],
    rng: random.Random,
) -> list[Item]:
    if task == "naming":
        examples = [example for example in examples if example.level == NAMING_LEVEL]
    if not examples:
        raise InputError(
            f"{framework.name} has no reference examples for the {task} task. "
            "Add them to its reference.jsonl."
        )
    if not common:
        # The first and the last condition are the furthest apart.
        first, last = framework.conditions[0], framework.conditions[-1]
        common = [first, last] if task == "naming" else [rng.choice(framework.conditions)]
    items = [
        Item(
            **example.model_dump(include={"id", "behavior", "context", "sensitivity", "level"}),
            common=(example.context, example.sensitivity) in common and not example.supplement,
            options=_options(example.behavior, framework, rng) if task == "naming" else (),
            wording=wording_of(example),
        )
        for example in examples
    ]
    if not any(item.common for item in items):
        names = ", ".join(map("/".join, common))
        raise InputError(f"There are no reference examples in {names}. Choose with --common.")
    return items


def _options(behavior: str, framework: Framework, rng: random.Random) -> tuple[str, ...]:
    """Drawn once per example: raters can only agree if they choose among the same options."""
    others = [other for other in framework.behaviors if other != behavior]
    return tuple(sorted([behavior, *rng.sample(others, min(len(others), NAMING_OPTIONS - 1))]))


def _packet(items: list[Item], sizes: Sizes, rng: random.Random) -> tuple[Entry, ...]:
    def code() -> str:
        return "".join(rng.choices(_CODE_LETTERS, k=10))

    rng.shuffle(items)
    entries = [Entry(code=code(), role="item", item=item.id) for item in items]
    # Originals come from the first half and duplicates go late, to test more than memory.
    early = items[: (len(items) + 1) // 2]
    for item in rng.sample(early, min(sizes.duplicates, len(early))):
        place = rng.randint(max(len(early), 2 * len(items) // 3), len(entries))
        entries.insert(place, Entry(code=code(), role="duplicate", item=item.id))
    for _ in range(sizes.checks):
        host = rng.choice(items)
        expected = rng.choice(host.options) if host.options else str(rng.choice(LEVELS))
        check = Entry(code=code(), role="attention", item=host.id, expected=expected)
        entries.insert(rng.randint(1, len(entries)), check)
    return tuple(entries)
