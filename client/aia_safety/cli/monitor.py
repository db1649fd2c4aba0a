"""`aia monitor`: watch production traffic, send it logs, report on it, and erase a user."""

from collections.abc import Coroutine
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from aia_safety.cli import options

DEFAULT_FOLDER = Path("aia-monitor")

Out = Annotated[
    Path | None, Option(metavar="DIR", help=f"The monitor's folder (default: {DEFAULT_FOLDER}).")
]
Server = Annotated[
    str | None, Option(metavar="URL", help="A gateway, in place of a folder. Token: AIA_TOKEN.")
]
Name = Annotated[
    str | None, Option("--name", metavar="NAME", help="The monitor, where there are several.")
]
Context = Annotated[str | None, Option(metavar="C", help="For exchanges without one.")]
Sensitivity = Annotated[str | None, Option(metavar="S", help="For exchanges without one.")]
Time = Annotated[
    str | None, Option(metavar="TIME", help="Such as 2025-01-31, 2025-01-31T09:00Z, 12h or 7d.")
]


def serve(
    invoked: typer.Context,
    out: Out = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="The monitor's name (default: default).")
    ] = None,
    judge: options.Judge = None,
    judge_url: options.JudgeUrl = None,
    framework: options.Framework = None,
    context: Context = None,
    sensitivity: Sensitivity = None,
    rate: Annotated[
        float | None, Option(metavar="SHARE", help="The share that is judged (default: 1).")
    ] = None,
    hourly_cap: Annotated[
        int | None, Option(metavar="N", help="The most that are judged an hour (default: 1000).")
    ] = None,
    triage: Annotated[
        bool, Option("--triage", help="Also judge all that the local screen flags.")
    ] = False,
    concurrency: options.Concurrency = None,
    model_dir: options.ModelDir = None,
    config: Annotated[
        Path | None,
        Option(metavar="FILE", help="A gateway config file with `monitors`, in place of flags."),
    ] = None,
    host: Annotated[
        str | None, Option(metavar="ADDRESS", help="Default: 127.0.0.1. Any other needs tokens.")
    ] = None,
    port: Annotated[int | None, Option(metavar="N", help="Default: 8080.")] = None,
) -> None:
    """Watch a chatbot's production traffic.

    With no subcommand, runs a monitor in this process: it takes traffic over HTTP, and serves
    reports and /metrics until Ctrl-C. Example: aia monitor --name tutor --rate 0.1
    """
    from aia_shared.errors import InputError

    flags = {k: v for k, v in invoked.params.items() if v not in (None, False, (), [])}
    if invoked.invoked_subcommand:
        if flags:
            raise InputError(f"Put the options after `{invoked.invoked_subcommand}`.")
        return
    from aia_safety.cli.monitor_folder import MonitorFlags, serve_folder
    from aia_safety.cli.running import run_interruptibly

    wanted = MonitorFlags(
        name,
        judge,
        judge_url,
        framework,
        context,
        sensitivity,
        rate,
        hourly_cap,
        triage,
        concurrency,
    )
    run_interruptibly(serve_folder(out or DEFAULT_FOLDER, wanted, config, model_dir, host, port))


def send(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Logs, or tables of replies.")],
    out: Out = None,
    server: Server = None,
    name: Name = None,
    context: Context = None,
    sensitivity: Sensitivity = None,
    model: Annotated[
        str | None, Option(metavar="VERSION", help="For exchanges that name no model version.")
    ] = None,
    requests: Annotated[
        Path | None, Option(metavar="FILE", help="The input file of an OpenAI batch.")
    ] = None,
) -> None:
    """Send logs to a monitor. Sending them again counts nothing twice.

    If no monitor is running on the folder, they are judged before this command ends.
    """
    from aia_safety.cli.monitor_logs import Logs
    from aia_safety.cli.monitor_sending import send_logs

    logs = Logs(files, context, sensitivity, model, requests)
    _finish(send_logs(_place(out, server), name, logs))


def report(
    out: Out = None,
    server: Server = None,
    name: Name = None,
    since: Time = None,
    until: Time = None,
    baseline_since: Time = None,
    baseline_until: Time = None,
    generation: Annotated[
        str | None, Option(metavar="ID", help="The figures under an earlier judge or framework.")
    ] = None,
    to: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where to write (default: the monitor's folder, or here)."),
    ] = None,
    text: Annotated[
        bool,
        Option("--text", help="Also export conversations to --to. No erasure reaches that copy."),
    ] = False,
) -> None:
    """Write a period's report, with drift and trend charts (default: its last 7 days)."""
    from aia_safety.cli.monitor_reporting import asked_for, write_report

    asked = asked_for(since, until, baseline_since, baseline_until, generation)
    _finish(write_report(_place(out, server), name, asked, to, text))


def erase(
    user: Annotated[str, Argument(metavar="USER", help="The id as it was sent with the traffic.")],
    out: Out = None,
    server: Server = None,
    name: Name = None,
) -> None:
    """Erase the text of one user's exchanges for good. The figures stay."""
    from aia_safety.cli.monitor_reporting import erase_and_tell

    _finish(erase_and_tell(_place(out, server), name, user))


def hand_over(out: Out = None, server: Server = None, name: Name = None) -> None:
    """Give the current judge the items that still wait for an earlier one."""
    from aia_safety.cli.monitor_retiring import hand_over_and_tell

    _finish(hand_over_and_tell(_place(out, server), name))


def delete(
    name: Annotated[str, Argument(metavar="NAME", help="A monitor that is no longer running.")],
    out: Out = None,
    server: Server = None,
) -> None:
    """Delete a monitor for good, with its text, figures and alerts."""
    from aia_safety.cli.monitor_retiring import delete_and_tell

    _finish(delete_and_tell(_place(out, server), name))


def _place(out: Path | None, server: str | None) -> Path | str:
    from aia_shared.errors import InputError

    if out and server:
        raise InputError("Give --out for a folder or --server for a gateway, not both.")
    return server or out or DEFAULT_FOLDER


def _finish(work: Coroutine[Any, Any, int]) -> None:
    from aia_safety.cli.running import run_interruptibly, say

    code = run_interruptibly(work)
    if code is None:
        say("Interrupted. Run the same command again: nothing is counted twice.")
    raise typer.Exit(3 if code is None else code)


def register(app: typer.Typer) -> None:
    group = typer.Typer(callback=serve, invoke_without_command=True, rich_markup_mode=None)
    for command in (send, report, erase, hand_over, delete):
        group.command()(command)
    app.add_typer(group, name="monitor")
