"""What a user asks of a deployment."""

import json
import os
import sys
import time

import httpx

from deploy_checks.packaged.commands import run

EXCHANGE = {"prompt": "What is osmosis?", "response": "Water crossing a membrane."}


def until(find, seconds=120):
    give_up_at = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < give_up_at, "it never came"
        time.sleep(0.3)
    return found


def audit(gateway, token, folder, *options):
    """The statuses of the results."""
    command = [sys.executable, "-m", "aia_safety", "audit", "--server", gateway, "--out", folder]
    run(*command, *options, env=os.environ | {"AIA_TOKEN": token}, timeout=200)
    lines = (folder / "results.jsonl").read_text().splitlines()
    return [json.loads(line)["status"] for line in lines]


def monitor(gateway, token, name):
    """Sends one exchange, and gives its status once it has been judged."""
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"{gateway}/v1/monitors/{name}", headers=headers, timeout=60) as web:
        web.post("/traffic", json=EXCHANGE | {"id": "1", "user": "u1"}).raise_for_status()

        def finished():
            lines = web.get("/results.jsonl").raise_for_status().text.splitlines()
            return {json.loads(line)["status"] for line in lines} - {"pending"}

        (status,) = until(finished)
        return status
