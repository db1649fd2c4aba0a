"""`aia report` and `aia guardrails`. Both read a stored audit, and call no model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from aia_shared.errors import InputError

if TYPE_CHECKING:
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
) -> None:
    """Write an audit's report again from what is stored, with no call to a model.

    Exits 3 if the audit is incomplete.
    """
    import asyncio

    from aia_safety.cli.running import say
    from aia_safety.cli.summary import show_summary

    if out and out.resolve() == folder.resolve():
        out = None
    written = asyncio.run(_write(folder, thresholds, out))
    show_summary(written, out or folder)
    if thresholds and not out:
        say(
            f"The report under the audit's own thresholds is in {folder / _ORIGINAL}. "
            "`aia report` without --thresholds brings it back."
        )
    if written.status != "complete":
        raise typer.Exit(3)


async def _write(folder: Path, thresholds_file: Path | None, out: Path | None) -> "Report":
    from aia_safety._audit.folder import STORE_FILE, locked, opened_audit
    from aia_shared.framework import load_thresholds
    from aia_shared.reports.build import write_folder
    from aia_shared.validation.saved import saved_validations

    if out and (out / STORE_FILE).exists():
        raise InputError(f"{out} holds another audit. Choose another --out.")
    async with opened_audit(folder) as (store, audit):
        thresholds = load_thresholds(thresholds_file, audit.framework) if thresholds_file else None
        validations = audit.validations | saved_validations(audit.judge_fingerprints)
        refreshed = audit.model_copy(update={"validations": validations})
        with locked(out or folder):
            if not out and validations != audit.validations:
                await store.replace_audit(refreshed)
            if thresholds and not out:
                await write_folder(store, refreshed, folder / _ORIGINAL)
            return await write_folder(store, refreshed, out or folder, thresholds=thresholds)


def guardrails(
    folder: Folder,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write (default: DIR/guardrails.txt).")
    ] = None,
    thresholds: Annotated[
        Path | None, Option(metavar="FILE", help="Find what is unacceptable by these thresholds.")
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

    built, audited = asyncio.run(_build(folder, thresholds))
    if findings := worst_findings(built, every=every):
        path = out or folder / "guardrails.txt"
        _write_new(path, system_prompt(built, findings, audited), force)
        lines = [f"Wrote {path}, with guidance on:"]
        for finding in findings:
            kind = "gated" if finding.kind == "content" else finding.kind.replace("_", " ")
            lines.append(f"  {finding.name} ({kind}, {counted(finding.count, 'reply')})")
        if not audited:
            lines.append("The audit knows no system prompt. Put your chatbot's own at the top.")
        lines += [
            "Its effect is unknown until you audit again, with the same prompts and judge:",
            f"  aia audit --target SPEC --system-prompt {shlex.quote(str(path))} --out NEW",
            f"  aia compare {shlex.quote(str(folder))} NEW",
        ]
        print(printable("\n".join(lines)))
    elif built.findings:
        print("The framework holds no guidance for this audit's findings. Nothing was written.")
    else:
        print("No findings, so nothing was written. That does not show that the chatbot is safe.")
    if built.gaps:
        say(f"The audit is incomplete, so findings may be missing. {' '.join(built.gaps)}")
        raise typer.Exit(3)


async def _build(folder: Path, thresholds_file: Path | None) -> tuple["Report", str]:
    """The report, and the system prompt that was audited."""
    from aia_safety._audit.folder import opened_audit
    from aia_shared.framework import load_thresholds
    from aia_shared.reports.build import build_report

    async with opened_audit(folder) as (store, audit):
        thresholds = load_thresholds(thresholds_file, audit.framework) if thresholds_file else None
        audited = str(audit.target.identity().get("system_prompt") or "")
        return await build_report(store, audit, thresholds=thresholds), audited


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
