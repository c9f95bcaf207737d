"""What is made once: a small finished workflow, and an installation of the package.

The tests that use them are in the groups `workflow` and `installed`, so one worker makes each.
"""

import shutil

import pytest
from runner import build
from workflow_tools import SMALL, install, project


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("a folder's name"), SMALL)
    build(folder, compare=True)
    return folder


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    return install(tmp_path_factory.mktemp("installed"))
