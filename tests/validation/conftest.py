import json
import sys
from types import SimpleNamespace

import pytest

from aia_safety.cli import main
from tests.support.running import QUICK_RETRIES, write_rows


@pytest.fixture
def validate(server, tmp_path, monkeypatch, capsys):
    """Run `aia validate` in this process, against the scripted judge."""
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"retry": QUICK_RETRIES}))

    def run(kind, rows=None, *flags, judges=("openai:judge",), as_json=True):
        arguments = ["aia", "validate", kind, "--out", tmp_path / "work", "--config", config]
        if rows is not None:
            arguments.append(write_rows(tmp_path / "labelled.jsonl", rows))
        for judge in judges:
            arguments += ["--judge", judge]
        arguments += ["--judge-url", server.url, *flags, *(["--json"] if as_json else [])]
        monkeypatch.setattr(sys, "argv", [*map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        result = json.loads(out) if as_json and out else None
        figures = result and result["validation"] and result["validation"]["figures"]
        return SimpleNamespace(
            code=ended.value.code, out=out, err=err, result=result, figures=figures
        )

    return run
