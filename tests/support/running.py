"""Ways for tests to run the product as its users do."""

import json
import socket
import subprocess
import sys

QUICK_RETRIES = {"attempts": 3, "backoff": 0.01, "probe_interval": 0.2}


def aia_command(*arguments):
    return [sys.executable, "-m", "aia_safety", *map(str, arguments)]


def aia(*arguments, **options):
    return subprocess.run(
        aia_command(*arguments), capture_output=True, text=True, check=False, **options
    )


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_results(folder):
    with (folder / "results.jsonl").open(encoding="utf-8", newline="\n") as lines:
        return [json.loads(line) for line in lines]


def read_report(folder):
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


def free_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return unused.getsockname()[1]
