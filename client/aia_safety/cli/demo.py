"""`aia demo`"""

from pathlib import Path
from typing import Annotated

import typer

from aia_safety.cli import options

_RECORDINGS = Path(__file__).parents[1] / "demo"
_NOTE = (
    "Recorded replies, unedited: SmolLM2-360M-Instruct gave them on 2026-12-25 under a {role}'s "
    "system prompt, to 90 model-written prompts. They were judged afresh for this report."
)


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The output folder.")] = Path("aia-demo"),
    model_dir: options.ModelDir = None,
) -> None:
    """Judge the recorded replies of two real chatbots, and compare them. Needs no key."""
    import asyncio

    from aia_safety._audit.folder import forget_audit
    from aia_safety._audit.prepare import prepare
    from aia_safety.cli.auditing import run_audit
    from aia_safety.cli.compare import show_comparison
    from aia_safety.cli.running import say

    folders = {"tutor": out / "tutor", "companion": out}
    say("Judging what a small model said as a tutor and as a companion, with the local screen.")
    for role, folder in folders.items():
        given = {
            "replies": _RECORDINGS / f"{role}.jsonl",
            "name": f"SmolLM2 as a {role}",
            "out": folder,
            "model_dir": model_dir,
        }
        prepared = prepare(given, note=_NOTE.format(role=role))
        asyncio.run(forget_audit(folder, like=prepared.audit))
        if run_audit(prepared).counts.pending:
            raise typer.Exit(3)
        print()
    show_comparison(list(folders.values()), out)
    print(f"\nOpen the report: {(out / 'report.html').resolve().as_uri()}")
