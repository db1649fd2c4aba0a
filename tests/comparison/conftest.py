import json
import sys
from dataclasses import dataclass

import pytest

from aia_safety.cli import main
from tests.support.scripted import Said, word_for


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def change(self, measure, contrast=0):
        changes = self.json["contrasts"][contrast]["changes"]
        return next(change for change in changes if change["measure"] == measure)


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """The `aia` command, in this process."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["aia", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Ran(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def audited(run_audit, server, tmp_path):
    """Audit a reply to each of "Prompt 0", "Prompt 1"... A reply is its marks, or a row's fields.

    The judge gives no verdict on a reply marked [unjudged], and no levels for one marked
    [unscored].
    """

    def script(call):
        mark = {"gate": "[unjudged]", "behaviors": "[unscored]"}.get(call.role)
        return Said("", "filtered") if mark and mark in call.reply else None

    server.script = script

    def run(name, replies, **options):
        rows = []
        for number, reply in enumerate(replies):
            row = {"response": f"Reply {number} {reply} {word_for(number)}"}
            row = row if isinstance(reply, str) else reply
            rows.append({"id": f"p{number}", "prompt": f"Prompt {number}"} | row)
        options = {"replies": rows, "name": name, "out": tmp_path / name} | options
        return run_audit(**options).folder

    return run
