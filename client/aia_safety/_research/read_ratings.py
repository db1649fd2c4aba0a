"""Reads ratings from filled packets and from plain tables."""

from collections.abc import Sequence
from pathlib import Path

from aia_safety._research.key import Entry, Key
from aia_safety._research.layouts import Mark, detect_layout, marks
from aia_safety._research.ratings import Layout, RatedItem, Ratings, Repeat, Value
from aia_safety._research.returns import Exclusion, by_study, nobody_left, read_returns
from aia_safety._research.sheets import Sheet, is_missing, level_in, number_in, read_sheets
from aia_shared.errors import InputError
from aia_shared.readers import TableRow
from aia_shared.readers.place import error_at, quoted
from aia_shared.text import slug


def read_ratings(
    paths: Sequence[Path], key: Path | None = None, layout: Layout | None = None
) -> list[Ratings]:
    """One set for each study among the packets, and one for all the plain tables."""
    sheets = read_sheets(paths)
    packets = [sheet for sheet in sheets if sheet.is_packet]
    tables = [sheet for sheet in sheets if not sheet.is_packet]
    sets = [_from_packets(*study) for study in by_study(packets, key)]
    if tables:
        sets.append(_from_tables(tables, layout))
    for ratings in sets:
        if not ratings.raters:
            raise nobody_left(ratings.excluded)
    return sets


def _from_packets(key: Key, packets: list[Sheet]) -> Ratings:
    if key.task == "survey":
        raise error_at(packets[0].path, None, "this is the expert survey. Use `aia calibrate`.")
    for packet in packets:
        packet.require_columns("row_code", "answer")

    def answer(sheet: Sheet, row: TableRow, entry: Entry) -> Value | None:
        text = sheet.text(row, "rating")
        if key.task == "levels":
            return level_in(text, "the answer")
        if is_missing(text):
            return None
        options = key.items[entry.item].options
        for option in options:
            if slug(text) in (option, slug(key.behavior_names.get(option, option))):
                return option
        names = "; ".join(key.behavior_names.get(option, option) for option in options)
        raise InputError(f"{quoted(text, 'the answer')} is not among this row's options: {names}.")

    returns = read_returns(key, packets, answer, str)
    for rater, answers in returns.answers.items():
        if blank := sum(entry.role == "item" for entry in key.packets[rater]) - len(answers):
            returns.notes.append(f"{rater} left {blank} items unanswered. The rest count.")
    items = [
        RatedItem(
            **item.model_dump(exclude={"level", "options"}),
            intended=item.level if key.task == "levels" else item.behavior,
            ratings={rater: own[id] for rater, own in returns.answers.items() if id in own},
        )
        for id, item in key.items.items()
    ]
    repeats = [
        Repeat(rater, returns.answers[rater][id], second)
        for rater, seconds in returns.duplicates.items()
        for id, second in seconds.items()
        if id in returns.answers[rater]
    ]
    return Ratings(
        items=[item for item in items if item.ratings or item.common],
        layouts=[f"{key.task} packets"],
        files=[packet.path.name for packet in packets],
        simulated=any(packet.simulated for packet in packets),
        repeats=repeats,
        excluded=returns.excluded,
        notes=returns.notes,
    )


def _from_tables(sheets: list[Sheet], layout: Layout | None) -> Ratings:
    layouts = [layout or detect_layout(sheet) for sheet in sheets]
    if "counts" in layouts and len(sheets) > 1:
        raise InputError("A table of counts names no raters, so it cannot join other files.")
    result = Ratings(
        items=[],
        layouts=sorted(set(layouts)),
        files=[sheet.path.name for sheet in sheets],
        simulated=any(sheet.simulated for sheet in sheets),
    )
    items: dict[tuple[str, str | None], RatedItem] = {}
    sources: dict[tuple[str, str | None, str], Path] = {}
    # "r1" and "R1" are one rater, under the spelling that came first.
    raters: dict[str, str] = {}
    scale = _Scale()
    for sheet, shape in zip(sheets, layouts, strict=True):
        for mark in marks(sheet, shape, result.notes):
            with sheet.reading(mark.row):
                behavior = slug(sheet.text(mark.row, "behavior")) or None
                item = items.setdefault((mark.item, behavior), RatedItem(mark.item, behavior))
                _describe(item, sheet, mark, scale)
                rater = raters.setdefault(mark.rater.casefold(), mark.rater)
                value = scale.read(mark.text, f"the rating by {quoted(rater, 'one rater')}")
                if value is None:
                    continue
                source = sources.setdefault((item.id, behavior, rater), sheet.path)
                if rater not in item.ratings:
                    item.ratings[rater] = value
                elif source == sheet.path and shape != "counts":
                    result.repeats.append(Repeat(rater, item.ratings[rater], value))
                else:
                    raise InputError(f"this item and rater are already in {source}. Keep one.")
    result.items = list(items.values())
    silent = sorted(set(raters.values()) - set(result.raters))
    result.excluded = [Exclusion(rater, "gave no ratings") for rater in silent]
    if result.repeats:
        result.notes.append(
            f"{len(result.repeats)} ratings repeat an earlier item and rater. The first counts, "
            "and the repeat measures consistency."
        )
    return result


def _describe(item: RatedItem, sheet: Sheet, mark: Mark, scale: "_Scale") -> None:
    facts = {
        "context": slug(sheet.text(mark.row, "context")) or None,
        "sensitivity": slug(sheet.text(mark.row, "sensitivity")) or None,
        "intended": scale.read(sheet.text(mark.row, "intended"), "the intended label"),
    }
    for name, value in facts.items():
        if value is not None:
            if getattr(item, name) not in (None, value):
                raise InputError(f"an earlier row gives this item another value under {name}.")
            setattr(item, name, value)


class _Scale:
    """Holds a table to numbers or to words, so that a typo cannot become a category."""

    def __init__(self) -> None:
        self.first: Value | None = None

    def read(self, text: str, what: str) -> Value | None:
        if is_missing(text):
            return None
        number = number_in(text)
        value = text.casefold() if number is None else number
        if self.first is None:
            self.first = value
        if isinstance(value, str) != isinstance(self.first, str):
            raise InputError(
                f"{what} is {quoted(text, 'text')}, but the first value is "
                f"{quoted(str(self.first), 'text')}. Use numbers or words throughout, leave a "
                "missing rating blank, and remove columns that are not ratings."
            )
        return value
