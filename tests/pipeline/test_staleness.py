"""Whatever has happened to a folder, its tables are those of a build from nothing."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from runner import build
from workflow_tools import command, copy_package, pending, snakemake

from langevin_averaging.workflow.store import storage

pytestmark = pytest.mark.xdist_group("staleness")

TARGET = "results/tables/a/metrics.parquet"
RUN = "results/runs/single_index/link={link}/noise=1/k=1/d=5/n=60/direct/kit.method.find/seed=0.npz"
CONFIG = """\
experiments:
  a:
    model: single_index
    link: {link}
    d: 5
    n: {n}
    seeds: {seeds}
    seeds_per_job: {seeds_per_job}
    inputs: {inputs}
    methods: {{mine: {{function: "kit.method:find", estimators: [average, "reader:read"]}}}}
storage: {{data_mb: {data_mb}, keep_runs: {keep_runs}}}
"""
METHOD = """\
import contextlib, os, sqlite3, time
import langevin_averaging as la
import shift
from . import POWER
def find(problem, seed):
    if flag := os.environ.get("HOLD"):
        open(flag, "w").close()
        while os.path.exists(flag):
            time.sleep(0.02)
    with contextlib.closing(sqlite3.connect(f"weights/{{seed}}.db")) as weights:
        (weight,) = weights.execute("pragma user_version").fetchone()
    found = (problem.y**POWER + shift.BY + {tilt} + weight) @ problem.X
    return la.simulate(lambda theta, rng: theta, d=5, steps=1, chains=1, init=found)
