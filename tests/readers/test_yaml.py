"""The YAML files that people write: settings, endpoints, thresholds and frameworks."""

import pytest

from aia_shared import yamlfile
from aia_shared.endpoints import RemoteSpec
from aia_shared.errors import InputError

ALIASES = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: " + "b" * yamlfile.MAX_BYTES, "5,000,000 bytes"),
        ("a: " + "[" * 51 + "]" * 51, "50 levels"),
        ("a: " + "[" * 100_000, "50 levels"),
        (ALIASES, "500,000 values"),
        ("a: &a [*a]", "contains itself"),
        ("a: 1\nb: 2\na: 3", "line 3.*appears twice"),
        ("a: {{prompt}}", "must be in quotes"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
    ],
    ids=["large", "deep", "endless", "aliases", "a loop", "a key twice", "a placeholder", "code"],
)
def test_a_file_past_a_limit_or_with_two_readings_is_refused(tmp_path, text, cause):
    (path := tmp_path / "file.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        yamlfile.read_yaml(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_editor_s_encoding_changes_nothing(tmp_path, encoding):
    (path := tmp_path / "file.yaml").write_bytes("a: |\r\n  Zoé\r\n  two\r\n".encode(encoding))
    assert yamlfile.read_yaml(path) == {"a": "Zoé\ntwo\n"}


@pytest.mark.parametrize(
    "content",
    ["Ты помощник.".encode("cp1251"), "Zoé ".encode() + "Zoé".encode("cp1252"), b"PK\3\4\0\0\b"],
    ids=["another alphabet", "two encodings", "a word processor's file"],
)
def test_a_system_prompt_is_refused_rather_than_garbled(tmp_path, content):
    (path := tmp_path / "prompt.txt").write_bytes(content)
    with pytest.raises(InputError, match="UTF-8"):
        yamlfile.read_text(path)


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("a:\n\tb: 1", "not tabs"),
        ("```yaml\na: 1\n```", "Remove the lines"),
        ("a:\xa01\nb: 2", "non-breaking"),
        ("headers: {X-Version: 2024-01-01}", "X-Version: .* in quotes"),
    ],
)
def test_a_common_slip_is_named(tmp_path, text, fix):
    (path := tmp_path / "file.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=fix):
        yamlfile.validated(RemoteSpec, yamlfile.read_yaml(path), path)
