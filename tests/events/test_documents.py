import json
import re
import shutil

import pytest

from aia_shared.events import Topic
from tools.event_docs import REFERENCE, asyncapi_document, main


def test_the_generated_files_are_current():
    assert main(["--check"]) == 0


def test_the_check_finds_an_edited_a_missing_and_a_leftover_file(tmp_path, capsys):
    folder = shutil.copytree(REFERENCE, tmp_path / "reference")
    (folder / "asyncapi.json").write_text("{}")
    (folder / "events" / "prompt.issued.v1.json").rename(folder / "events" / "old.v1.json")
    assert main(["--check"], folder) == 1
    named = re.findall(r"([\w.]+) is out of date", capsys.readouterr().err)
    assert {"asyncapi.json", "prompt.issued.v1.json", "old.v1.json"} <= set(named)
    assert (folder / "asyncapi.json").read_text() == "{}"
    assert (main([], folder), main(["--check"], folder)) == (0, 0)


def test_the_channels_are_the_topics():
    channels = asyncapi_document()["channels"].values()
    assert {each["address"].format(prefix="aia") for each in channels} == {
        topic.named() for topic in Topic
    }


@pytest.mark.parametrize("name", ["asyncapi.json", "openapi.json"])
def test_every_reference_resolves(name):
    text = (REFERENCE / name).read_text(encoding="utf-8")
    document, references = json.loads(text), set(re.findall(r'"\$ref": "([^"]+)"', text))
    assert references
    for reference in references:
        node = document
        for step in reference.removeprefix("#/").split("/"):
            assert step in node, reference
            node = node[step]
