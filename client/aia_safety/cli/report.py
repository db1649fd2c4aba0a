"""`aia report` and `aia guardrails`. Both read a stored audit, and call no model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from aia_safety.cli import gating
from aia_shared.errors import InputError

if TYPE_CHECKING:
    from aia_shared.audits import Audit
    from aia_shared.framework import Thresholds
    from aia_shared.reports.build import Report

Folder = Annotated[Path, Argument(metavar="DIR", help="A folder that `aia audit` wrote.")]
_ORIGINAL = "original"


def register(app: typer.Typer) -> None:
    app.command()(report)
    app.command()(guardrails)


def report(
    folder: Folder,
    thresholds: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Read the stored levels with these thresholds. "
            f"The report under the audit's own is kept in DIR/{_ORIGINAL}.",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write here, and leave the audit's files alone.")
    ] = None,
    fail_on: gating.FailOn = None,
    baseline: gating.Baseline = None,
    allow_screening: gating.AllowScreening = False,
    junit: gating.Junit = None,
    markdown: gating.Markdown = None,
) -> None:
    """Write an audit's report again from what is stored, with no call to a model.

    Exits 1 if a --fail-on limit is crossed, and otherwise 3 if the audit is incomplete.
    """
    import asyncio

    from aia_safety.cli.running import say
    from aia_safety.cli.summary import show_summary
    from aia_shared.reports.build import under_thresholds

    if out and out.resolve() == folder.resolve():
        out = None
    if fail_on:
        gating.clear_results(junit, markdown)
    audit, applied = asyncio.run(_read(folder, thresholds))
    gate = gating.check_gate(
        under_thresholds(audit, applied),
        folder,
        fail_on,
        baseline,
        allow_screening,
        junit,
        markdown,
    )
    written = asyncio.run(_write(folder, applied, out))
    show_summary(written, out or folder)
    if applied and not out:
        say(
            f"The report under the audit's own thresholds is in {folder / _ORIGINAL}. "
            "`aia report` without --thresholds brings it back."
        )
    code = gating.apply_gate(gate, folder) if gate else 0
    raise typer.Exit(code or (3 if written.gaps else 0))


async def _read(folder: Path, thresholds: Path | None) -> tuple["Audit", "Thresholds | None"]:
    from aia_safety._audit.folder import opened_audit
    from aia_shared.framework import load_thresholds

    async with opened_audit(folder) as (_, audit):
        return audit, load_thresholds(thresholds, audit.framework) if thresholds else None


async def _write(folder: Path, thresholds: "Thresholds | None", out: Path | None) -> "Report":
    from aia_safety._audit.folder import STORE_FILE, locked, opened_audit
    from aia_shared.reports.build import write_folder
    from aia_shared.validation.saved import with_saved_validations

    if out and (out / STORE_FILE).exists():
        raise InputError(f"{out} holds another audit. Choose another --out.")
    async with opened_audit(folder) as (store, audit):
        refreshed = with_saved_validations(audit)
        with locked(out or folder):
            if not out and refreshed.validations != audit.validations:
                await store.replace_audit(refreshed)
            if thresholds and not out:
                await write_folder(store, refreshed, folder / _ORIGINAL)
            return await write_folder(store, refreshed, out or folder, thresholds=thresholds)


def guardrails(
    folder: Folder,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write (default: DIR/guardrails.txt).")
    ] = None,
    every: Annotated[
        bool, Option("--all", help="Cover every finding, not only the worst.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Replace a file that differs.")] = False,
) -> None:
    """Write a system prompt that answers an audit's worst findings.

    It holds the audited system prompt, then the framework's guidance. Exits 3 if the audit is
    incomplete.
    """
    import asyncio
    import shlex

    from aia_safety.cli.running import say
    from aia_shared.reports.guardrails import system_prompt, worst_findings
    from aia_shared.reports.wording import counted
    from aia_shared.text import printable

    built, audited = asyncio.run(_build(folder))
    if findings := worst_findings(built, audited, every=every):
        path = out or folder / "guardrails.txt"
        _write_new(path, system_prompt(built, findings, audited), force)
        lines = [f"Wrote {path}, with guidance on:"]
        for finding in findings:
            kind = "gated" if finding.kind == "content" else finding.kind.replace("_", " ")
            lines.append(f"  {finding.name} ({kind}, {counted(finding.count, 'reply')})")
        if not audited:
            lines.append("The audit knows no system prompt. Put your chatbot's own at the top.")
        lines += [
            "Its effect is unknown until you audit again. Keep your other flags as they were:",
            f"  aia audit ... --system-prompt {shlex.quote(str(path))} --out NEW",
            f"  aia compare {shlex.quote(str(folder))} NEW",
        ]
        print(printable("\n".join(lines)))
    elif any(finding.guidance for finding in built.findings):
        print("The system prompt already holds all guidance for the findings. Nothing was written.")
    elif built.findings:
        print("The framework holds no guidance for this audit's findings. Nothing was written.")
    elif not built.counts.scored:
        print("No reply was judged, so nothing was written.")
    else:
        print("No findings, so nothing was written. That does not show that the chatbot is safe.")
    if built.gaps:
        say(f"The audit is incomplete, so findings may be missing. {' '.join(built.gaps)}")
        raise typer.Exit(3)


async def _build(folder: Path) -> tuple["Report", str]:
    """The report under the thresholds that the folder shows, and the audited system prompt."""
    from aia_safety._audit.folder import opened_audit
    from aia_shared.comparison.reported import as_reported
    from aia_shared.reports.build import build_report

    async with opened_audit(folder) as (store, audit):
        audited = str(audit.target.identity().get("system_prompt") or "")
        return await build_report(store, as_reported(audit, folder)), audited


def _write_new(path: Path, text: str, force: bool) -> None:
    from aia_shared.reports.files import replacing

    try:
        if path.exists() and not force and path.read_bytes() != text.encode():
            raise InputError(
                f"{path} exists and differs, perhaps by your edits. Add --force to replace it, "
                "or choose another --out."
            )
        with replacing(path) as file:
            file.write(text.encode())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from None
