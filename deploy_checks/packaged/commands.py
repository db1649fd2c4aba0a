import subprocess
import tomllib
from pathlib import Path

from tests.support.servers import skip_if_unavailable
from tools.programs import from_conda_forge

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


class Refused(Exception):
    """A command failed. The message is its output."""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        raise Refused(done.stdout + done.stderr)
    return done.stdout


def program(name):
    with skip_if_unavailable():
        return from_conda_forge(name)