"""
LADDERS = ["{from: 15, to: 60, points: 2}", "{from: 15, to: 60, points: 3}", "auto"]
CHOICES = {
    "link": ["identity", "relu"],
    "n": [60, *LADDERS],
    "seeds": [1, 2, [1]],
    "seeds_per_job": [1, 2],
    "data_mb": [16, 0],
    "keep_runs": ["false", "true"],
    "tilt": [0, 1],
    "power": [1, 3],
    "by": [0, 2],
    "inputs": ['["weights/{seed}.db"]', "[weights]"],
    "weight": [0, 1],  # in the file of seed 0 or 1, which Python does not open
    "other_weight": [0, 1],
    "unread": [0, 1],  # files that look like those that are read
    "lean": [0, 0.2],  # of the user's estimator
    "sign": ["", "-"],  # an edit of the package, which changes a score and no run
}
START = {key: values[0] for key, values in CHOICES.items()}


def write(folder, state):
    (folder / "kit").mkdir(parents=True, exist_ok=True)
    (folder / "config.yaml").write_text(CONFIG.format(**state))
    (folder / "kit/method.py").write_text(METHOD.format(**state))
    (folder / "kit/__init__.py").write_text(f"POWER = {state['power']}")
    (folder / "shift.py").write_text(f"BY = {state['by']}")
    (folder / "reader.py").write_text(f"def read(run): return run.mean + {state['lean']}")
    (folder / "weights").mkdir(exist_ok=True)
    for name, key in (("weights/0", "weight"), ("weights/1", "other_weight"), ("0", "unread")):
        (folder / f"{name}.db").unlink(missing_ok=True)
        with closing(sqlite3.connect(folder / f"{name}.db")) as database:
            database.execute(f"pragma user_version = {state[key]}")
    (folder / "unread.py").write_text(f"BY = {state['unread']}")
    return folder


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """Return a function from a state to the environment that has its version of the package."""
    edited = copy_package(tmp_path_factory.mktemp("edited"))
    scores = edited / "curves/scores.py"
    scores.write_text(scores.read_text().replace("return parity.cred", "return -parity.cred"))
    return lambda state: {"PYTHONPATH": str(edited.parent)} if state["sign"] else {}


def table(folder):
    return pd.read_parquet(folder / TARGET).drop(columns="seconds")


def runs(folder):
    return {file: file.read_bytes() for file in folder.glob("results/*runs/**/*.npz")}


@pytest.fixture(scope="module")
def from_nothing(tmp_path_factory, package):
    @cache
    def built(state):
        folder = write(tmp_path_factory.mktemp("fresh"), json.loads(state))
        build(folder, TARGET, environment=package(json.loads(state)))
        return folder

    no_effect = {key: START[key] for key in ("keep_runs", "data_mb", "seeds_per_job", "unread")}
    return lambda state: built(json.dumps(state | no_effect))


@pytest.fixture
def folder(from_nothing, tmp_path):
    return shutil.copytree(from_nothing(START), tmp_path / "folder")


EDITS = st.sampled_from([(key, value) for key, values in CHOICES.items() for value in values])
MISHAPS = st.tuples(st.sampled_from(["delete", "damage", "copy", "one run"]), st.integers(0, 99))


def happen(folder, state, action, value):
    files = sorted(file for kind in ("npz", "parquet") for file in folder.rglob(f"*.{kind}"))
    if action in CHOICES:
        write(folder, state := state | {action: value})
    elif action == "delete":
        files[value % len(files)].unlink()
    elif action == "damage":
        files[value % len(files)].write_bytes(files[value % len(files)].read_bytes()[:value])
    elif action == "copy":  # as a co-author gets it: no hidden folder, and any time stamps
        shutil.rmtree(folder / ".snakemake", ignore_errors=True)
        for file, offset in zip(
            files, np.random.default_rng(value).random(len(files)), strict=True
        ):
            os.utime(file, (0, time.time() - 1000 * offset * (value % 2)))
    else:
        one_run = state | {"n": 60, "seeds": 1, "seeds_per_job": 1}
        (folder / "one.yaml").write_text(CONFIG.format(**one_run))
        build(folder, RUN.format(**state), configs=["one.yaml"])
    return state


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("STALENESS_EXAMPLES", 8)),
    phases=[Phase.explicit, Phase.generate],
)
@given(st.lists(st.lists(EDITS | MISHAPS, min_size=2, max_size=4), min_size=2, max_size=3))
@example([[("copy", 0), ("seeds", 2)], [("copy", 1), ("link", "relu"), ("seeds", 1)]])
@example([[("weight", 1), ("unread", 1)], [("inputs", "[weights]"), ("weight", 0)]])
@example(
    [[("tilt", 1), ("one run", 0), ("tilt", 0), ("copy", 0)], [("keep_runs", "true"), ("by", 2)]]
)
@example(
    [
        [("n", LADDERS[0]), ("seeds", 2)],
        [("n", LADDERS[1]), ("seeds_per_job", 2)],
        [("sign", "-"), ("keep_runs", "true")],
    ]
)
def test_after_any_history_the_table_is_right_and_the_preview_knew_what_would_run(
    from_nothing, package, tmp_path_factory, history
):
    folder = shutil.copytree(from_nothing(START), tmp_path_factory.mktemp("history") / "folder")
    state = START
    for actions in history:
        for action in actions:
            state = happen(folder, state, *action)
        build(folder, TARGET, environment=package(state), compare=True)
        pd.testing.assert_frame_equal(table(folder), table(from_nothing(state)), check_exact=True)


def test_a_search_simulates_nothing_again_for_a_new_estimator_or_score(
    from_nothing, package, tmp_path
):
    state = START | {"n": "auto", "seeds": 2}
    folder = shutil.copytree(from_nothing(state), tmp_path / "folder")
    before = runs(folder)
    for change in ({"lean": 0.2}, {"sign": "-", "keep_runs": "true"}):
        old, state = table(folder), state | change
        build(write(folder, state), TARGET, environment=package(state))
        assert before.items() <= runs(folder).items() and not table(folder).equals(old)
        pd.testing.assert_frame_equal(table(folder), table(from_nothing(state)), check_exact=True)
    # Those runs are of other code, which counts again without `keep_runs`.
    write(folder, state | {"keep_runs": "false"})
    assert pending(folder, "--", TARGET, environment=package(state))["block"] == 2


def test_a_job_that_outlives_snakemake_does_not_land_on_the_mended_result(folder, from_nothing):
    write(folder, START | {"tilt": 1})
    process = subprocess.Popen(
        command(folder, "--", TARGET),
        env=os.environ | {"HOLD": "holding"},
        stderr=subprocess.PIPE,
    )
    while not (folder / "holding").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGKILL)
    process.wait()
    snakemake(write(folder, START | {"by": 2}), "--", RUN.format(**START))
    build(folder, TARGET)
    (folder / "holding").unlink()
    assert b"your module has changed since this job started" in process.stderr.read()
    assert pending(folder, "--", TARGET) == {}
    pd.testing.assert_frame_equal(table(folder), table(from_nothing(START | {"by": 2})))


def test_damaged_data_hide_no_stale_file_behind_them(folder):
    for kind in ("data/single_index", "estimates"):
        next(folder.glob(f"results/{kind}/**/*.npz")).write_bytes(b"")
    assert set(pending(folder, "--", TARGET)) == {"data", "direct", "estimate", "metrics", "tables"}


def test_files_that_no_function_reads_rerun_nothing(folder):
    write(folder, START | {"unread": 1, "other_weight": 1})
    assert pending(folder, "--", TARGET) == {}


def test_lost_time_stamps_rerun_no_simulation(folder):
    os.utime(next(folder.glob("results/runs/**/*.npz")), (0, 0))
    assert pending(folder, "--", TARGET) == {}


def test_other_random_streams_are_refused_and_not_scored(folder, monkeypatch):
    monkeypatch.setattr(np.random, "SFC64", np.random.PCG64)  # the jobs' forks inherit it
    write(folder, START | {"seeds": 2})
    output = build(folder, TARGET, succeeds=False).output
    assert "seed=0.npz comes from a NumPy that draws other numbers" in output
    assert "Traceback" not in output


def test_a_later_format_is_neither_read_nor_replaced(folder):
    (file,) = folder.glob("results/runs/**/*.npz")
    np.savez(file, format_version=storage.FORMAT_VERSION + 1, parameters="{}")
    before = file.read_bytes()
    assert "Upgrade langevin-averaging" in snakemake(folder, "--", TARGET, succeeds=False)
    assert file.read_bytes() == before
