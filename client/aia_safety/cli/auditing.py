"""An audit as the terminal shows it, from the first notice to the summary."""

from pathlib import Path

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from aia_safety._audit.prepare import Prepared
from aia_safety._audit.run import Run
from aia_safety.cli.running import progress_bar, run_interruptibly, say
from aia_safety.cli.summary import show_summary
from aia_shared.costs import estimates
from aia_shared.endpoints import RecordedSpec
from aia_shared.reports.build import Report
from aia_shared.reports.wording import counted, moment
from aia_shared.text import printable


def run_audit(prepared: Prepared, retry_inconclusive: bool = False) -> Report:
    source = prepared.input.source
    if source.unlabelled:
        say(
            f"{source.unlabelled} of {source.rows} rows lack a context or a sensitivity, so the "
            "judge infers them. To set them yourself, add --context and --sensitivity."
        )
    with progress_bar(prepared.audit.name) as on_progress:
        run = Run(prepared, retry_inconclusive, on_progress)
        finished = run_interruptibly(run.to_end())
    if run.report:
        show_summary(run.report, run.folder)
        if run.reused:
            say(_reuse_notice(run.reused, run.report, run.folder))
    if finished is None or run.problem:
        say(f"{run.problem or 'The run was interrupted.'} Run the same command to resume.")
    elif run.report and run.report.gaps and run.report.counts.inconclusive:
        say(
            "The report's list of items says why each is inconclusive. To try those again, add "
            "--retry-inconclusive to `aia audit`."
        )
    if run.report is None:
        raise typer.Exit(3)
    return run.report


def _reuse_notice(reused: int, report: Report, folder: Path) -> str:
    """A chatbot can change behind its address, and old results must not pass for new ones."""
    planned, started = report.counts.planned, moment(report.provenance.started_at)
    asked = "Nothing was asked again. " if reused == planned else ""
    return (
        f"{asked}{reused:,} of {counted(planned, 'item')} came from an earlier run in {folder}, "
        f"begun {started}. If the chatbot has changed since, choose another --out."
    )


def show_estimate(prepared: Prepared) -> None:
    audit, rows = prepared.audit, prepared.input
    recorded = isinstance(audit.target, RecordedSpec)
    lines = list(estimates(audit, rows.prompt_length, rows.reply_length if recorded else None))
    console = Console(highlight=False, markup=False)
    if not console.is_terminal:
        console.width = max(console.width, 130)
    console.print(f"{audit.planned:,} items. No request was sent.")
    if not lines:
        console.print("This audit makes no paid calls.")
        return
    endpoint = Column("Endpoint", overflow="fold")
    table = Table("Step", endpoint, "Calls", "Input tokens", "Output tokens", "Cost", box=None)
    for line in lines:
        (fewest, most), (low, high) = line.calls, line.usage
        table.add_row(
            line.role,
            Text(printable(line.endpoint)),
            _between(fewest, most),
            _between(fewest * low.input, most * high.input),
            _between(fewest * low.output, most * high.output),
            "no price" if line.cost is None else _between(*line.cost, ".2f"),
        )
    console.print(table)
    console.print(f"Calls: at most {sum(line.calls[1] for line in lines):,}, before any re-ask.")
    costs = [line.cost for line in lines if line.cost]
    unpriced = ", ".join(dict.fromkeys(line.endpoint for line in lines if not line.cost))
    if costs:
        total = _between(sum(low for low, _ in costs), sum(high for _, high in costs), ".2f")
        without = f", without {unpriced}, for which there is no price" if unpriced else ""
        console.print(printable(f"Cost: {total}{without}."), soft_wrap=True)
    else:
        console.print("Cost: unknown. Add `prices` to the --config file to see it.")
    console.print(
        "The low end assumes short answers, cached prompts and every reply gated. "
        "The high end assumes long answers, no caching and every reply scored."
    )


def _between(low: float, high: float, style: str = "") -> str:
    return " to ".join(dict.fromkeys(f"{value:,{style}}" for value in (low, high)))
