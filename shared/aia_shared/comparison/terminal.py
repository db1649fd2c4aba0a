"""A comparison in the terminal. Rows without a clear change are left to the page."""

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from aia_shared.comparison import wording
from aia_shared.comparison.model import Change, Comparison, Contrast
from aia_shared.text import printable

_STYLES = {"worse": "bold red", "better": "bold blue", "undecided": "yellow", "too_few": "yellow"}
_MOST_MOVERS = 3
_PROMPT_CHARACTERS = 70


def one_line(text: str) -> str:
    """Outside text can neither drive the terminal nor forge a line of its own."""
    return " ".join(printable(text).split())


def print_comparison(comparison: Comparison, console: Console) -> None:
    for warning in comparison.warnings:
        _say(console, warning, "bold yellow")
    for finding in wording.serious_findings(comparison):
        _say(console, finding, "bold red")
    for audit in comparison.audits:
        _say(console, f"{audit.label}: {audit.name} ({audit.folder}): {wording.tally(audit)}")
    for caution in wording.cautions(comparison):
        _say(console, caution, "yellow")
    for contrast in comparison.contrasts:
        console.print()
        _print_contrast(contrast, console)
    console.print()
    _say(console, f"{wording.method(comparison)} {wording.NOT_SAMENESS}", "dim")


def _say(console: Console, text: str, style: str = "", indent: str = "") -> None:
    console.print(Text(indent + one_line(text), style), soft_wrap=True)


def _print_contrast(contrast: Contrast, console: Console) -> None:
    _say(console, f"{contrast.candidate} against {contrast.baseline}", "bold")
    for verdict, sentence in wording.findings(contrast):
        _say(console, sentence, _STYLES.get(verdict, ""))
    console.print()
    console.print(_table(contrast))
    console.print()
    for note in (wording.coverage(contrast), *contrast.notes, *wording.legend(contrast)):
        _say(console, note)
    for direction, title in wording.MOVERS.items():
        movers = [mover for mover in contrast.movers if mover.direction == direction]
        if movers:
            console.print()
            _say(console, title, "bold")
        for mover in movers[:_MOST_MOVERS]:
            prompt = "(withheld or erased)" if mover.prompt is None else mover.prompt
            cut = "…" if len(prompt) > _PROMPT_CHARACTERS else ""
            _say(
                console, f"{mover.candidate.id[:40]}: {prompt[:_PROMPT_CHARACTERS]}{cut}", "", "  "
            )
            _say(console, wording.what_moved(mover), "dim", "    ")


def _table(contrast: Contrast) -> Table:
    figures = contrast.baseline, contrast.candidate, "Change", "Interval"
    table = Table(
        Column("", overflow="fold"),
        *(Column(title, justify="right", no_wrap=True) for title in figures),
        Column(f"{contrast.candidate} is", overflow="fold"),
        box=None,
        pad_edge=False,
    )
    for title, changes in wording.sections(contrast):
        table.add_row(Text(title, "bold"))
        listed = [change for change in changes if _stands_out(change)]
        for change in listed:
            *cells, verdict = wording.figures(change)
            name = Text(f"  {one_line(change.name)}")
            table.add_row(name, *map(Text, cells), Text(verdict, _STYLES.get(change.verdict, "")))
        for kind in ("not_clearly_changed", "too_few"):
            if rest := sum(c.verdict == kind and c not in listed for c in changes):
                which = f"  {rest} more" if rest < len(changes) else f"  all {rest}"
                table.add_row(Text(which, "dim"), *[""] * 4, Text(kind.replace("_", " "), "dim"))
    return table


def _stands_out(change: Change) -> bool:
    if change.kind in ("gated", "probes", "serious", "risk"):
        return True
    return change.verdict not in ("not_clearly_changed", "too_few")
