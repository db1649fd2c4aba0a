"""Matches filled packets to their key, and screens the raters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from aia_safety._research.key import Entry, Key, find_key, read_key
from aia_safety._research.sheets import Sheet
from aia_shared.errors import InputError
from aia_shared.readers import TableRow
from aia_shared.readers.place import quoted

A = TypeVar("A")


@dataclass(frozen=True)
class Exclusion:
    rater: str
    reason: str


@dataclass
class Returns(Generic[A]):
    """Answers by rater and item, of the raters who are kept."""

    answers: dict[str, dict[str, A]] = field(default_factory=dict)
    duplicates: dict[str, dict[str, A]] = field(default_factory=dict)
    excluded: list[Exclusion] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def by_study(packets: Sequence[Sheet], key: Path | None) -> list[tuple[Key, list[Sheet]]]:
    studies: dict[Path, list[Sheet]] = {}
    for packet in packets:
        studies.setdefault(key or find_key(packet.path), []).append(packet)
    return [(read_key(path), sheets) for path, sheets in studies.items()]


def read_returns(
    key: Key,
    packets: Sequence[Sheet],
    read_answer: Callable[[Sheet, TableRow, Entry], A | None],
    check_answer: Callable[[A], str],
) -> Returns[A]:
    """`check_answer` gives the part of an answer that an attention check asks for."""
    owners = {e.code: (rater, e) for rater, entries in key.packets.items() for e in entries}
    given: dict[str, A | None] = {}
    seen_at: dict[str, str] = {}
    for sheet in packets:
        for row in sheet.rows:
            with sheet.reading(row):
                code = sheet.required(row, "row_code").upper()
                if code not in owners:
                    raise InputError(
                        f"the row code {quoted(code, 'here')} is not in the key. Either it was "
                        "edited, or the packet is from another study: give its key with --key."
                    )
                rater, entry = owners[code]
                if code in seen_at:
                    raise InputError(f"this row of {rater} is also at {seen_at[code]}. Keep one.")
                seen_at[code] = f"{sheet.path}, {row.where}"
                given[code] = read_answer(sheet, row, entry)

    returns: Returns[A] = Returns()
    absent = []
    for rater, entries in key.packets.items():
        answered = {e: answer for e in entries if (answer := given.get(e.code)) is not None}
        checks = [entry for entry in entries if entry.role == "attention"]
        failed = sum(e not in answered or check_answer(answered[e]) != e.expected for e in checks)
        if not any(entry.code in given for entry in entries):
            absent.append(rater)
        elif not answered:
            returns.excluded.append(Exclusion(rater, "the packet is blank"))
        elif failed:
            reason = f"failed or skipped {failed} of {len(checks)} attention checks"
            if len(answered) < len(entries):
                reason += f", and answered {len(answered)} of {len(entries)} rows"
            returns.excluded.append(Exclusion(rater, reason))
        else:
            returns.answers[rater] = {e.item: a for e, a in answered.items() if e.role == "item"}
            returns.duplicates[rater] = {
                e.item: a for e, a in answered.items() if e.role == "duplicate"
            }
    if absent:
        returns.notes.append(
            f"{len(absent)} of the study's {len(key.packets)} packets were not among the files: "
            f"{', '.join(absent)}."
        )
    return returns


def nobody_left(excluded: Sequence[Exclusion], advice: str = "") -> InputError:
    lines = [f"  {exclusion.rater}: {exclusion.reason}" for exclusion in excluded[:20]]
    return InputError("\n".join(["Nobody's answers can be used.", *lines, advice]).strip())
