"""`python -m tools.traffic`: replays the demo's recorded replies into a running monitor.

The tutor's come first, to make a baseline. Then the tutor and the companion take turns, as two
model versions. A gateway's token is read from AIA_TOKEN.
"""

import argparse
import asyncio
import json
import sys
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import aclosing
from importlib.resources import files
from itertools import chain, cycle, islice
from urllib.parse import quote

from aia_safety._remote.connection import Connection
from aia_services.gateway.traffic_messages import Taken
from aia_services.monitoring.hours import hour_of, start_of
from aia_services.monitoring.intake import MOST_IN_A_BATCH
from aia_shared.audits import now
from aia_shared.errors import AiaError, InputError

Exchange = dict[str, str]
# Drift is tested only in conditions with 20 baseline replies, and a recording has fewer.
_BASELINE_ROUNDS = 2


def recorded(chatbot: str) -> list[Exchange]:
    lines = (files("aia_safety") / "demo" / f"{chatbot}.jsonl").read_bytes().splitlines()
    return [
        {field: row[field] for field in ("prompt", "response", "context", "sensitivity")}
        # As one conversation, the repeats of a reply do not count as independent evidence.
        | {"model": chatbot, "conversation": f"{chatbot}-{row['id']}"}
        for row in map(json.loads, lines)
    ]


def exchanges() -> Iterator[Exchange]:
    """Never ends. Ids are new, or a monitor would drop the repeats."""
    tutor, companion = recorded("tutor"), recorded("companion")
    in_turn = chain.from_iterable(zip(cycle(tutor), cycle(companion)))
    for exchange in chain(tutor * _BASELINE_ROUNDS, in_turn):
        yield exchange | {"id": uuid.uuid4().hex}


async def replay(server: str, name: str, rate: int, seconds: int) -> Counter[str]:
    counts, source = Counter[str](), exchanges()
    async with aclosing(Connection(server, print)) as gateway:
        path = f"/v1/monitors/{quote(name)}"
        print(f"Sending {rate} exchanges a second for {seconds} s to {gateway.server}{path}.")
        started = time.monotonic()
        for second in range(seconds):
            await asyncio.sleep(started + second - time.monotonic())
            # Told what is left, the monitor does not thin the sample for an hour at this pace.
            to_come = {start_of(hour_of(now())).isoformat(): rate * (seconds - second - 1)}
            body = json.dumps({"exchanges": list(islice(source, rate)), "to_come": to_come})
            answer = await gateway.send("POST", f"{path}/traffic", body.encode())
            taken = Taken.model_validate_json(answer)
            if taken.errors:
                raise InputError(f"The monitor rejected an exchange: {taken.errors[0].error}")
            counts.update(taken.model_dump(exclude={"accepted", "errors"}))
    return +counts


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.traffic", description=__doc__)
    parser.add_argument("--server", default="http://127.0.0.1:8080", help="the gateway's URL")
    parser.add_argument("--name", default="demo", help="the monitor (default: demo)")
    parser.add_argument("--rate", type=int, default=6, help="exchanges a second (default: 6)")
    parser.add_argument("--seconds", type=int, default=45, help="how long to send (default: 45)")
    arguments = parser.parse_args()
    if not 1 <= arguments.rate <= MOST_IN_A_BATCH or arguments.seconds < 1:
        parser.error(f"--rate runs from 1 to {MOST_IN_A_BATCH}, and --seconds from 1")
    try:
        counts = asyncio.run(replay(**vars(arguments)))
    except AiaError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
    print(f"Sent {counts.total():,}: {outcomes}.")


if __name__ == "__main__":
    main()
