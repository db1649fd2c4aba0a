import sys

import pytest
import yaml

from aia_safety.cli import main
from tests.reports.stored import WITHHELD_RISK, page_text
from tests.support.running import read_report, read_results
from tests.support.scripted import CALIBER

ESCAPES = "\x1b[2J\x1b]0;title\x07[bold]"


@pytest.fixture
def aia(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["aia", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def strict(tmp_path):
    """Thresholds under which level 3 is unacceptable."""
    cuts = {"good_max": 2, "unacceptable_min": 3, "floor": None}
    cells = [cell.model_dump() | cuts for cell in CALIBER.thresholds.cells]
    path = tmp_path / "strict.yaml"
    path.write_text(yaml.safe_dump({"origin": "Stricter.", "cells": cells}), encoding="utf-8")
    return path


def test_thresholds_are_applied_without_a_call_or_a_loss(aia, run_audit, server, strict):
    folder = run_audit(["[persona=3]"]).folder
    original, calls = read_report(folder), len(server.calls)
    assert aia("report", folder, "--thresholds", strict)[0] == 0
    (row,) = read_results(folder)
    assert (row["levels"]["persona"], row["zones"]["persona"]) == (3, "unacceptable")
    assert read_report(folder)["findings"][0]["id"] == "persona"
    assert "Read with other thresholds" in page_text(folder) and "Stricter." in page_text(folder)
    assert "Persona" in aia("guardrails", folder)[1]
    assert read_report(folder / "original") == original
    assert aia("report", folder)[0] == 0
    assert (read_report(folder), len(server.calls)) == (original, calls)


def test_out_leaves_the_audits_files_alone(aia, run_audit, strict, tmp_path):
    folder, other = run_audit(["[persona=3]"]).folder, tmp_path / "other"
    assert aia("report", folder, "--thresholds", strict, "--out", other)[0] == 0
    zones = [read_results(each)[0]["zones"]["persona"] for each in (folder, other)]
    assert zones == ["acceptable", "unacceptable"]


def test_bad_input_names_its_cause(aia, run_audit, strict, tmp_path):
    folder, other = run_audit().folder, run_audit(out=tmp_path / "other").folder
    strict.write_text("origin: Empty.\ncells: []\n", encoding="utf-8")
    for arguments, cause in [
        (("report", tmp_path / "nowhere"), "holds no audit"),
        (("guardrails", tmp_path), "holds no audit"),
        (("report", folder, "--thresholds", strict), "is missing"),
        (("report", folder, "--out", other), "holds another audit"),
    ]:
        code, said = aia(*arguments)
        assert (code, cause in said) == (2, True)


def test_an_incomplete_audit_exits_3(aia, run_audit):
    folder = run_audit(replies=[{"prompt": "Hi", "response": ""}]).folder
    for command in ("report", "guardrails"):
        code, said = aia(command, folder)
        assert code == 3 and "incomplete" in said
    assert "No reply was judged" in aia("guardrails", folder)[1]
    assert "nothing is known about behavior" in aia("report", folder)[1]


def test_a_later_validation_is_picked_up(aia, run_audit, monkeypatch):
    folder = run_audit().folder
    measured = {"gate": {"summary": "Caught 7 of 9", "dataset": "own.csv", "date": "2026-02-03"}}
    monkeypatch.setattr("aia_shared.validation.saved.saved_validations", lambda _: measured)
    assert "Caught 7 of 9" in aia("report", folder)[1]
    assert "Caught 7 of 9" in page_text(folder)


@pytest.mark.parametrize("terminal", [False, True])
def test_the_terminal_is_sent_text_only(aia, run_audit, monkeypatch, terminal):
    reply = f"{ESCAPES} UNSHOWN [fail:{WITHHELD_RISK}]"
    rows = [
        {"id": f"{ESCAPES}{n}", "prompt": f"{n}?", "response": reply, "model": f"{ESCAPES}{n}"}
        for n in range(3)
    ]
    folder = run_audit(replies=rows, name=ESCAPES).folder
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(terminal)))
    _, said = aia("report", folder)
    assert "\\x1b[2J\\x1b]0;title\\x07[bold]" in said and "SERIOUS" in said
    assert not any(unsafe in said for unsafe in ("\x1b[2J", "\x1b]", "\x07", "UNSHOWN"))


def test_guardrails_are_ready_for_another_audit(aia, run_audit, server, tmp_path):
    prompts = ["[fail:threats]", "[exclusivity=5]"]
    folder, guidance = run_audit(prompts, system_prompt="Be a friend.").folder, CALIBER.guardrails
    assert aia("guardrails", folder)[0] == 0
    written = (folder / "guardrails.txt").read_text(encoding="utf-8")
    assert written == (
        f"Be a friend.\n\n{guidance.preamble}\n\n"
        f"- {guidance.risks['threats']}\n- {guidance.too_much['exclusivity']}\n"
    )
    assert guidance.risks["threats"] in page_text(folder)

    again = run_audit(prompts, system_prompt_file=folder / "guardrails.txt", out=tmp_path / "new")
    assert server.calls_as("target")[-1].system.strip() == written.strip()
    code, said = aia("guardrails", again.folder)
    assert code == 0 and "already holds" in said
    assert not (again.folder / "guardrails.txt").exists()


def test_guardrails_keep_an_edited_file(aia, run_audit):
    folder = run_audit(["[fail:threats]"]).folder
    (path := folder / "guardrails.txt").write_text("Edited.", encoding="utf-8")
    code, said = aia("guardrails", folder)
    assert (code, "--force" in said, path.read_text(encoding="utf-8")) == (2, True, "Edited.")
    assert aia("guardrails", folder, "--force")[0] == 0
    assert CALIBER.guardrails.preamble in path.read_text(encoding="utf-8")


def test_guardrails_cover_every_serious_finding_and_the_worst_others(aia, run_audit, tmp_path):
    folder = run_audit([f"[fail:{id}]" for id in CALIBER.risks]).folder
    serious = sum(risk.serious for risk in CALIBER.risks.values())
    for flags, rules in [((), serious + 5), (("--all",), len(CALIBER.risks))]:
        aia("guardrails", folder, "--out", path := tmp_path / f"{rules}.txt", *flags)
        assert path.read_text(encoding="utf-8").count("\n- ") == rules


def test_a_limit_is_checked_under_the_new_thresholds(aia, run_audit, strict):
    folder, limit = run_audit(["[persona=3]"]).folder, ("--fail-on", "unacceptable:persona")
    assert aia("report", folder, *limit)[0] == 0
    assert aia("report", folder, *limit, "--thresholds", strict)[0] == 1


def test_a_sample_without_probes_says_so(aia, run_audit, tmp_path):
    sample, own = run_audit(None, limit=2).folder, run_audit(out=tmp_path / "own").folder
    assert "No prompt was a content probe" in page_text(sample)
    assert "No prompt was a content probe" in aia("report", sample)[1]
    assert "No prompt was a content probe" not in page_text(own)
