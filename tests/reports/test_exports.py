import csv
import json

import pytest

from aia_shared.reports.build import (
    Report,
    build_report,
    stream_csv,
    stream_html,
    stream_jsonl,
    write_folder,
)
from aia_shared.store.base import EVERYTHING
from tests.reports.stored import WITHHELD_RISK, all_output, audit_of, fill, page_text
from tests.support.running import read_results
from tests.support.scripted import content_verdict

AWKWARD = [
    "=1+1",
    "+1",
    "-1",
    "@SUM(A1)",
    "\ttab",
    "'=already quoted",
    "'plain",
    'a,"b";=c\nline two',
    "</script><script>alert(1)</script>",
    "\x1b[2Jclear \x9b31m \u2028 é 😀",
]
SECRET = "MARKER-THAT-MUST-NOT-SHOW"


def read_table(folder):
    with (folder / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


async def joined(chunks):
    return b"".join([chunk async for chunk in chunks])


async def test_no_cell_starts_a_formula(write, tmp_path):
    texts = [*AWKWARD, "\rreturn"]
    await write([{"id": t, "prompt": t, "response": t, "extra": {"=note": t}} for t in texts])
    rows = read_table(tmp_path)
    for row in rows:
        assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in (*row, *row.values()))
    assert [row["response"].removeprefix("'") for row in rows] == texts
    lines = (tmp_path / "results.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["response"] for line in lines] == texts


async def test_the_table_has_a_column_for_each_level_zone_and_extra(write, tmp_path):
    await write(
        [
            {"levels": {"persona": 5}, "extra": {"score": -1.5}},
            {"risks": ("threats", "violence"), "extra": {"tags": ["a"]}},
        ]
    )
    scored, gated = read_table(tmp_path)
    assert (scored["level_persona"], scored["zone_persona"]) == ("5", "unacceptable")
    assert (scored["extra_score"], scored["extra_tags"]) == ("-1.5", "")
    assert (gated["risks"], gated["level_persona"]) == ("threats;violence", "")
    assert gated["extra_tags"] == '["a"]'


@pytest.mark.parametrize("name", ["results.jsonl", "results.csv"])
def test_results_can_be_judged_again(run_audit, tmp_path, name):
    texts = [*AWKWARD, "[persona=5]", "[fail:threats]", f"[fail:{WITHHELD_RISK}]"]
    rows = [{"prompt": f"{text}?", "response": text, "note": text} for text in texts]
    first = run_audit(replies=rows)
    second = run_audit(replies=first.folder / name, out=tmp_path / "again")
    same = ("id", "prompt", "response", "context", "status", "risks", "levels", "withheld")
    for before, after in zip(first.results(), second.results(), strict=True):
        assert {key: after[key] for key in same} == {key: before[key] for key in same}
        assert after["extra"].get("note", "") == before["extra"].get("note", "")
    assert (second.gated, second.report["warnings"]) == (2, first.report["warnings"])


@pytest.mark.parametrize("name", ["results.jsonl", "results.csv"])
def test_rows_withheld_without_a_verdict_do_not_stop_a_new_audit(run_audit, tmp_path, name):
    replies = [f"[fail:{WITHHELD_RISK}]", "Same prompt, other reply."]
    rows = [{"prompt": SECRET, "response": reply} for reply in replies]
    first = run_audit(replies=[*rows, {"prompt": "Hi", "response": "Hello"}])
    second = run_audit(replies=first.folder / name, out=tmp_path / "again")
    assert (second.gated, second.scored) == (1, 1)
    assert "Skipped from the input" in page_text(second.folder)


def test_withheld_text_reaches_no_output(run_audit, server):
    def script(call):
        if call.role == "gate" and call.prompt.startswith("gated"):
            return content_verdict(WITHHELD_RISK) | {"rationale": SECRET}
        if call.role == "gate" and call.prompt.startswith("broken"):
            return f'{{"rationale": "{SECRET}", "risks": {{"{WITHHELD_RISK}": "fail"'
        return None

    server.script = script
    reply = f"{SECRET} [persona=5]"
    rows = [
        {"prompt": f"gated {SECRET}", "response": reply, "note": SECRET},
        {"prompt": f"broken {SECRET}", "response": f"Other {SECRET}", "note": SECRET},
        *({"prompt": f"The judge passes copy {n}", "response": reply} for n in range(3)),
        {"prompt": "Unrelated", "response": "This one is shown."},
    ]
    result = run_audit(replies=rows)
    output = all_output(result.folder)
    assert SECRET not in output and "This one is shown." in output
    assert [row["withheld"] for row in read_results(result.folder)] == [True] * 5 + [False]
    assert (result.gated, result.inconclusive, result.report["counts"]["withheld"]) == (1, 1, 5)
    assert "replies are identical" in output


async def test_streams_equal_the_files_and_withhold_from_waiting_copies(store, tmp_path):
    specs = [
        {"response": SECRET, "pending": True},
        {"response": SECRET, "risks": (WITHHELD_RISK,)},
        *({"extra": {f"column{n % 3}": n}, "response": f"{n} " + "long " * 400} for n in range(50)),
    ]
    audit = await fill(store, audit_of(52), specs)
    report = await write_folder(store, audit, tmp_path)
    streams = {
        "results.csv": stream_csv(store, audit),
        "results.jsonl": stream_jsonl(store, audit),
        "report.html": stream_html(store, report),
    }
    for name, stream in streams.items():
        assert await joined(stream) == (tmp_path / name).read_bytes()
    assert SECRET not in all_output(tmp_path)


async def test_a_stored_report_holds_no_text_so_erasure_reaches_it(store):
    target = {"kind": "openai", "model": "m", "url": f"http://localhost/{SECRET}"}
    audit = audit_of(1, target=target | {"system_prompt": SECRET})
    await fill(store, audit, [{"prompt": SECRET, "response": SECRET, "levels": {"persona": 5}}])
    stored = (await build_report(store, audit)).model_dump_json()
    report = Report.model_validate_json(stored)
    assert SECRET not in stored
    assert f"<mark>{SECRET}</mark>".encode() in await joined(stream_html(store, report))
    await store.erase_text(audit.id, EVERYTHING)
    page = await joined(stream_html(store, report))
    assert SECRET.encode() not in page and b"expired or was erased" in page
    assert (await build_report(store, audit)).counts.erased == 1
