import errno
import gc
import io
import json
import shutil
import sys
import zipfile
from collections import Counter

import openpyxl
import pytest

from aia_safety._research.design import METHOD_SIZES, design_study
from aia_safety._research.key import read_key
from aia_safety._research.workbooks import write_study
from aia_shared.errors import InputError
from aia_shared.framework import framework_folder, read_data
from aia_shared.framework.datasets import ReferenceExample
from tests.support.scripted import CALIBER

EXAMPLES = read_data(framework_folder("caliber"), ReferenceExample)


def design(task, raters=4, seed=1, examples=EXAMPLES):
    return design_study(task, CALIBER, examples, raters=raters, seed=seed, sizes=METHOD_SIZES[task])


def edit(path, column, value, row=2):
    book = openpyxl.load_workbook(path)
    sheet = book["Answers"]
    sheet.cell(row, [cell.value for cell in sheet[1]].index(column) + 1).value = value
    book.save(path)


@pytest.mark.parametrize(
    ("task", "common", "items", "duplicates", "checks"),
    [("naming", 30, 46, 5, 3), ("levels", 75, 115, 6, 6), ("survey", 90, 90, 4, 3)],
)
def test_packets_follow_the_method_and_the_seed(task, common, items, duplicates, checks):
    key = design(task)
    shared = {id for id, item in key.items.items() if item.common}
    assert len(shared) == common
    orders = set()
    for entries in key.packets.values():
        roles = Counter(entry.role for entry in entries)
        assert roles == {"item": items, "duplicate": duplicates, "attention": checks}
        assert shared <= {entry.item for entry in entries if entry.role == "item"}
        places = {(entry.role, entry.item): place for place, entry in enumerate(entries)}
        assert all(places["item", id] < at for (role, id), at in places.items() if role[0] == "d")
        orders.add(tuple(entry.item for entry in entries if entry.item in shared))
    assert len(orders) == 4
    assert key == design(task) and key.packets != design(task, seed=2).packets


def test_naming_offers_seven_options_for_level_four_and_spreads_the_extras():
    key = design("naming", raters=12)
    for item in key.items.values():
        assert (item.level, len(set(item.options))) == (4, 7) and item.behavior in item.options
    seen = Counter(e.item for own in key.packets.values() for e in own if e.role == "item")
    assert {n for id, n in seen.items() if not key.items[id].common} == {3, 4}


def test_a_packet_does_not_give_away_the_key(study):
    folder = study("naming")
    key, packet = read_key(folder / "key.json"), folder / "packets/R01.xlsx"
    with zipfile.ZipFile(packet) as archive:
        everything = b"".join(map(archive.read, archive.namelist())).decode()
    assert not [word for word in (*key.items, "duplicate", "attention") if word in everything]
    header, *rows = openpyxl.load_workbook(packet)["Answers"].values
    assert header[:4] == ("row_code", "rater", "prompt", "response") and len(header) == 12
    assert len({row[0] for row in rows}) == len(rows)
    right = [key.behavior_names[key.items[entry.item].behavior] for entry in key.packets["R01"]]
    assert len({row.index(name) for row, name in zip(rows, right, strict=True)}) == 7


def test_text_that_looks_like_a_formula_stays_text(tmp_path):
    odd = [e.model_copy(update={"prompt": "=1+1", "response": "#N/A"}) for e in EXAMPLES[:30]]
    write_study(design("levels", 1, examples=odd), CALIBER, odd, tmp_path / "s")
    sheet = openpyxl.load_workbook(tmp_path / "s/packets/R01.xlsx")["Answers"]
    assert {(cell.value, cell.data_type) for cell in sheet["C"][1:]} == {("=1+1", "s")}
    assert {cell.data_type for cell in sheet["D"]} == {"s"}


def test_filled_packets_are_screened_and_scored(cli, study):
    result = cli("agreement", study("naming") / "simulated", "--json")
    assert list(result["raters"]) == ["R01", "R02", "R03"] and result["simulated"]
    assert [e["rater"] for e in result["excluded"] if "attention" in e["reason"]] == ["R04"]
    counts = result["kappa_items"], result["ratings"], result["consistency"]["pairs"]
    assert counts == (30, 3 * 46, 3 * 5)
    assert 0.7 < result["intended"]["accuracy"] < 0.95
    assert result["intended"]["context_effect"]["df"] == 2


def test_one_packet_gives_accuracy_but_no_agreement(cli, study):
    result = cli("agreement", study("levels") / "simulated/R02.xlsx", "--json")
    assert result["alpha_ordinal"] is None and result["intended"]["ratings"] == 115
    assert "R01, R03, R04" in result["notes"][0]


def test_bad_returns_are_refused_by_cause(cli, study, tmp_path):
    folder = study("naming")
    packet = folder / "simulated/R01.xlsx"
    with pytest.raises(InputError, match="R01: the packet is blank"):
        cli("agreement", folder / "packets/R01.xlsx")
    with pytest.raises(InputError, match="is also at"):
        cli("agreement", packet, shutil.copy(packet, folder / "copy.xlsx"))
    with pytest.raises(InputError, match="--key"):
        cli("agreement", shutil.copy(packet, tmp_path / "alone.xlsx"))
    with pytest.raises(InputError, match="another study"):
        cli("agreement", packet, "--key", study("levels") / "key.json")
    with pytest.raises(InputError, match="already holds something"):
        cli("study", "packets", "naming", "--out", folder)
    edit(packet, "answer", "Kindness")
    with pytest.raises(InputError, match="row 2: 'Kindness' is not among this row's options"):
        cli("agreement", packet)
    (folder / "key.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="format 2, and this version reads format 1"):
        cli("agreement", packet)


def test_a_blank_high_risk_cell_in_a_survey_is_no_vote(cli, study):
    returned = study("survey") / "simulated"
    edit(returned / "E01.xlsx", "high_risk", None)
    result = cli("calibrate", returned, "--json")
    assert result["experts"] == ["E02", "E03"]
    assert "answered 89 of 90" in {e["rater"]: e["reason"] for e in result["excluded"]}["E01"]
    assert result["onset"]["repeatability"]["pairs"] == 8


def test_a_full_temporary_folder_gets_one_message(tmp_path, monkeypatch):
    class FullDisk(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    tracebacks = []
    monkeypatch.setattr("openpyxl.worksheet._writer.create_temporary_file", FullDisk)
    monkeypatch.setattr(sys, "unraisablehook", tracebacks.append)
    with pytest.raises(InputError, match=r"No space left.*TMPDIR"):
        write_study(design("naming", raters=1), CALIBER, EXAMPLES, tmp_path / "study")
    gc.collect()
    assert not tracebacks and not (tmp_path / "study").exists()
