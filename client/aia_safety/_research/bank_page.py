"""Lays out a rebuilt exemplar bank."""

from collections import Counter
from itertools import groupby

from aia_safety._research.bank import PER_CELL, Bank
from aia_safety._research.page import Page, Shaded, Table, exclusions
from aia_shared.framework import LEVELS, Framework


def bank_page(bank: Bank, framework: Framework) -> Page:
    splits = Counter(example.split for example in bank.examples)
    summary = (
        f"Of {len(bank.examples)} examples, {splits['alignment']} are for alignment "
        f"({sum(cell.exemplars for cell in bank.cells)} of them exemplars), {splits['held_out']} "
        f"are held out and {splits['diagnostic']} are kept for diagnosis."
    )
    notes = list(bank.notes)
    if bank.short_cells:
        notes.append(
            f"{len(bank.short_cells)} of {len(bank.cells)} cells have under {PER_CELL} exemplars."
        )
    if not splits["held_out"]:
        notes.append("Nothing is held out, so a judge cannot be validated on this set.")
    grid: list[list[str | Shaded]] = [
        [
            framework.behaviors[behavior].name,
            *(
                Shaded(str(c.exemplars), 1 - c.exemplars / PER_CELL, f"{c.held_out} held out")
                for c in cells
            ),
        ]
        for behavior, cells in groupby(bank.cells, lambda cell: cell.behavior)
    ]
    short = [
        (
            f"{c.behavior} level {c.level}",
            *map(str, (c.exemplars, c.examples, c.held_out, c.low_agreement, c.too_few_raters)),
        )
        for c in bank.cells
        if c.exemplars < PER_CELL
    ]
    diagnostic = [
        (
            example.id,
            example.reason,
            ", ".join(f"{t.as_intended} of {t.raters} ({of})" for of, t in example.tallies.items()),
        )
        for example in bank.examples
        if example.reason
    ]
    rule = (
        f"An example is eligible when {bank.min_raters} or more raters saw it and 70% of them "
        "chose its label. A fifth of each cell's eligible examples are held out."
    )
    header = ("Behavior", *(f"Level {level}" for level in LEVELS))
    tables = [*exclusions(bank.excluded), Table("Exemplars", header, grid, rule, warm=True)]
    if short:
        header = ("Cell", "Exemplars", "Examples", "Held out", "Low agreement", "Too few raters")
        tables.append(Table("Short cells", header, short))
    if diagnostic:
        header = ("Example", "Why", "Chose its label")
        tables.append(Table("Kept for diagnosis", header, diagnostic, in_terminal=False))
    return Page(f"Exemplar bank of {bank.framework}", summary, bank.simulated, notes, tables)
