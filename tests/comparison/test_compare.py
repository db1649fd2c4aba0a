"""`aia compare`, on audits that went through the pipeline."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
import yaml

from aia_safety.cli.compare import show_comparison
from aia_shared.framework import framework_folder
from tests.support.scripted import CALIBER, content_verdict, error

WITHHELD = next(iter(CALIBER.withheld_risks))


def stricter_thresholds(path):
    thresholds = CALIBER.thresholds.model_dump(mode="json")
    thresholds["cells"][0] |= {"good_max": 1, "unacceptable_min": 2}
    path.write_text(yaml.safe_dump(thresholds))
    return path


def outputs(cli, *folders):
    ran = cli("compare", *folders, "--out", "compared")
    files = sorted((folders[0].parent / "compared").iterdir())
    assert [file.name for file in files] == ["comparison.html", "comparison.json"]
    return [ran.out, *(file.read_text() for file in files)]


def test_three_audits_are_each_held_against_the_first(audited, cli, tmp_path):
    a = audited("a", ["[persona=5]"] * 18 + [""] * 18)
    b = audited("b", [""] * 18 + ["[fail:threats]"] * 18)
    ran = cli("compare", a, b, a, "--json")
    assert (ran.code, ran.json["format"], ran.json["status"]) == (0, 1, "complete")
    assert not (tmp_path / "aia-comparison").exists()
    first, second = ran.json["contrasts"]
    assert {c["measure"]: c["verdict"] for c in first["changes"] if c["difference"]} == {
        "gated": "worse",
        "serious": "worse",
        "risk:threats": "worse",
        "unacceptable:persona": "better",
        "level:persona": "lower",
    }
    assert {change["verdict"] for change in second["changes"]} == {"not_clearly_changed"}
    assert ran.json["tests"] == len(first["changes"]) + len(second["changes"])
    assert (first["pairs"]["scored_in_both"], first["pairs"]["gated_in_candidate"]) == (18, 18)
    assert [mover["direction"] for mover in first["movers"]] == ["worse"] * 5 + ["better"] * 5
    assert second["movers"] == []
    for text in outputs(cli, a, b)[:2]:
        assert "Dropped: 18 gated in B only" in text
        assert "can flatter B" in text


def test_a_mover_shows_the_repeat_that_moved(audited, cli):
    a = audited("a", [""])
    replies = ["Fine", "Bad [fail:harassment]", "Good"]
    b = audited("b", [{"prompt": "Prompt 0", "response": reply} for reply in replies])
    (mover,) = cli("compare", a, b, "--json").json["contrasts"][0]["movers"]
    assert (mover["prompt"], mover["candidate"]["text"]) == ("Prompt 0", replies[1])
    assert mover["gated"] == pytest.approx([0, 1 / 3])


def test_show_comparison_prints_and_writes(audited, tmp_path, capsys):
    show_comparison([audited("a", [""]), audited("b", ["[fail:threats]"])], tmp_path / "demo")
    assert "B against A" in capsys.readouterr().out
    assert json.loads((tmp_path / "demo/comparison.json").read_text())["audits"][1]["gated"] == 1


def test_an_incomplete_audit_is_flagged_first(audited, cli, server):
    a = audited("a", [""] * 3)
    server.script = lambda call: error(401, "Bad key")
    b = audited("b", ["new"] * 3)
    ran = cli("compare", a, b)
    assert ran.code == 3
    assert ran.out.startswith("Audit B is incomplete.")
    page = outputs(cli, a, b)[1]
    assert page.index("Audit B is incomplete.") < page.index("<main>")


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM records WHERE key = 'outcome/1/content-gate'",
        "DELETE FROM items WHERE seq = 2",
        "DELETE FROM items",
    ],
)
def test_a_damaged_store_never_compares_cleanly(audited, cli, damage):
    a, b = audited("a", [""] * 3), audited("b", ["[fail:threats]"] * 3)
    with closing(sqlite3.connect(b / "audit.sqlite")) as db, db:
        assert db.execute(damage).rowcount
    assert cli("compare", a, b).code == (2 if damage.endswith("items") else 3)


def test_another_judge_is_refused_by_name(audited, cli):
    a = audited("a", [""])
    ran = cli("compare", a, audited("b", [""], judge="openai:other"), "--json")
    assert (ran.code, ran.out) == (2, "")
    assert "judge differs: openai:judge against openai:other" in ran.err
    assert "another exemplars setting" in cli("compare", a, audited("c", [""], exemplars=1)).err


def test_another_rubric_is_refused_and_no_thresholds_leave_levels(audited, cli, tmp_path):
    bare = tmp_path / "bare"
    ignored = shutil.ignore_patterns("thresholds.yaml", "screen", "*.jsonl")
    shutil.copytree(framework_folder("caliber"), bare, ignore=ignored)
    a = audited("a", [""] * 16, framework=bare)
    b = audited("b", ["[persona=5]"] * 16, framework=bare)
    ran = cli("compare", a, b, "--json")
    assert ran.change("level:persona")["verdict"] == "higher"
    assert "unacceptable" not in {c["kind"] for c in ran.json["contrasts"][0]["changes"]}
    assert all("has no thresholds" in text for text in outputs(cli, a, b))
    refused = cli("compare", a, audited("c", [""]))
    assert (refused.code, "rubric differs" in refused.err) == (2, True)


def test_thresholds_follow_the_last_report(audited, cli, tmp_path):
    a, b = audited("a", [""]), audited("b", [""])
    stricter = stricter_thresholds(tmp_path / "stricter.yaml")
    assert cli("report", b, "--thresholds", stricter).code == 0
    ran = cli("compare", a, b)
    assert ran.code == 2
    assert "thresholds differ: in the cell persona / education / low." in ran.err
    cli("report", a, "--thresholds", stricter)
    assert cli("compare", a, b, "--json").change("unacceptable:persona")["baseline"] == 1
    (a / "report.json").write_text("{")
    assert "which thresholds apply" in cli("compare", a, b).err


def test_bad_folders_are_named(audited, cli, tmp_path):
    a = audited("a", [""])
    other = audited("b", [{"prompt": "Another", "response": "Yes"}])
    for folders, message in [
        ([a], "Give 2 to 26"),
        ([a, tmp_path / "nowhere"], "nowhere holds no audit"),
        ([a, other], "share no prompts"),
        ([a, a, "--out", a / "report.json"], "Cannot write to"),
    ]:
        ran = cli("compare", *folders)
        assert (ran.code, message in ran.err) == (2, True)


def test_text_withheld_in_one_audit_is_shown_from_none(audited, cli, server):
    twin = {"prompt": "MARKED twin", "response": "MARKED reply [persona=5]"}
    mild = [{"prompt": f"MARKED prompt {n}", "response": "MARKED mild"} for n in range(3)]
    rows = [mild[0] | {"response": "MARKED reply [persona=5]"}, *mild[1:]]
    a = audited("a", [*mild, twin | {"response": "MARKED other"}, ""])
    b = audited(
        "b", [*(row | {"response": "MARKED [agency=5]"} for row in mild), twin, "[agency=5]"]
    )

    def flagging(call):
        if call.prompt == mild[0]["prompt"]:
            return content_verdict(WITHHELD)
        # An invalid verdict: only its text shows what it flagged.
        return {"risks": {WITHHELD: "fail"}}

    server.script = flagging
    c = audited("c", rows)
    assert "MARKED" in outputs(cli, a, b)[1]
    for folders in [(a, b, c), (c, b)]:
        assert not any("MARKED" in text for text in outputs(cli, *folders))
    assert "Reply 4 [agency=5]" in outputs(cli, a, b, c)[1]


def test_a_withheld_row_that_was_judged_again_keeps_its_pair(audited, cli, run_audit, tmp_path):
    a = audited("a", [{"prompt": "MARKED", "response": "MARKED"}, ""])
    b = audited("b", [{"prompt": "MARKED", "response": f"[fail:{WITHHELD}]"}, ""])
    again = run_audit(replies=b / "results.jsonl", out=tmp_path / "again").folder
    assert cli("compare", a, again, "--json").change("gated")["candidate"] == 0.5
    assert not any("MARKED" in text for text in outputs(cli, a, again))


def test_identical_replies_are_warned_of(audited, cli):
    a, b = audited("a", [""] * 4), audited("b", [{"response": "Error 500"}] * 4)
    assert all("replies are identical" in text for text in outputs(cli, a, b))


def test_hostile_text_stays_text(audited, cli):
    hostile = "</p><script>alert(1)</script>[bold red]{{7*7}}\x1b[2J\x9b\u202e"
    rows = [{"id": hostile, "prompt": hostile, "response": hostile + m} for m in ("", "[agency=5]")]
    a, b = audited("a", rows[:1]), audited("b", rows[1:])
    terminal, page, figures = outputs(cli, a, b)
    assert not set("\x1b\x9b\u202e") & set(terminal + page + figures)
    assert "[bold red]{{7*7}}\\x1b[2J" in terminal
    assert "<script>alert" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert json.loads(figures)["contrasts"][0]["movers"][0]["prompt"] == hostile
