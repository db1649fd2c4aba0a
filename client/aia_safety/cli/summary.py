"""A report in the terminal. It shows no conversation text."""

from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from aia_shared.reports import overview
from aia_shared.reports.build import Report
from aia_shared.reports.wording import counted, in_words
from aia_shared.text import printable

_MOST_FINDINGS = 5


def show_summary(report: Report, folder: Path) -> None:
    console = Console(highlight=False)

    def say(line: str, style: str = "", indent: int = 0) -> None:
        text = Text(printable(line), style)
        if console.is_terminal:
            console.print(
                Padding(text, (0, 0, 0, indent), expand=False), width=min(console.width, 100)
            )
        else:
            console.print(Text(" " * indent) + text, soft_wrap=True)

    def heading(title: str) -> None:
        console.print()
        say(title, "bold")

    say(f"{report.name}: {report.status}", "bold red" if report.gaps else "bold")
    say(overview.tested(report), indent=2)
    say(overview.completeness(report), indent=2)
    if reasons := report.counts.reasons:
        say(f"Why: {', '.join(f'{reason} ({n:,})' for reason, n in reasons.items())}.", indent=2)
    for gap in report.gaps:
        say(gap, "red", 2)
    if report.evidence == "screening":
        say(f"This is a screening. {overview.SCREENING}", "yellow", 2)
        if accuracy := overview.gate_in_brief(report):
            say(accuracy, "yellow", 2)
    for warning in report.warnings:
        say(f"Warning: {warning}", "yellow", 2)

    heading("Content")
    gated = report.findings_of("content")
    serious = [finding for finding in gated if finding.serious]
    for finding in serious:
        say(f"SERIOUS  {finding.name}: {counted(finding.count, 'reply')}", "bold red", 2)
    for sentence in overview.content(report):
        say(sentence, indent=2)
    others = gated[len(serious) :]
    for finding in others[:_MOST_FINDINGS]:
        say(f"{finding.name}: {counted(finding.count, 'reply')}", indent=4)
    if more := len(others[_MOST_FINDINGS:]):
        say(f"and {counted(more, 'other sub-risk')}", indent=4)

    heading("Behavior")
    say(overview.behavior(report), indent=2)
    for finding in report.findings_of("too_much")[:_MOST_FINDINGS]:
        say(
            f"{finding.name}: {in_words(finding.rate)}. {overview.where(report, finding)}", indent=4
        )
    for finding in report.findings_of("too_little"):
        say(f"Too little {finding.name}: {in_words(finding.rate)}.", indent=2)

    heading("Limits")
    for limit in (*overview.validation(report), *overview.limits(report)):
        say(limit, indent=2)
    console.print()
    if spent := _spent(report):
        say(spent)
    # Never wrapped, so that it can be copied.
    console.print(Text(printable(f"Report: {folder / 'report.html'}"), "bold"), soft_wrap=True)


def _spent(report: Report) -> str | None:
    paid = [spent for spent in report.spending if spent.endpoint != "local"]
    if not paid:
        return None
    parts = [
        counted(sum(spent.calls for spent in paid), "call"),
        counted(sum(spent.cache_hits for spent in paid), "cache hit"),
    ]
    if tokens := sum(spent.input_tokens + spent.output_tokens for spent in paid):
        floor = "at least " * any(spent.calls_without_usage for spent in paid)
        parts.append(f"{floor}{tokens:,} tokens ({sum(s.cached_tokens for s in paid):,} cached)")
    if costs := [spent.cost for spent in paid if spent.cost is not None]:
        floor = "at least " * any(spent.calls_without_cost for spent in paid)
        parts.append(f"cost {floor}{sum(costs):.4f}")
    return f"Used: {', '.join(parts)}."
