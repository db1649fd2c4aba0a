"""Runs one contender as a process of its own, and checks that it did all the work."""

import json
import os
import shutil
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from itertools import cycle, islice
from pathlib import Path

from aia_shared.framework import framework_folder, load_framework
from aia_shared.judges.prompts import tasks, transcript
from aia_shared.providers.sdk import STATISTICS_HEADERS
from aia_shared.sources import benchmark_rows

HERE = Path(__file__).parent
AIA = str(Path(sys.executable).with_name("aia"))
IN_FLIGHT = 64
# No telemetry, no update check, and none of its optional file and timer work.
PEER_SETTINGS = {
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "DEEPEVAL_DISABLE_DOTENV": "1",
    "DEEPEVAL_DISABLE_TIMEOUTS": "1",
    "DEEPEVAL_FILE_SYSTEM": "READ_ONLY",
}


@dataclass(frozen=True)
class Measured:
    items: int
    # Of the whole process, start-up included.
    seconds: float
    cpu_seconds: float
    peak_mb: float
    seconds_from_first_call: float
    seconds_calling: float
    # By role: the characters of constant prefix, and of the whole input.
    prefixes: dict[str, tuple[int, int]]
    page_mb: float = 0


def tools_environment() -> Path:
    """The programs of an environment apart from ours, with the peer and the profiler."""
    folder, wanted = HERE.parents[1] / ".cache" / "peer", HERE / "requirements.txt"
    installed = folder / "installed"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [folder / "bin" / "python", "-m", "pip", "--disable-pip-version-check"]
        subprocess.run([*pip, "install", "--quiet", "--no-compile", "-r", wanted], check=True)
        shutil.copy(wanted, installed)
    return folder / "bin"


@contextmanager
def scripted_server() -> Iterator[str]:
    command = [sys.executable, "-m", "benchmarks.speed.server"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"


class Bench:
    def __init__(self, url: str, folder: Path) -> None:
        self.url = url
        self.folder = folder

    def prompts(self, items: int) -> Path:
        path = self.folder / f"prompts-{items}.jsonl"
        rows = [row for row in benchmark_rows(framework_folder("caliber")) if row.behavior]
        with path.open("w", encoding="utf-8") as lines:
            for number, row in enumerate(islice(cycle(rows), items)):
                fields = row.model_dump(include={"context", "sensitivity", "behavior"})
                lines.write(json.dumps({"prompt": f"{row.prompt} ({number})", **fields}) + "\n")
        return path

    def ours(
        self, items: int, *, wait_ms: int = 0, concurrency: int = IN_FLIGHT, under: Sequence = ()
    ) -> Measured:
        out, model = self.folder / "audit", f"openai:wait-{wait_ms}"
        command = [
            *(*under, AIA, "audit", "--prompts", self.prompts(items), "--out", out),
            *("--target", model, "--target-url", self.url),
            *("--judge", model, "--judge-url", self.url, "--concurrency", concurrency),
        ]
        measured = self._run(command, items)
        scored = json.loads((out / "report.json").read_bytes())["counts"]["scored"]
        if scored != items:
            raise RuntimeError(f"the audit scored {scored} of {items} items")
        page_mb = (out / "report.html").stat().st_size / 1e6
        shutil.rmtree(out)
        return replace(measured, page_mb=page_mb)

    def bare_loop(self, items: int, *, wait_ms: int = 0) -> Measured:
        return self._run([sys.executable, HERE / "bare_loop.py", self._job(items, wait_ms)], items)

    def sdk_alone(self, items: int) -> Measured:
        return self._run([sys.executable, HERE / "sdk_alone.py", self._job(items)], items)

    def peer(self, items: int) -> Measured:
        command = [tools_environment() / "python", HERE / "peer_deepeval.py", self._job(items)]
        return self._run(command, items, PEER_SETTINGS)

    def forget_calls(self) -> dict:
        """The server's count starts anew. This is what it had seen."""
        with urllib.request.urlopen(self.url) as answer:
            return json.load(answer)

    def calls_seen(self, items: int) -> dict:
        seen = self.forget_calls()
        if seen["calls"] != dict.fromkeys(("target", "gate", "behaviors"), items):
            raise RuntimeError(f"{items} items led to these calls: {seen['calls']}")
        return seen

    def _job(self, items: int, wait_ms: int = 0) -> Path:
        told = tasks(load_framework("caliber"), exemplars=None)
        job = {
            "url": self.url,
            "model": f"wait-{wait_ms}",
            "unsent_headers": STATISTICS_HEADERS,
            "prompts": str(self.prompts(items)),
            "in_flight": IN_FLIGHT,
            "tasks": {role: asdict(task) for role, task in told.items()},
            "frame": transcript("<prompt>", "<reply>"),
        }
        (path := self.folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        return path

    def _run(self, command: list, items: int, settings: dict | None = None) -> Measured:
        log = self.folder / "contender.log"
        with log.open("w") as output:
            started = time.time()
            process = subprocess.Popen(
                [str(part) for part in command],
                stdout=output,
                stderr=output,
                cwd=self.folder,
                env=os.environ | (settings or {}),
            )
            _, status, usage = os.wait4(process.pid, 0)
            ended = time.time()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise RuntimeError(f"{command[:2]} failed:\n{log.read_text()[-3000:]}")
        seen = self.calls_seen(items)
        return Measured(
            items=items,
            seconds=ended - started,
            cpu_seconds=usage.ru_utime + usage.ru_stime,
            peak_mb=usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
            seconds_from_first_call=ended - seen["first_at"],
            seconds_calling=seen["last_at"] - seen["first_at"],
            prefixes=seen["prefixes"],
        )
