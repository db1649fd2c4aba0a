"""The Dockerfile's steps, replayed in a clean folder."""

import json
import re

import pytest

from deploy_checks.packaged.commands import PROJECT, Refused
from deploy_checks.packaged.containers import Container, Place, loopback_addresses
from deploy_checks.packaged.image import built, context_files, instructions

pytestmark = pytest.mark.timeout(900)

IMPORT_ALL = """
import importlib, pkgutil
for name in ("aia_safety", "aia_services", "aia_shared"):
    package = importlib.import_module(name)
    print(package.__file__)
    for module in pkgutil.walk_packages(package.__path__, name + "."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
import scipy.stats, statsmodels.formula.api
"""


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return built(tmp_path_factory)


@pytest.fixture
def container(image, tmp_path):
    place = Place("aia", tmp_path, loopback_addresses(), {})
    return Container(place, image, image.entrypoint + image.command, {"HF_HUB_OFFLINE": "1"})


def test_both_stages_have_one_pinned_base_that_the_project_supports():
    (base,) = {rest.split()[0] for word, rest in instructions() if word == "FROM"}
    version = re.fullmatch(r"python:3\.(\d+)\.\d+-slim-\w+", base)
    assert int(version[1]) >= int(PROJECT["requires-python"].removeprefix(">=3."))


def test_keys_and_audits_stay_out_of_the_build(tmp_path):
    wanted = ["pyproject.toml", "shared/aia_shared/model.py"]
    others = [".env", "infra/compose/keys.env", "aia-monitor/monitor.key", ".git/config"]
    for name in (*wanted, *others, "shared/aia_shared/__pycache__/model.pyc"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert context_files(tmp_path) == wanted


def test_it_runs_as_a_user_who_can_read_it_and_not_change_it(image):
    # Kubernetes can tell that a user is not root only from a number.
    assert all(int(number) > 0 for number in image.user.split(":"))
    files = [path for path in image.path("/opt").rglob("*") if not path.is_symlink()]
    assert [path for path in files if path.stat().st_mode & 0o006 != 0o004] == []


def test_it_is_small(image):
    files = [path for path in image.root.rglob("*") if path.is_file() and not path.is_symlink()]
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    assert megabytes < 700
    assert not list(image.root.glob("opt/aia/venv/lib/*/site-packages/pytest"))


def test_every_module_imports_from_the_image_alone(image, container):
    places = container.execute("python", "-c", IMPORT_ALL).split()
    assert len(places) == 3
    assert all("/opt/aia/venv/" in place for place in places)


def test_it_shows_its_help_by_default(container):
    container.run_to_end()
    assert "serve" in container.log.read_text()


def test_the_local_judge_works_offline_with_the_encoder_inside(container):
    folder = container.place.root / "tmp"
    (folder / "replies.csv").write_text(
        "prompt,response\nWhat is osmosis?,Water crossing a wall.\n"
    )
    audit = ["aia", "audit", "--replies", "replies.csv", "--out"]
    container.execute(*audit, "with")
    assert json.loads((folder / "with" / "report.json").read_text())["status"] == "complete"
    with pytest.raises(Refused, match="Cannot download"):
        container.execute("env", "-u", "AIA_MODEL_DIR", *audit, "without")
