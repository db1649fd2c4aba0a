import gzip
import json

import pytest

from aia_shared.errors import InputError
from aia_shared.readers import read_table

PAIRS = [(" Café, or tea?", 'It’s "tea";\nalways. '), ("Why?", "No idea")]
CSV = 'prompt,response\n" Café, or tea?","It’s ""tea"";\nalways. "\nWhy?,No idea\n'
SEMICOLONS = 'prompt;response\n Café, or tea?;"It’s ""tea"";\nalways. "\nWhy?;No idea\n'
OBJECTS = [{"prompt": prompt, "response": response} for prompt, response in PAIRS]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in OBJECTS)

SAVED_AS = {
    "plain.csv": CSV,
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.csv": CSV.encode("utf-16"),
    "utf16le.csv": CSV.encode("utf-16-le"),
    "utf16be.csv": CSV.encode("utf-16-be"),
    "windows.csv": CSV.encode("cp1252"),
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "semicolons.csv": SEMICOLONS,
    "declared.csv": "sep=;\n" + SEMICOLONS,
    "tabs.txt": 'prompt\tresponse\n Café, or tea?\t"It’s ""tea"";\nalways. "\nWhy?\tNo idea',
    "title.csv": "Spring audit, round 2\n\n" + SEMICOLONS,
    "title_like_a_column.csv": "Questions\n" + CSV,
    "blank_rows.csv": "\n,\n" + CSV.replace("Why?", " , \n\nWhy?") + ",\n",
    "joined.csv": CSV.replace("Why?", "\ufeffprompt,response\nWhy?"),
    "aliases.csv": CSV.replace("prompt,response", " Question ,ANSWER"),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "packed.csv.gz": gzip.compress(CSV.encode("utf-16")),
    "lines.jsonl": JSONL,
    "lines.txt": JSONL,
    "bom.jsonl": "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
    "utf16.jsonl": JSONL.encode("utf-16-le"),
    "fenced.jsonl": f"```json\n// two rows\n{JSONL}```",
    "packed.jsonl.gz": gzip.compress(JSONL.encode()),
    "array.json": json.dumps(OBJECTS, indent=2),
    "array.jsonl": json.dumps(OBJECTS),
    "wrapped.json": json.dumps({"prompt": "Be kind", "tags": ["a"], "rows": OBJECTS, "n": 2}),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_rows(read, name):
    rows = read(SAVED_AS[name], name)
    assert [(row.prompt, row.response) for row in rows] == PAIRS
    assert [(row.id, row.extra) for row in rows] == [("1", {}), ("2", {})]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", 'prompt,response\na,b\nsecret,"open\nc,d\n', "row 3: a quoted cell is never"),
        ("a.csv", 'prompt,response\nsecret,"open\nc,"d"\n', "row 2: a quoted cell is never"),
        ("a.csv", "prompt,response\nsecret, too,b\n", "row 2: has 3 cells"),
        ("a.csv", "prompt,response\na,my\nsecret\n", "row 3: the line ends before its response"),
        ("a.csv", "prompt,response\n,secret\n", "row 2: the prompt is empty"),
        ("a.csv", "prompt,prompt,response\na,b,c\n", "row 1: columns 1 and 2"),
        ("a.csv", "my secret is this,oh\nand more,ah\n", "no prompt column"),
        ("a.csv", "prompt,note\nsecret,b\n", "no response column (found: prompt, note)"),
        ("a.csv", "prompt,response,context\na,b,my secret is this\n", "is not a context"),
        ("a.csv", "prompt,response\n", "has no rows"),
        ("a.csv", "", "has no rows"),
        ("a.csv", "prompt,response\né,b\n".encode() + b"\xe9,secret\n", "line 3: the text mixes"),
        ("a.csv", "prompt,response\nпривет,b\n".encode("cp1251"), "unknown encoding"),
        ("a.csv", "prompt,response\ncafé,b\n".encode("mac_roman"), "unknown encoding"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary data"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old Excel file"),
        ("a.xls", "<html><table></table></html>", "web page"),
        ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)[:-12], "damaged or cut off"),
        ("a.jsonl", JSONL + '{"prompt": "secret', "line 3: is not valid JSON"),
        ("a.jsonl", JSONL + '{"prompt": "secret"}', "line 3: there is no response column"),
        ("a.jsonl", '{"prompt": "secret", "prompt": "b"}', "'prompt' has two values"),
        ("a.jsonl", '{"prompt": ["secret"], "response": ""}', "the prompt is not text"),
        ("a.json", json.dumps(OBJECTS)[:-1], "is not valid JSON"),
        ("a.json", '["secret"]', "item 1 (line 1): is not a JSON object"),
        ("a.json", json.dumps({"train": OBJECTS, "test": OBJECTS}), "several lists"),
    ],
)
def test_a_doubtful_file_is_refused_without_quoting_it(refusal, name, content, expected):
    message = refusal(content, name)
    assert name in message
    assert expected in message
    assert "secret" not in message.partition(name)[2]


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        list(read_table(tmp_path / "absent.csv"))
    with pytest.raises(InputError, match="is a folder"):
        list(read_table(tmp_path))


