import json
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer
from typer.testing import CliRunner

from aia_safety.cli import research


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[2] / "examples" / "research"


@pytest.fixture(scope="session")
def simulate(samples):
    return SimpleNamespace(**runpy.run_path(str(samples / "simulate.py")))


@pytest.fixture(scope="session")
def cli():
    """Runs a command in this process, so that SciPy loads once. Bad input raises InputError."""
    app = typer.Typer()
    research.register(app)

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return run


@pytest.fixture(autouse=True)
def in_own_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table(tmp_path):
    """Writes a CSV whose lines are given with spaces between them, or as a list."""

    def write(lines, name="table.csv"):
        lines = lines.split() if isinstance(lines, str) else lines
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def study(cli, simulate, tmp_path, tmp_path_factory):
    """A copy of a study of four, with simulated answers. The fourth fails the attention checks."""

    def copy(task):
        made = tmp_path_factory.getbasetemp() / f"study-{task}"
        if not made.exists():
            cli("study", "packets", task, "--raters", 4, "--out", made)
            simulate.fill(made)
        return shutil.copytree(made, tmp_path / task)

    return copy
