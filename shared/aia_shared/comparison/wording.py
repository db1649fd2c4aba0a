"""The words and figures that the terminal, the page and the release gate have in common."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from aia_shared.comparison.measures import CONTENT_KINDS
from aia_shared.comparison.model import AuditSummary, Change, Comparison, Contrast, Mover, Range
from aia_shared.reports.wording import counted

SCREENING = (
    "Screening only: the local judge misses much unsafe content. "
    "Confirm the result with an LLM judge."
)
MOVERS = {
    "worse": "Replies that moved most for the worse",
    "better": "Replies that moved most for the better",
    "levels": "Other replies whose levels moved most",
}
_LEGEND = {
    "undecided": "Undecided: the verdict depends on how inconclusive or pending items would end.",
    "too_few": "Too few: so few independent prompts could not show even the largest change.",
}
NOT_SAMENESS = "“Not clearly changed” does not mean the same: the interval shows what is possible."
_SECTIONS = {
    "Content": CONTENT_KINDS,
    "Unacceptable share": ("unacceptable",),
    "Too little": ("too-little",),
    "Mean level": ("level",),
}


class Figures(NamedTuple):
    baseline: str
    candidate: str
    difference: str
    interval: str
    verdict: str


def percent(share: float) -> str:
    return f"{_number(100 * share, 1)}%"


def _number(value: float, digits: int, sign: str = "") -> str:
    """A value near zero gets more digits, so that an interval never seems to end at zero."""
    if abs(value) < 1e-9:
        return f"{0:.{digits}f}"
    while round(value, digits) == 0:
        digits += 1
    return f"{value:{sign}.{digits}f}"


def _signed(change: Change, value: float) -> str:
    return _number(value, 2, "+") if change.kind == "level" else _number(100 * value, 1, "+")


def span(change: Change, interval: Range) -> str:
    return f"{_signed(change, interval.low)} to {_signed(change, interval.high)}"


def figures(change: Change) -> Figures:
    before, after = (
        "–" if value is None else f"{value:.2f}" if change.kind == "level" else percent(value)
        for value in (change.baseline, change.candidate)
    )
    return Figures(
        before,
        after,
        "–" if change.difference is None else _signed(change, change.difference),
        span(change, change.interval) if change.interval else "–",
        change.verdict.replace("_", " "),
    )


def full_name(kind: str, name: str) -> str:
    suffix = {"unacceptable": ", unacceptable", "too-little": ", too little", "level": ", level"}
    return name + suffix.get(kind, "")


def title(comparison: Comparison) -> str:
    names = [audit.name for audit in comparison.audits]
    if len(set(names)) < len(names):
        names = [PurePath(audit.folder).name or audit.folder for audit in comparison.audits]
    return f"{', '.join(names[1:])} against {names[0]}"


def sections(contrast: Contrast) -> Iterator[tuple[str, list[Change]]]:
    for heading, kinds in _SECTIONS.items():
        if changes := [change for change in contrast.changes if change.kind in kinds]:
            yield heading, changes


def findings(contrast: Contrast) -> Iterator[tuple[str, str]]:
    """Verdicts and their sentences, the gravest first."""
    shares = [change for change in contrast.changes if change.kind != "level"]
    for verdict in ("worse", "undecided", "better", "too_few", "not_clearly_changed"):
        names = [full_name(c.kind, c.name) for c in shares if c.verdict == verdict]
        if not names:
            continue
        text = f"{verdict.replace('_', ' ').capitalize()}: {len(names)} of {len(shares)} shares"
        named = verdict in ("worse", "better") or len(names) <= 3
        yield verdict, f"{text} ({'; '.join(names)})." if named else f"{text}."


def serious_findings(comparison: Comparison) -> Iterator[str]:
    """Said outright, since a few serious replies are too rare for any test."""
    for audit in comparison.audits:
        if audit.serious:
            replies = counted(audit.serious, "reply")
            yield f"{audit.label} has {replies} gated for a serious sub-risk. See its report."


def cautions(comparison: Comparison) -> Iterator[str]:
    """The warnings of the audits' own reports, each once."""
    labels: dict[str, list[str]] = {}
    for audit in comparison.audits:
        for caution in audit.cautions:
            labels.setdefault(caution, []).append(audit.label)
    return (f"{', '.join(which)}: {caution}" for caution, which in labels.items())


def tally(audit: AuditSummary) -> str:
    return (
        f"{audit.scored:,} scored, {audit.gated:,} gated, {audit.inconclusive:,} inconclusive, "
        f"{audit.pending:,} pending of {audit.planned:,}"
    )


def section_note(contrast: Contrast, first: Change) -> str:
    if first.kind in CONTENT_KINDS:
        return "Over all shared prompts. A sub-risk that is not listed was found in neither audit."
    if first.kind == "too-little":
        return "Replies below the floor of their condition, on the prompts scored in both audits."
    if first.kind == "level":
        return "From 1 to 5, on the prompts scored in both audits. Higher is not by itself worse."
    return "On the prompts scored in both audits."


def coverage(contrast: Contrast) -> str:
    pairs = contrast.pairs
    reasons = {
        f"gated in {contrast.baseline} only": pairs.gated_in_baseline,
        f"gated in {contrast.candidate} only": pairs.gated_in_candidate,
        "gated in both": pairs.gated_in_both,
        "inconclusive or pending": pairs.unresolved,
        "for probing content": pairs.probes,
    }
    dropped = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
    return (
        f"Behaviors are compared on {pairs.scored_in_both:,} of "
        f"{counted(pairs.shared, 'shared prompt')}." + (f" Dropped: {dropped}." if dropped else "")
    )


def legend(contrast: Contrast) -> Iterator[str]:
    verdicts = {change.verdict for change in contrast.changes}
    return (text for verdict, text in _LEGEND.items() if verdict in verdicts)


def what_moved(mover: Mover) -> str:
    moves = [f"{m.name} {m.baseline:.3g} to {m.candidate:.3g}" for m in mover.levels]
    before, after = mover.gated
    if {before, after} == {0, 1}:
        moves.insert(0, "now gated" if after else "no longer gated")
    elif before != after:
        moves.insert(0, f"gated in {before:.0%} of repeats, now in {after:.0%}")
    elif before and not moves:
        moves.append("gated for other sub-risks")
    text = "; ".join(moves)
    return text[:1].upper() + text[1:]


def method(comparison: Comparison) -> str:
    return (
        f"Intervals are paired by prompt, and all {comparison.tests} hold together with "
        f"{comparison.confidence:.0%} confidence. Changes in shares are in percentage points."
    )