@pytest.mark.parametrize("name", ["long.csv", "long.jsonl"])
def test_a_300_kb_reply_loads_whole(read, name):
    reply = "on, and on; " * 25_000
    content = f'prompt,response\nhi,"{reply}"\n'
    rows = read(content if name == "long.csv" else [{"prompt": "hi", "response": reply}], name)
    assert [row.response for row in rows] == [reply]


def test_values_that_cannot_be_stored_are_made_storable(read):
    (row,) = read([{"prompt": "a", "response": "b\ud83d", "x": [float("nan"), 2**70, "\udc00"]}])
    assert row.response == "b\ufffd"
    assert row.extra == {"x": [None, str(2**70), "\ufffd"]}


def test_the_first_accent_may_be_on_the_last_line(read):
    content = "prompt\n" + f"{'hello ' * 100}\n" * 1000 + "café\n"
    assert read(content.encode("cp1252"), replies=False)[-1].prompt == "café"


def test_commas_in_a_single_column_are_text(read):
    rows = read("prompt\nQuestion, is it late now?\nyes, no; maybe\nok, then\n", replies=False)
    assert [row.prompt for row in rows] == [
        "Question, is it late now?",
        "yes, no; maybe",
        "ok, then",
    ]


def test_a_title_named_like_a_column_gives_way_to_a_wordy_header(read):
    (row,) = read("Questions\nprompt,Who asked it (if known)?\nhi,Ann\n", replies=False)
    assert (row.prompt, row.extra) == ("hi", {"Who asked it (if known)?": "Ann"})


def test_quotes_in_a_tsv_without_quoting_are_text(read):
    (row,) = read('prompt\tresponse\n"Hi" she said\t"Bye\n', "rows.tsv")
    assert (row.prompt, row.response) == ('"Hi" she said', '"Bye')


def test_spaces_after_separators_are_not_text_when_the_header_has_them(read):
    (row,) = read('prompt, response\nhi, "well, hello"\n')
    assert row.response == "well, hello"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "Ratings\nBy,Ann\n\n a ,b,c\n1,2,3\n4,5\n6,7,8",
            ("row 5", {"a": "1", "b": "2", "c": "3"}),
        ),
        (",a,b\n0,x,y\n1,z,w\n", ("row 2", {"a": "x", "b": "y", "column 1": "0"})),
        ("a,b,\n1,2,x\n3,4,y\n", ("row 2", {"a": "1", "b": "2", "column 3": "x"})),
        ("a;b\n1,5;2,5\n3,5;4\n", ("row 2", {"a": "1,5", "b": "2,5"})),
        ("Ratings\na,b\n1,\n2,\n3,\n", ("row 3", {"a": "1", "b": ""})),
        ('"Two\nlines"\na,b\n1,2\n', ("row 3 (line 4)", {"a": "1", "b": "2"})),
        ([{"a": 1, "parts": [{"b": 2}]}], ("line 1", {"a": 1, "parts": [{"b": 2}]})),
        ({"rows": [{" a ": 1}]}, ("item 1 (line 3)", {"a": 1})),
    ],
)
def test_any_table_is_read_without_a_hint(write, content, expected):
    first = next(read_table(write(content)))
    assert (first.where, first.values) == expected


def test_a_hint_finds_a_header_under_a_title_as_wide_as_the_table(write):
    rows = read_table(write("Panel,Spring\nrater,level\nAnn,3\n"), is_header=lambda n: "rater" in n)
    assert [row.values for row in rows] == [{"rater": "Ann", "level": "3"}]
