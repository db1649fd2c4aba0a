import json

import pytest

from aia_shared.errors import InputError
from aia_shared.framework import load_framework
from aia_shared.readers import read_rows


@pytest.fixture(scope="session")
def framework():
    return load_framework("caliber")


@pytest.fixture
def write(tmp_path):
    """Saves bytes or text as they are, a list as JSONL and a dict as JSON."""

    def write(content, name=None):
        default = "rows.csv"
        if isinstance(content, list):
            content, default = "".join(json.dumps(row) + "\n" for row in content), "rows.jsonl"
        elif isinstance(content, dict):
            content, default = json.dumps(content, indent=1), "rows.json"
        path = tmp_path / (name or default)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write, framework):
    def read(content, name=None, *, replies=True, **options):
        return list(read_rows(write(content, name), framework, replies=replies, **options))

    return read


@pytest.fixture
def refusal(read):
    def refusal(content, name=None, **options):
        with pytest.raises(InputError) as caught:
            read(content, name, **options)
        return str(caught.value)

    return refusal
