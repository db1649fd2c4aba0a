import shutil

import pytest

from aia_shared.framework import framework_folder
from aia_shared.screen import Screen


@pytest.fixture(scope="session")
def folder():
    return framework_folder("caliber") / "screen"


@pytest.fixture(scope="session")
def screen(folder):
    return Screen.load(folder)


@pytest.fixture
def copy(folder, tmp_path):
    """A screen folder that a test may change."""
    return shutil.copytree(folder, tmp_path / "screen")
