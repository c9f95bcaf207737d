"""`store_data` draws an experiment's data once, whatever their size, and changes no number."""

import re

import numpy as np
import pandas as pd
import pytest
from runner import build
from workflow_tools import ROOT, TABLES_ONLY, numbers, pending, project, snakemake

from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.workflow.config.schema import validate
from langevin_averaging.workflow.planning.costs import declared_mb
from langevin_averaging.workflow.planning.freshness import Freshness
from langevin_averaging.workflow.planning.jobs import Jobs
from langevin_averaging.workflow.planning.plan import Plan

CONFIG = """\
experiments:
  asks: {model: single_index, k: 3, d: 100, n: 5e5, methods: partial_trace, store_data: %s}
  other: {model: single_index, k: 3, d: 100, n: 5e4, methods: partial_trace}
"""


def data_files(folder):
    files = (folder / "results/data/single_index").rglob("*.npz")
    return {file.parent.name: file for file in files}


def test_only_the_asking_experiment_is_stored_and_its_numbers_and_memory_hold(tmp_path):
    stored, drawn = (project(tmp_path / word, CONFIG % word) for word in ("true", "false"))
    run = "results/runs/single_index/link=hermite/noise=1/k=3/d=100/n=500000/direct/partial_trace"
    snakemake(stored, "--", f"{run}/seed=0.npz")  # its memory is measured, so it is no fork
    for folder in (stored, drawn):
        build(folder, TABLES_ONLY)
    pd.testing.assert_frame_equal(numbers(stored), numbers(drawn), check_exact=True)
    with np.load(data_files(stored)["n=500000"]) as arrays:
        assert arrays["X"].shape == (500_000, 100)
    recipes = [data_files(stored)["n=50000"], *data_files(drawn).values()]
    assert [file.stat().st_size < 8000 for file in recipes] == [True] * 3

    # The declared memory counts the 200 MB once, so a copy of them would pass it.
    jobs = Jobs.of_config(Plan.from_files([stored / "config.yaml"]))
    logs = list((stored / "results/logs").glob("*/single_index/**/n=500000/**/seed=0.log"))
    logs = [log for log in logs if log.parts[len(stored.parts) + 2] in ("data", "runs")]
    assert len(logs) == 2
    for log in logs:
        output = str(log.relative_to(stored).with_suffix(".npz")).replace("logs/", "")
        peak = float(re.search(r"peak_mb=(\d+)", log.read_text())[1])
        assert peak < declared_mb(jobs.making(output).cost) < peak + 200

    assert pending(project(drawn, CONFIG % "true"), "--", TABLES_ONLY) == {}


def test_a_users_function_cannot_be_stored():
    experiment = {"model": {"function": "own:f"}, "k": 3, "d": 8, "n": 9, "methods": "limit"}
    with pytest.raises(ConfigError, match=r"mine\.store_data: a function model's data cannot"):
        validate({"experiments": {"mine": experiment | {"store_data": True}}})


def test_the_default_stores_no_data_set_of_4_gb_and_fits_in_6_gb_of_memory():
    plan = Plan.from_files([ROOT / "config.yaml"])
    largest = max((cell.model for cell in plan.cells["paper_fig1"]), key=lambda model: model.high)
    assert 4 * largest.high * largest.d == 4e9 and not plan.is_stored(largest)
    jobs = Freshness(Jobs.of_config(plan)).behind(plan.targets())
    assert 4000 < max(declared_mb(job.cost) for job in jobs) < 6000
