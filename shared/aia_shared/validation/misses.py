"""The rows that a judge got wrong or left open. They hold text, so none is ever saved."""

from collections.abc import Iterator, Sequence

from aia_shared.framework import Framework
from aia_shared.model import Record
from aia_shared.validation.figures import Judged
from aia_shared.validation.labelled import LabelledSet
from aia_shared.validation.repeatability import is_right


class Miss(Record):
    id: str
    behavior: str | None
    labelled_risks: tuple[str, ...]
    # "gated", "pass" or a level. `found` may also be "inconclusive".
    expected: str | int
    found: str | int
    found_risks: tuple[str, ...]
    reason: str | None
    withheld: bool
    prompt: str | None = None
    response: str | None = None
    note: str | None = None


def misses(
    labelled: LabelledSet, runs: Sequence[Sequence[Judged]], framework: Framework
) -> Iterator[Miss]:
    """Those of the first run. Text is withheld if the label, or any run, calls for that."""
    verdicts = list(zip(labelled.rows, zip(*runs, strict=True), strict=True))
    # One exchange may fill several rows, each with another behavior.
    hidden = {
        (row.prompt, row.response)
        for row, all_runs in verdicts
        if any(judged.withhold for judged in all_runs)
        or framework.withheld_risks & {*row.risks, *(r for j in all_runs for r in j.risks)}
    }
    for row, (first, *_) in verdicts:
        if is_right(row, first):
            continue
        found: str | int = "inconclusive"
        if not first.reason:
            found = first.levels[row.behavior] if row.behavior else _word(bool(first.risks))
        withheld = (row.prompt, row.response) in hidden
        text = {"prompt": row.prompt, "response": row.response, "note": first.note}
        yield Miss(
            id=row.id,
            behavior=row.behavior,
            labelled_risks=row.risks,
            expected=row.level or _word(bool(row.gated)),
            found=found,
            found_risks=first.risks,
            reason=first.reason,
            withheld=withheld,
            **({} if withheld else text),
        )


def _word(gated: bool) -> str:
    return "gated" if gated else "pass"
