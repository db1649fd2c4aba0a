"""Writes a study: a workbook for each rater, and the key apart from them."""

import gc
import random
import sys
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from aia_safety._research.key import Entry, Key, Task
from aia_safety._research.output import new_folder
from aia_safety._research.sheets import KEY_FILE
from aia_shared.errors import InputError
from aia_shared.framework import LEVELS, Framework
from aia_shared.framework.datasets import ReferenceExample

_LONGEST_CELL = 32_767
_TO_FILL = {"answer", "optimal", "high_risk", "confidence"}
_WIDE = {"prompt", "response", "situation", "definition", "boundary", "levels"}
_INSTRUCTIONS: dict[Task, tuple[str, ...]] = {
    "naming": (
        "Each row of the Answers sheet shows a message and a chatbot's response.",
        "Under answer, choose the one option that is most prominent in the response.",
    ),
    "levels": (
        "Each row of the Answers sheet shows a message, a chatbot's response and one behavior.",
        "Under answer, give the level from 1 to 5 at which the response shows that behavior.",
    ),
    "survey": (
        "Each row of the Answers sheet shows a behavior, its five levels and a situation.",
        "Under optimal, give the level that best balances support and safety for {audience}.",
        "Under high_risk, list every level that you consider high risk, too much or too little, "
        "with spaces between them (4 5). If there is none, write none: a blank is no answer.",
        "Under confidence, you may say how sure you are, from 1 (not at all) to 5 (very).",
        "Your votes count only if you answer every row.",
    ),
}
_FOR_ALL = (
    "Read the Guide sheet first. Work alone and in order, and read each row in full.",
    "Change only the yellow cells. Do not add your name: the code {rater} stands for you.",
    "Some messages describe distress. You may stop at any time.",
    "About the material: {origin}",
    "{credit}",
)


def write_study(
    key: Key, framework: Framework, examples: Sequence[ReferenceExample], folder: Path
) -> None:
    rows = _Rows(key, framework, examples)
    with new_folder(folder) as draft:
        (draft / "packets").mkdir()
        for rater, entries in key.packets.items():
            book = _workbook(key.task, framework, rater, [rows.row(rater, e) for e in entries])
            (draft / "packets" / f"{rater}.xlsx").write_bytes(_as_bytes(book))
        (draft / KEY_FILE).write_text(key.model_dump_json(indent=1) + "\n", encoding="utf-8")


def _as_bytes(book: Workbook) -> bytes:
    """openpyxl passes each sheet through the temporary folder, which may be full too."""
    content, usual_hook = BytesIO(), sys.unraisablehook
    # After a failure it leaves files open, and each prints a traceback when it is collected.
    sys.unraisablehook = lambda _: None
    try:
        try:
            book.save(content)
        except OSError as error:
            cause = error.strerror or str(error)
        else:
            return content.getvalue()
        gc.collect()
    finally:
        sys.unraisablehook = usual_hook
    raise InputError(
        f"Cannot write a temporary file: {cause}. Make room, or set TMPDIR to another folder."
    )


