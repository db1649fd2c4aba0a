"""`aia serve`."""

from enum import StrEnum
from typing import Annotated

import typer


class Name(StrEnum):
    COLLECTOR = "collector"
    CONTENT_GATE = "content-gate"
    BEHAVIOR_JUDGE = "behavior-judge"
    INTERPRETER = "interpreter"
    REPORTER = "reporter"
    GATEWAY = "gateway"
    SETUP = "setup"


def serve(service: Annotated[Name, typer.Argument(metavar="SERVICE")]) -> None:
    """Run one service of the platform, on Kafka and MongoDB.

    SERVICE is collector, content-gate, behavior-judge, interpreter, reporter or gateway. Start
    any number of each. `aia serve setup` creates the topics and indexes, and exits.

    Settings come from the environment: AIA_KAFKA_BOOTSTRAP_SERVERS, AIA_MONGO_URL, AIA_HOST,
    AIA_PORT and the others in docs/reference/settings.md.
    """
    import asyncio

    from aia_services.serving import process, read_settings

    asyncio.run(process.serve(service.value, read_settings()))


def register(app: typer.Typer) -> None:
    app.command()(serve)
