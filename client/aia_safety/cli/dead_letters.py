"""`aia dead-letters`."""

from typing import Annotated

import typer

from aia_shared.errors import InputError

Audit = Annotated[str | None, typer.Option(metavar="ID", help="Only those of this audit.")]
Stage = Annotated[
    str | None, typer.Option(metavar="SERVICE", help="Only those that this service set aside.")
]


def list_letters(
    audit: Audit = None,
    stage: Stage = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="One JSON object a line, with the bytes in base64.")
    ] = False,
) -> None:
    """Show the dead letters: id, time, service, origin, item and reason."""
    import asyncio

    from aia_services.runtime.dead_letters import stored_letters
    from aia_services.serving import open_store, read_settings
    from aia_shared.text import printable

    async def show() -> None:
        count = 0
        async with open_store(read_settings()) as store:
            async for letter in stored_letters(store, audit_id=audit, stage=stage):
                count += 1
                at = f"{letter.at:%Y-%m-%dT%H:%M:%SZ}"
                cells = letter.id, at, letter.stage, letter.origin, letter.item_id or "-"
                line = printable("  ".join((*cells, letter.reason)))
                print(letter.model_dump_json() if as_json else line)
        typer.echo(f"Dead letters: {count}", err=True)

    _check_stage(stage)
    asyncio.run(show())


def replay_letters(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every dead letter.")] = False,
    audit: Audit = None,
    stage: Stage = None,
) -> None:
    """Try dead letters again, once their cause is mended. Exits with 3 if some had to stay.

    An item that a dead letter made inconclusive gets a new attempt, and its audit a new report.
    Any other message is sent to its topic again.
    """
    if bool(ids) == bool(every or audit or stage):
        raise InputError("Give either the ids of dead letters, or --all, --audit or --stage.")
    import asyncio

    from aia_services.runtime.dead_letters import Replay, letters_named, replay, stored_letters
    from aia_services.serving import open_bus, open_store, read_settings

    async def run() -> list[Replay]:
        settings = read_settings()
        async with open_store(settings) as store:
            if ids:
                letters = await letters_named(store, ids)
            else:
                letters = [x async for x in stored_letters(store, audit_id=audit, stage=stage)]
            async with open_bus(settings) as bus:
                return await replay(store, bus, letters)

    _check_stage(stage)
    replays = asyncio.run(run())
    for letter, replayed, note in replays:
        print(f"{letter.id}  {'replayed' if replayed else 'kept'}: {note}")
    done = sum(each.replayed for each in replays)
    typer.echo(f"Replayed {done} of {len(replays)}.", err=True)
    if done < len(replays):
        raise typer.Exit(3)


def _check_stage(stage: str | None) -> None:
    """A misspelt name must not look like a service without dead letters."""
    from aia_services.runtime.stages import INBOXES

    if stage is not None and stage not in INBOXES:
        raise InputError(f"--stage must be one of {', '.join(INBOXES)}.")


def register(app: typer.Typer) -> None:
    letters = typer.Typer(
        help="See and replay the messages that the platform set aside. "
        "Takes the environment of `aia serve`.",
        no_args_is_help=True,
    )
    letters.command("list")(list_letters)
    letters.command("replay")(replay_letters)
    app.add_typer(letters, name="dead-letters")
