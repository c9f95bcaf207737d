"""One small finished workflow, for the tests in the group `workflow`."""

import shutil

import pytest
from workflow_tools import SMALL, project, snakemake


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("a folder's name"), SMALL)
    snakemake(folder)
    return folder


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")