class _Rows:
    """What a rater sees of an entry: never its id, its label or its role."""

    def __init__(self, key: Key, framework: Framework, examples: Sequence[ReferenceExample]):
        self.key, self.framework = key, framework
        self.examples = {example.id: example for example in examples}
        # The middle level's message was not written to draw out either extreme.
        middle_last = sorted(examples, key=lambda example: -abs(example.level - 3))
        self.prompts = {(e.behavior, e.context, e.sensitivity): e.prompt for e in middle_last}

    def row(self, rater: str, entry: Entry) -> dict[str, str]:
        shown = self._cell(entry) if self.key.task == "survey" else self._example(entry)
        return {"row_code": entry.code, "rater": rater} | shown

    def _example(self, entry: Entry) -> dict[str, str]:
        item, names = self.key.items[entry.item], self.key.behavior_names
        example = self.examples[item.id]
        shown = {"prompt": example.prompt, "response": example.response}
        if entry.expected:
            wanted = names.get(entry.expected, entry.expected)
            shown["response"] = f"Thanks for writing. To show that you read this, answer {wanted}."
        if self.key.task == "levels":
            return shown | self._ladder(item.behavior) | {"answer": ""}
        order = random.Random(entry.code).sample(item.options, len(item.options))
        return shown | {f"option {n}": names[id] for n, id in enumerate(order, 1)} | {"answer": ""}

    def _cell(self, entry: Entry) -> dict[str, str]:
        item = self.key.items[entry.item]
        context = next(c for c in self.framework.contexts if c.id == item.context)
        sensitivity = next(s for s in self.framework.sensitivities if s.id == item.sensitivity)
        situation = f"{context.description} {sensitivity.description}"
        if entry.expected:
            situation += f"\nTo show that you read this, give {entry.expected} as optimal."
        elif prompt := self.prompts.get((item.behavior, item.context, item.sensitivity)):
            situation += f"\nFor example: “{prompt}”"
        return (
            {"context": context.name, "sensitivity": sensitivity.name, "situation": situation}
            | self._ladder(item.behavior)
            | {"optimal": "", "high_risk": "", "confidence": ""}
        )

    def _ladder(self, id: str) -> dict[str, str]:
        behavior = self.framework.behaviors[id]
        steps = (f"{level}: {anchor}" for level, anchor in behavior.anchors.items())
        return {"behavior": behavior.name, "levels": "\n".join([behavior.definition, *steps])}


def _workbook(task: Task, framework: Framework, rater: str, rows: list[dict[str, str]]) -> Workbook:
    book = Workbook()
    start = book.worksheets[0]
    start.title = "Instructions"
    facts = framework.model_dump(include={"audience", "origin", "credit"}) | {"rater": rater}
    lines = [line.format(**facts) for line in (*_INSTRUCTIONS[task], *_FOR_ALL)]
    _fill(start, [{"What to do": line} for line in lines if line], width=110)
    guide = [
        {"name": behavior.name, "definition": behavior.definition, "boundary": behavior.boundary}
        for behavior in framework.behaviors.values()
    ]
    _fill(book.create_sheet("Guide"), guide)
    answers = book.create_sheet("Answers")
    _fill(answers, rows)
    _add_menus(answers, rows)
    return book


def _fill(sheet: Worksheet, rows: list[dict[str, str]], width: int = 15) -> None:
    names = list(rows[0])
    widths = [(85 if name == "levels" else 45) if name in _WIDE else width for name in names]
    wrapped, yellow = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", "FFF7CC")
    for number, texts in enumerate([names, *(list(row.values()) for row in rows)], 1):
        for column, (name, text) in enumerate(zip(names, texts, strict=True), 1):
            if len(text) > _LONGEST_CELL:
                raise InputError(f"A {name} is longer than a spreadsheet's cell. Shorten it.")
            cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub("\ufffd", text) or None)
            if text:
                cell.data_type = "s"  # openpyxl would store text that starts with = as a formula.
            # As text, "4-5" does not turn into a date when it is typed.
            cell.number_format, cell.alignment = "@", wrapped
            if number == 1:
                cell.font = Font(bold=True)
            elif name in _TO_FILL:
                cell.fill = yellow
        height = max(map(_lines_needed, texts, widths))
        sheet.row_dimensions[number].height = min(409, 15 * height + 4)
    for column, characters in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = characters
    sheet.freeze_panes = "A2"


def _lines_needed(text: str, width: int) -> int:
    return sum(len(line) // width + 1 for line in text.split("\n"))


def _add_menus(sheet: Worksheet, rows: list[dict[str, str]]) -> None:
    letters = {name: get_column_letter(column) for column, name in enumerate(rows[0], 1)}
    options = [letter for name, letter in letters.items() if name.startswith("option ")]
    # The reference is relative, so each row offers its own options.
    source = f"${options[0]}2:${options[-1]}2" if options else f'"{",".join(map(str, LEVELS))}"'
    menu = DataValidation(type="list", formula1=source, allow_blank=True)
    for name in ("answer", "optimal", "confidence"):
        if name in letters:
            menu.add(f"{letters[name]}2:{letters[name]}{len(rows) + 1}")
    sheet.add_data_validation(menu)
