import datetime
import gzip
import io
import zipfile

import openpyxl
import pytest

TABLE = [["prompt", "response"], ["hi", "hello"]]


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def edited(content, old, new):
    saved = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as source,
        zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        assert any(old in source.read(name) for name in source.namelist())
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return saved.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_table_under_a_title_keeps_its_ids_and_dates(read, pack):
    sheet = [
        ["Spring audit"],
        [],
        [None, "ID", "Prompt", "Response", "Asked"],
        [None, 7.0, "6 x 7?", 42, datetime.datetime(2025, 1, 31, 9, 30)],
        [],
        [None, 8, "hi"],
    ]
    first, second = read(pack(workbook(sheet)), "rows.xlsx")
    assert (first.id, first.response, first.extra) == ("7", "42", {"Asked": "2025-01-31T09:30:00"})
    assert (second.id, second.response) == ("8", "")


def test_the_sheet_with_the_table_is_found(read):
    assert read(workbook([["Read me"], ["Notes"]], TABLE), "rows.xlsx")[0].response == "hello"


def test_two_sheets_with_a_table_are_refused(refusal):
    assert "several sheets" in refusal(workbook(TABLE, TABLE), "rows.xlsx")


def test_a_formula_counts_only_with_its_saved_result(read, refusal):
    content = workbook([["prompt", "response"], ["sum?", "=1+1"]])
    assert "row 2: cell B2 is a formula with no saved result" in refusal(content, "rows.xlsx")
    calculated = edited(content, b"</f><v />", b"</f><v>2</v>")
    assert read(calculated, "rows.xlsx")[0].response == "2"


def test_a_wrong_stated_size_cuts_nothing(read):
    content = edited(workbook(TABLE), b'ref="A1:B2"', b'ref="A1"')
    assert read(content, "rows.xlsx")[0].response == "hello"


def test_excels_escapes_are_undone(read):
    content = edited(workbook(TABLE), b"hello", b"a_x000D_b")
    assert read(content, "rows.xlsx")[0].response == "a\rb"


def test_a_damaged_workbook_and_another_archive_are_told_apart(refusal):
    assert "damaged" in refusal(workbook(TABLE)[:-200], "rows.xlsx")
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("conversations.json", "[]")
    assert "Unpack it" in refusal(saved.getvalue(), "export.zip")


def test_a_workbook_that_unpacks_too_far_is_refused(refusal):
    content = edited(workbook(TABLE), b"hello", b"a" * 40_000_000)
    assert "unpacks to too much" in refusal(content, "rows.xlsx")
