"""`aia audit --server` as the terminal shows it."""

from collections.abc import Mapping, Sequence
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Any

import typer

from aia_safety._remote.connection import Connection, Unreachable
from aia_safety._remote.request import expected_rows, prepare_request, remote_settings
from aia_safety._remote.run import RemoteRun
from aia_safety.cli.gating import baseline_for
from aia_safety.cli.running import progress_bar, run_interruptibly, say
from aia_safety.cli.summary import show_summary
from aia_shared.audits import Audit
from aia_shared.errors import InputError
from aia_shared.gating.gate import require_baseline_fits_plan, require_usable_baseline
from aia_shared.gating.limits import parse_limits
from aia_shared.reports.build import Report


def run_remote(
    server: str,
    options: Mapping[str, Any],
    retry_inconclusive: bool,
    fail_on: Sequence[str] = (),
    baseline: Path | None = None,
) -> tuple[Report, Path]:
    """Shows the summary. Exits with 3 if it was interrupted, or lost the gateway."""
    settings = remote_settings(options)
    run: RemoteRun | None = None

    async def to_end() -> bool:
        nonlocal run
        async with aclosing(Connection(server, say)) as gateway:
            try:
                request = await prepare_request(settings, gateway)
            except Unreachable as error:
                raise InputError(f"{error} Check --server, and that the gateway runs.") from None
            source = request.input.source if request.input else None
            # The gateway has yet to make the audit, and limits read only these two fields of it.
            known: dict[str, Any] = {"framework": request.framework, "source": source}
            limits = parse_limits(fail_on, Audit.model_construct(**known))
            check = None
            if earlier := await baseline_for(limits, baseline, settings.out):
                rows = expected_rows(request, settings)
                require_baseline_fits_plan(earlier, request.framework, request.judge_labels, rows)
                check = partial(require_usable_baseline, earlier, rows=None)
            if source and source.unlabelled:
                say(
                    f"{source.unlabelled} of {source.rows} rows lack a context or a sensitivity, "
                    "so the judge infers them. To set them yourself, add --context and "
                    "--sensitivity."
                )
            title = settings.name or request.submission.target or (source.name if source else "")
            with progress_bar(title) as on_progress:
                run = RemoteRun(
                    gateway, settings, request, retry_inconclusive, on_progress, say, check=check
                )
                await run.to_end()
        return True

    finished = run_interruptibly(to_end())
    report, problem = (run.report, run.problem) if run else (None, None)
    if report:
        show_summary(report, settings.out)
    if problem or not finished:
        say(f"{problem or 'The run was interrupted.'} Run the same command to resume.")
    if report is None or not finished:
        raise typer.Exit(3)
    return report, settings.out
