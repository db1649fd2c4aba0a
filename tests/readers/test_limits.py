import gzip
import json
import tracemalloc

import pytest

from aia_shared.errors import InputError
from aia_shared.readers import limits, read_rows, read_table


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("depth", [limits.MAX_DEPTH + 1, 100_000])
def test_deep_nesting_is_refused(refusal, depth):
    line = f'{{"prompt": "a", "response": "b", "x": {"[" * depth}{"]" * depth}}}'
    assert "levels deep" in refusal(line, "rows.jsonl")


def test_an_oversized_cell_is_refused(refusal):
    cell = "a" * (limits.MAX_CELL + 1)
    assert "row 2: a cell is longer" in refusal(f"prompt,response\na,{cell}\n")
    assert "line 1: the response is over" in refusal([{"prompt": "a", "response": cell}])


def test_too_many_cells_or_values_are_refused(refusal):
    assert "cells" in refusal("prompt,response\na" + "," * limits.MAX_COLUMNS)
    many = {"prompt": "a", "response": "b", "x": {"y": [None] * 2 * limits.MAX_JSON_VALUES}}
    assert "values" in refusal([many])


@pytest.mark.parametrize(("name", "start"), [("a.csv", "prompt\n"), ("a.json", '{"prompt": "')])
def test_an_endless_line_is_refused_before_it_is_all_read(write, monkeypatch, name, start):
    monkeypatch.setattr(limits, "MAX_RECORD", 200_000)
    path = write(start + "a" * 10_000_000, name)

    def work():
        with pytest.raises(InputError, match="200,000 characters"):
            list(read_table(path))

    assert peak_bytes(work) < 3_000_000


def test_gzip_that_unpacks_too_far_is_refused_in_little_memory(write):
    path = write(gzip.compress(b"a" * 10_000_000) * 100, "rows.csv.gz")

    def work():
        with pytest.raises(InputError, match="unpacks to over"):
            list(read_table(path))

    assert peak_bytes(work) < 3_000_000


@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl", "rows.json"])
def test_a_large_file_streams(write, framework, name):
    rows = [{"prompt": "a", "response": "b" * 5000}] * 2000
    content = {
        "rows.csv": "prompt,response\n" + f"a,{'b' * 5000}\n" * 2000,
        "rows.jsonl": rows,
        "rows.json": json.dumps({"rows": rows}),
    }
    path = write(content[name], name)

    def work():
        assert sum(1 for _ in read_rows(path, framework, replies=True)) == 2000

    assert peak_bytes(work) < 3_000_000
