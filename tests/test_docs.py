"""The docs agree with the code."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from aia_safety import AuditOptions
from aia_safety._audit.settings import Settings
from aia_safety.cli import build_app
from tools.reference_docs import pages

ROOT = Path(__file__).parent.parent
WRITTEN = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", WRITTEN, ids=lambda page: page.name)


def test_the_reference_pages_are_current():
    stale = [path.name for path, page in pages().items() if path.read_text("utf-8") != page]
    assert not stale, "run `make docs`"


def test_every_variable_that_the_source_names_is_in_the_reference():
    source = [
        p for folder in ("client", "services", "shared") for p in ROOT.glob(f"{folder}/**/*.py")
    ]
    named = {name for p in source for name in re.findall(r"\bAIA_[A-Z_]+\b", p.read_text("utf-8"))}
    listed = re.findall(r"AIA_[A-Z_]+", (ROOT / "docs/reference/settings.md").read_text("utf-8"))
    assert {name for name in named if not name.endswith("_")} <= set(listed)


def test_the_python_options_are_the_config_file_s_fields():
    options = set(AuditOptions.__annotations__) - {"config", "retry_inconclusive"}
    assert options == set(Settings.model_fields) - {"target"}


def anchors(page):
    titles = re.findall(r"^#+ (.+)$", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@each_page
def test_commands_use_flags_that_exist(page):
    text = page.read_text("utf-8").replace("\\\n", " ")
    blocks = "\n".join(re.findall(r"```(?:sh|bash|console)\n(.*?)```", text, re.DOTALL))
    for line in re.findall(r"^(?:\$ |\S+=\S+ |\.venv/bin/)*aia (.+)$", blocks, re.MULTILINE):
        command = typer.main.get_command(build_app())
        for word in shlex.split(re.split(r" [|>&]+ ", line)[0], comments=True):
            command = getattr(command, "commands", {}).get(word, command)
            flags = {flag for each in command.params for flag in each.opts + each.secondary_opts}
            assert not word.startswith("--") or word.split("=")[0] in {*flags, "--help"}, line


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL
    )
    exec(example, names := {})
    assert (names["result"].planned, names["result"].pending) == (12, 0)
