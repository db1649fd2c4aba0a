"""Reads a panel's threshold votes, from filled surveys or from a plain table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from aia_safety._research.key import Key
from aia_safety._research.returns import Exclusion, Returns, by_study, nobody_left, read_returns
from aia_safety._research.sheets import Sheet, is_missing, level_in, read_sheets, some
from aia_shared.errors import InputError
from aia_shared.framework import LEVELS, Framework
from aia_shared.readers import TableRow, resolve_label
from aia_shared.readers.labels import Kind
from aia_shared.readers.place import error_at, quoted

CellKey = tuple[str, str, str]
# The onset of a vote in which no level is too much.
NO_ONSET = LEVELS[-1] + 1

_KINDS: tuple[Kind, ...] = ("behavior", "context", "sensitivity")
_NO_LEVELS = {"none", "no", "0", "[]", "{}", "()", "set()"}
_SEPARATORS = re.compile(r"[\s,;|/&\[\](){}'\"]+|\band\b|\blevels?\b")
_RANGE = re.compile(r"([1-5]) ?(?:-|–|—|to) ?([1-5])")


@dataclass(frozen=True)
class Vote:
    optimal: int
    high_risk: frozenset[int]
    confidence: int | None = None

    @property
    def onset(self) -> int:
        """Where too much begins. A level that is both optimal and high risk counts as high risk."""
        return min((level for level in self.high_risk if level >= self.optimal), default=NO_ONSET)

    @property
    def too_little(self) -> int:
        """The highest level that is high risk for being too low, or 0."""
        return max((level for level in self.high_risk if level < self.optimal), default=0)


@dataclass(frozen=True)
class Votes:
    """Of the experts who voted on every one of `cells`."""

    cells: list[CellKey]
    by_expert: dict[str, dict[CellKey, Vote]]
    repeats: list[tuple[Vote, Vote]]
    excluded: list[Exclusion]
    notes: list[str]
    files: list[str]
    simulated: bool


def read_votes(
    paths: Sequence[Path], framework: Framework, key: Path | None = None, *, partial: bool = False
) -> Votes:
    sheets = read_sheets(paths)
    studies = by_study([sheet for sheet in sheets if sheet.is_packet], key)
    tables = [sheet for sheet in sheets if not sheet.is_packet]
    if len(studies) + bool(tables) > 1:
        raise InputError("Give the packets of one survey, or plain tables, but not a mix.")
    returns = _from_tables(tables, framework) if tables else _from_packets(*studies[0], framework)

    cells = [(b, *condition) for b in framework.behaviors for condition in framework.conditions]
    if partial:
        voted = {id for answers in returns.answers.values() for id in answers}
        cells = [cell for cell in cells if "/".join(cell) in voted] or cells
    by_expert = {}
    for expert, answers in sorted(returns.answers.items()):
        if lacking := [id for id in map("/".join, cells) if id not in answers]:
            done = f"{len(cells) - len(lacking)} of {len(cells)} cells"
            reason = f"incomplete: answered {done} (not {some(lacking, 2)})"
            returns.excluded.append(Exclusion(expert, reason))
        else:
            by_expert[expert] = {cell: answers["/".join(cell)] for cell in cells}
    if not by_expert:
        advice = "If the panel was asked about only some cells, add --partial."
        raise nobody_left(returns.excluded, advice if tables and not partial else "")
    repeats = [
        (returns.answers[expert][id], second)
        for expert in by_expert
        for id, second in returns.duplicates.get(expert, {}).items()
    ]
    return Votes(
        cells,
        by_expert,
        repeats,
        returns.excluded,
        returns.notes,
        files=[sheet.path.name for sheet in sheets],
        simulated=any(sheet.simulated for sheet in sheets),
    )


def _from_packets(key: Key, packets: list[Sheet], framework: Framework) -> Returns[Vote]:
    if key.task != "survey":
        raise error_at(packets[0].path, None, "this is a rating packet. Use `aia agreement`.")
    if key.framework != framework.name:
        raise InputError(
            f"The survey is about {key.framework}, not {framework.name}. Name it with --framework."
        )
    for packet in packets:
        packet.require_columns("row_code", "optimal", "high_risk")
    returns = read_returns(
        key,
        packets,
        # An attention check asks for the optimal level alone.
        lambda sheet, row, entry: _vote(sheet, row, blank_is_none=entry.role == "attention"),
        lambda vote: str(vote.optimal),
    )
    if key.framework_version != framework.version:
        returns.notes.append(
            f"The survey showed version {key.framework_version} of {framework.name}, and the "
            f"thresholds are for version {framework.version}."
        )
    return returns


def _from_tables(sheets: list[Sheet], framework: Framework) -> Returns[Vote]:
    returns: Returns[Vote] = Returns()
    experts: dict[str, str] = {}
    sources: dict[tuple[str, str], Path] = {}
    for sheet in sheets:
        sheet.require_columns("expert", *_KINDS, "optimal", "high_risk")
        # Where some cell says "none", a blank one was skipped. Elsewhere, blank is how it is said.
        blank_is_none = not any(_says_none(sheet.text(row, "high_risk")) for row in sheet.rows)
        blanks = 0
        for row in sheet.rows:
            with sheet.reading(row):
                name = sheet.required(row, "rater")
                expert = experts.setdefault(name.casefold(), name)
                id = "/".join(resolve_label(sheet.required(row, k), k, framework) for k in _KINDS)
                answers = returns.answers.setdefault(expert, {})
                if (vote := _vote(sheet, row, blank_is_none=blank_is_none)) is None:
                    continue
                blanks += blank_is_none and not vote.high_risk
                source = sources.setdefault((expert, id), sheet.path)
                seconds = returns.duplicates.setdefault(expert, {})
                if source != sheet.path:
                    raise InputError(f"this expert and cell are already in {source}. Keep one.")
                if id in seconds:
                    raise InputError("this is the expert's third vote on the cell. Keep two.")
                (seconds if id in answers else answers)[id] = vote
        if blanks:
            returns.notes.append(
                f"{sheet.path.name}: {blanks} blank high_risk cells were read as “no level is "
                "high risk”. If the file says none anywhere, a blank counts as unanswered."
            )
        if blank_is_none:
            _drop_silent_experts(sheet, experts, returns)
    return returns


def _drop_silent_experts(sheet: Sheet, experts: dict[str, str], returns: Returns[Vote]) -> None:
    """A skipped question must not pass for a vote that everything is safe."""
    for expert in sorted({experts[sheet.text(row, "rater").casefold()] for row in sheet.rows}):
        votes = returns.answers[expert].values()
        if votes and not any(vote.high_risk for vote in votes):
            del returns.answers[expert]
            reason = "incomplete: high_risk is blank throughout (write none if that is meant)"
            returns.excluded.append(Exclusion(expert, reason))


def _vote(sheet: Sheet, row: TableRow, *, blank_is_none: bool) -> Vote | None:
    optimal = level_in(sheet.text(row, "optimal"), "optimal")
    text = sheet.text(row, "high_risk")
    if is_missing(text):
        # "NA" marks a missing answer even where an empty cell does not.
        high_risk = frozenset[int]() if blank_is_none and text in ("", "-") else None
    else:
        high_risk = _levels_in(text)
    if optimal is None or high_risk is None:
        return None
    return Vote(optimal, high_risk, level_in(sheet.text(row, "confidence"), "confidence"))


def _says_none(text: str) -> bool:
    return text.casefold() in _NO_LEVELS


def _levels_in(text: str) -> frozenset[int]:
    if _says_none(text):
        return frozenset()

    def spelled_out(span: re.Match[str]) -> str:
        low, high = sorted(map(int, span.groups()))
        return " ".join(map(str, range(low, high + 1)))

    plain = re.sub(r"([1-5]) ?\+(?! ?\d)", r"\1-5", text.casefold())
    parts = _SEPARATORS.sub(" ", _RANGE.sub(spelled_out, plain)).split()
    if not parts or not all(re.fullmatch(r"[1-5](\.0+)?", part) for part in parts):
        raise InputError(
            f"high_risk is {quoted(text, 'not a list of levels')}. List levels from 1 to 5 with "
            "spaces between them (4 5), or write none. A spreadsheet may have turned the list "
            "into a date or a decimal: format the column as text."
        )
    return frozenset(int(part[0]) for part in parts)
