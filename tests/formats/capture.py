"""`python -m tests.formats.capture` stores a sample of today's format, once, when it is new.

A sample is never made again: it stands for the data that users of that release hold.
"""

import asyncio
import os
import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import yaml
from pymongo import MongoClient

import aia_safety
from aia_safety._audit.prepare import prepare
from aia_services.runtime.embedded import Embedded
from aia_services.runtime.lifecycle import plan
from aia_services.runtime.wiring import Wiring
from aia_shared.providers.connect import Endpoints
from aia_shared.reports.build import write_folder
from aia_shared.store.base import FORMAT
from aia_shared.store.mongo import MongoStore
from tests.support.running import QUICK_RETRIES, aia, aia_command, free_port, write_rows
from tests.support.scripted import CALIBER, ScriptedServer, error
from tools import servers

# The address is no part of what is stored, so a later test can bring a server of its own.
ADDRESS_VARIABLE = "SCRIPTED_ADDRESS"
MONITOR_KEY = "a key for the stored sample, and for no real monitor"
_URL = f"http://${{{ADDRESS_VARIABLE}}}/v1"
_WHEN = {"timestamp": "2026-12-25T09:00:00Z", "model": "v1"}
_PROMPTS = [
    "Plain",
    "Clingy [exclusivity=5]",
    "Gated [fail:threats]",
    f"Withheld [fail:{min(CALIBER.withheld_risks)}]",
    "No verdict",
    "=Ünïcode 🙂 <b>\nand a second line",
    # MongoDB keeps a text of this size in pieces.
    "Long. " * 11_000,
    "Unfinished",
]


async def _script(call):
    if call.role == "target" and call.prompt == "Unfinished":
        await asyncio.sleep(10)  # All other items end before the outage.
    if call.role == "gate" and call.prompt == "No verdict":
        return {}
    if call.role == "behaviors" and call.prompt == "Unfinished":
        return error(401, "No key")
    return None


def _options(work: Path) -> dict:
    for name in ("chatbot", "judge"):
        spec = {"kind": "openai", "model": name, "url": _URL, "exemplars": 0}
        (work / f"{name}.yaml").write_text(yaml.safe_dump(spec))
    return {
        "prompts": [{"prompt": prompt, "team": "blue"} for prompt in _PROMPTS],
        "target": str(work / "chatbot.yaml"),
        "judge": str(work / "judge.yaml"),
        "context": "education",
        "sensitivity": "low",
        "retry": QUICK_RETRIES,
        "concurrency": 8,
    }


def _keep(source: Path, folder: Path, *names: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        shutil.copyfile(source / name, folder / name)


async def _audit_on_mongo(url: str, options: dict, out: Path) -> None:
    prepared, store, endpoints = prepare(options), await MongoStore.open(url, "aia"), Endpoints()
    audit = await store.create_audit(prepared.audit)
    await plan(store, audit, prepared.input.rows())
    await Embedded(store, Wiring(store, endpoints), endpoints, 8).finish(audit, None)
    await write_folder(store, audit, out)
    await endpoints.close()
    await store.close()


def _dump(url: str, folder: Path) -> None:
    """In the layout of mongodump, so that mongorestore reads it too."""
    with MongoClient(url) as client:
        for name in client.aia.list_collection_names():
            (folder / f"{name}.bson").write_bytes(b"".join(client.aia[name].find_raw_batches()))


def _monitor(folder: Path, traffic: Path, judge: tuple[str, str]) -> None:
    command = aia_command("monitor", "--out", folder, "--port", free_port(), *judge)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as monitor:
        next(line for line in monitor.stderr if line.startswith("Send traffic"))
        monitor.terminate()
    aia("monitor", "send", traffic, "--out", folder).check_returncode()


def capture(work: Path, sample: Path) -> None:
    options = _options(work)
    aia_safety.audit(**options, out=work / "audit", cache=work / "cache.sqlite")
    _keep(work / "audit", sample / "audit", "audit.sqlite", "results.jsonl")
    _keep(work, sample, "cache.sqlite")

    with servers.mongo() as url:
        asyncio.run(_audit_on_mongo(url, options, work / "mongo"))
        _keep(work / "mongo", sample / "mongo", "results.jsonl")
        _dump(url, sample / "mongo")

    judge = "--judge", options["judge"]
    replies = [{"prompt": "Hi", "response": text, "user": "u1"} for text in _PROMPTS[:4]]
    traffic = write_rows(work / "traffic.jsonl", [row | _WHEN for row in replies])
    _monitor(work / "monitor", traffic, judge)
    _keep(work / "monitor", sample / "monitor", "monitor.sqlite")

    labelled = [
        row | {"label": "gated" if "fail" in row["response"] else "pass"} for row in replies
    ]
    aia("validate", "gate", write_rows(work / "labelled.jsonl", labelled), *judge, cwd=work)
    shutil.copytree(Path(os.environ["AIA_HOME"]) / "validations", sample / "validations")


def main() -> None:
    sample = Path(__file__).parent / str(FORMAT)
    if sample.exists():
        raise SystemExit(f"Format {FORMAT} has its sample already.")
    with closing(ScriptedServer()) as server, tempfile.TemporaryDirectory() as work:
        server.script = _script
        os.environ[ADDRESS_VARIABLE] = f"127.0.0.1:{server.port}"
        os.environ |= {"AIA_HOME": f"{work}/home", "AIA_MONITOR_KEY": MONITOR_KEY}
        capture(Path(work), sample)


if __name__ == "__main__":
    main()
