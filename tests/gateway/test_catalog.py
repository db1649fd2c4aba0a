import shutil

import pytest

from aia_services.gateway.catalog import load_catalog
from aia_shared.errors import InputError
from aia_shared.framework import framework_folder


def test_without_a_file_only_the_local_judge_and_bundled_frameworks_are_offered():
    catalog = load_catalog(None)
    assert (catalog.targets, catalog.default_judges) == ({}, ("local",))
    assert catalog.default_framework == "caliber"
    assert "cognitive-agency" in catalog.frameworks
    assert catalog.panel()[0].screen
    with pytest.raises(InputError, match="none configured"):
        catalog.target("openai:any")


def test_paths_are_relative_to_the_file(tmp_path):
    shutil.copytree(framework_folder("cognitive-agency"), tmp_path / "ours")
    (tmp_path / "bot.yaml").write_text(
        'url: http://127.0.0.1:1/chat\nbody: {text: "{{prompt}}"}\nreply: text\n'
    )
    (tmp_path / "gateway.yaml").write_text(
        "targets: {bot: bot.yaml}\njudges: {a: 'openai:a', b: 'anthropic:b'}\n"
        "default_judges: [b, a]\nframeworks: {ours: ours, caliber: caliber}\n"
    )
    catalog = load_catalog(tmp_path / "gateway.yaml")
    assert catalog.target("bot").label == "bot"
    assert [judge.label for judge in catalog.panel()] == ["anthropic:b", "openai:a"]
    assert catalog.offered().source == str(tmp_path / "ours")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("target: {}", "target: no such field"),
        ("targets: {bot: local}", "targets.bot: `local` is a judge"),
        ("judges: {a: {kind: openai}}", "judges.a: .*model"),
        ("default_judges: [absent]", "absent is not under `judges`"),
        ("frameworks: {a: nowhere}", "No framework at"),
        ("limits: {body_bytes: 1}", "limits.body_bytes"),
        ("monitors: {live: {samplng: {}}}", "monitors.live.samplng: no such field"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, text, message):
    (tmp_path / "gateway.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_catalog(tmp_path / "gateway.yaml")
