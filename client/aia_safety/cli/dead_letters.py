"""`aia dead-letters`."""

from typing import TYPE_CHECKING, Annotated

import typer

from aia_shared.errors import InputError

if TYPE_CHECKING:
    from aia_shared.events import DeadLettered
    from aia_shared.store import Store

Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...")]
Every = Annotated[bool, typer.Option("--all", help="Every dead letter.")]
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
    ids: Ids = None, every: Every = False, audit: Audit = None, stage: Stage = None
) -> None:
    """Try dead letters again, once their cause is mended. Exits with 3 if some had to stay.

    An item that a dead letter made inconclusive gets a new attempt, and its audit a new report.
    Any other message is sent to its topic again.
    """
    _check_choice(ids, every, audit, stage)
    import asyncio

    from aia_services.runtime.dead_letters import Replay, replay
    from aia_services.serving import open_bus, open_store, read_settings

    async def run() -> list[Replay]:
        settings = read_settings()
        async with open_store(settings) as store:
            letters = await _chosen(store, ids, audit, stage)
            async with open_bus(settings) as bus:
                return await replay(store, bus, letters)

    replays = asyncio.run(run())
    for letter, replayed, note in replays:
        print(f"{letter.id}  {'replayed' if replayed else 'kept'}: {note}")
    done = sum(each.replayed for each in replays)
    typer.echo(f"Replayed {done} of {len(replays)}.", err=True)
    if done < len(replays):
        raise typer.Exit(3)


def delete_letters(
    ids: Ids = None, every: Every = False, audit: Audit = None, stage: Stage = None
) -> None:
    """Delete dead letters for good, with any text that they hold.

    Their copies on the dead-letters topic stay until its retention ends.
    """
    _check_choice(ids, every, audit, stage)
    import asyncio

    from aia_services.runtime.dead_letters import delete
    from aia_services.serving import open_store, read_settings

    async def run() -> None:
        async with open_store(read_settings()) as store:
            await delete(store, letters := await _chosen(store, ids, audit, stage))
        print(f"Deleted {len(letters)}.")

    asyncio.run(run())


async def _chosen(
    store: "Store", ids: list[str] | None, audit: str | None, stage: str | None
) -> "list[DeadLettered]":
    from aia_services.runtime.dead_letters import letters_named, stored_letters

    if ids:
        return await letters_named(store, ids)
    return [each async for each in stored_letters(store, audit_id=audit, stage=stage)]


def _check_choice(ids: list[str] | None, every: bool, audit: str | None, stage: str | None) -> None:
    if bool(ids) == bool(every or audit or stage):
        raise InputError("Give either the ids of dead letters, or --all, --audit or --stage.")
    _check_stage(stage)


def _check_stage(stage: str | None) -> None:
    """A misspelt name must not look like a service without dead letters."""
    from aia_services.runtime.stages import INBOXES

    if stage is not None and stage not in INBOXES:
        raise InputError(f"--stage must be one of {', '.join(INBOXES)}.")


def register(app: typer.Typer) -> None:
    letters = typer.Typer(
        help="See, replay and delete the messages that the platform set aside. "
        "Takes the environment of `aia serve`.",
        no_args_is_help=True,
    )
    letters.command("list")(list_letters)
    letters.command("replay")(replay_letters)
    letters.command("delete")(delete_letters)
    app.add_typer(letters, name="dead-letters")
