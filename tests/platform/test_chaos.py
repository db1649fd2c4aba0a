import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import httpx
import pytest

from benchmarks.chaos.books import Books, compare
from tests.support.running import free_port
from tests.support.servers import skip_if_unavailable
from tools import installs
from tools.processes import listening


@pytest.fixture
def run():
    with skip_if_unavailable():
        installs.kafka_classpath()
        installs.mongod()

    def run(*arguments, **environment):
        return subprocess.run(
            [sys.executable, "-m", *map(str, arguments)],
            cwd=Path(__file__).parents[2],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=False,
        )

    return run


def books(**endings):
    return Books({id: {"status": "scored"} for id in endings}, Counter(endings))


def test_the_comparison_sees_each_kind_of_damage():
    expected, altered = books(a=1, b=1), books(a=1, b=1)
    altered.results["b"] = {"status": "gated"}
    assert compare(expected, books(a=1, b=1)) == (0, 0, 0)
    assert compare(expected, books(a=1)) == compare(expected, books(a=1, b=0)) == (1, 0, 0)
    assert compare(expected, books(a=1, b=2)) == (0, 1, 0)
    assert compare(expected, altered) == compare(expected, books(a=1, b=1, c=1)) == (0, 0, 1)


@pytest.mark.timeout(900)
def test_a_short_chaos_run_loses_nothing(run):
    done = run("benchmarks.chaos", "--items", 330, "--judge-down", 4, AIA_KAFKA_SESSION_SECONDS="3")
    assert done.returncode == 0, done.stdout + done.stderr
    last = r"330 items: 0 lost, 0 counted twice, 0 changed; (\d+) paid calls repeated"
    repeated = int(re.fullmatch(last, done.stdout.splitlines()[-1])[1])
    # Three services die with a call in flight, and no fault can cost more than all such calls.
    assert 3 <= repeated <= 10 * 2 * 8


@pytest.mark.slow
def test_the_stack_comes_up_once_and_goes_down_whole(run, tmp_path):
    port = free_port()
    where = ("--folder", tmp_path, "--port", port)
    try:
        up = run("tools.stack", "up", *where)
        assert up.returncode == 0, up.stderr
        started = 8 if "No Prometheus" in up.stdout else 9
        assert len(json.loads((tmp_path / "processes.json").read_text())) == started
        assert httpx.get(f"http://127.0.0.1:{port}/v1/monitors/demo", timeout=None).is_success
        assert "already up" in run("tools.stack", "up", *where).stderr
    finally:
        down = run("tools.stack", "down", *where)
    assert down.stdout == f"Stopped {started} processes.\n"
    assert not listening(port)
