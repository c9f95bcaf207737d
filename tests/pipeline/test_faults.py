"""Kills, a full disk and damaged files lose no finished work and change no number."""

import os
import resource
import signal
import subprocess
import time

import pandas as pd
import pytest
from runner import build
from workflow_tools import TABLES_ONLY, cached_files, command, numbers, project, snakemake

from langevin_averaging.helpers.errors import CacheError
from langevin_averaging.workflow.planning.plan import Plan
from langevin_averaging.workflow.store import storage

CONFIG = """\
experiments:
  long:
    model: single_index
    k: 3
    d: 12
    n: 800
    methods:
      langevin: {eps: 1, T: 600, n: {from: 200, to: 800, points: 2}}
      sgd: {lr: 0.02, steps: 1.5e7}
    figure: grid
storage: {save_seconds: 0.05}
"""
pytestmark = pytest.mark.xdist_group("faults")


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("undisturbed"), CONFIG)
    build(folder, TABLES_ONLY)
    return numbers(folder)


@pytest.mark.parametrize(
    ("interruption", "method"), [(signal.SIGKILL, "langevin"), (signal.SIGINT, "sgd")]
)
def test_a_killed_run_resumes_to_the_same_numbers(tmp_path, undisturbed, interruption, method):
    process = subprocess.Popen(
        command(project(tmp_path, CONFIG)),
        start_new_session=True,
        stderr=subprocess.DEVNULL,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not list(tmp_path.glob(f"results/runs/**/{method}/**/*.resume")):
        assert process.poll() is None, "the run ended before it saved its state"
        time.sleep(0.02)
    os.killpg(process.pid, interruption)
    assert process.wait(timeout=300) != 0

    files = cached_files(Plan.from_files([tmp_path / "config.yaml"]))
    output = snakemake(tmp_path, "--", *(file for file in files if "/runs/" in file))
    resumed = [line for line in output.splitlines() if line.startswith("Resuming")]
    build(tmp_path, TABLES_ONLY)
    assert any(f"/{method}/" in line for line in resumed)
    pd.testing.assert_frame_equal(numbers(tmp_path), undisturbed, check_exact=True)
    assert not [*tmp_path.rglob("*.resume"), *tmp_path.rglob("*.partial")]


def test_a_failed_write_is_explained_and_the_next_run_finishes(tmp_path, undisturbed):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))  # less than the data set

    done = subprocess.run(
        command(project(tmp_path, CONFIG)),
        preexec_fn=no_room,
        capture_output=True,
        text=True,
    )
    assert done.returncode != 0 and "no room to write results/data/" in done.stderr
    assert not list(tmp_path.glob("results/data/single_index/**/*.npz"))
    build(tmp_path, TABLES_ONLY, compare=True)
    pd.testing.assert_frame_equal(numbers(tmp_path), undisturbed, check_exact=True)


@pytest.mark.parametrize("kind", ["arrays", "table"])
def test_no_prefix_of_a_file_is_taken_for_a_result(tmp_path, kind):
    path = tmp_path / "file"
    getattr(storage, f"save_{kind}")(path, pd.DataFrame({"a": range(50)}), {})
    whole = path.read_bytes()
    for length in range(0, len(whole), 37):
        path.write_bytes(whole[:length])
        with pytest.raises(CacheError, match="truncated"):
            getattr(storage, f"load_{kind}")(path)


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), storage.atomic(path) as file:
        file.write(b"half of the n")
        raise KeyboardInterrupt
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
