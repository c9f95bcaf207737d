"""Jobs on a cluster."""

import shutil
import subprocess

import pandas as pd
import pytest
from workflow_tools import ROOT, numbers, snakemake

from langevin_averaging.pipeline.directives import Directives
from langevin_averaging.pipeline.jobs import Jobs
from langevin_averaging.pipeline.plan import Plan


def slurm_answers():
    if not (shutil.which("sbatch") and shutil.which("sinfo")):
        return False
    try:
        return subprocess.run(["sinfo"], capture_output=True, timeout=5).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def test_the_quick_config_gives_the_same_numbers_through_sbatch(tmp_path):
    """On a cluster with several nodes, give pytest a --basetemp that all of them can see."""
    if not slurm_answers():
        pytest.skip("no SLURM cluster answers here")
    quick = ROOT / "configs/quick.yaml"
    snakemake(tmp_path / "local", config=quick)
    output = snakemake(
        tmp_path / "cluster",
        *("--profile", str(ROOT / "profiles/slurm"), "--slurm-status-command", "squeue"),
        *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
        config=quick,
    )
    local_jobs = len(list((tmp_path / "local/results/logs").rglob("*.log")))
    assert 0 < output.count("has been submitted with SLURM jobid") < local_jobs / 2
    pd.testing.assert_frame_equal(numbers(tmp_path / "cluster"), numbers(tmp_path / "local"))


def test_resources_follow_the_sizes_and_grow_on_a_retry():
    rule = Directives(Jobs(Plan.from_files([ROOT / "config.yaml"])), "sgd")
    small = {"model": "single_index/link=hermite/noise=1", "k": "5", "d": "100", "n": "1000"}
    small |= {"options": "batch_size=1/sampling=fixed/thin=32", "lr": "0.1", "steps": "1000"}
    small |= {"seed": "0"}
    large = small | {"n": "10000000", "steps": "10000000000"}
    data_mb = 10**7 * 100 * 4 / 1e6
    assert rule.mem_mb(small, 1) < 1000 and data_mb < rule.mem_mb(large, 1) < 2 * data_mb
    assert rule.runtime(large, 1) > 10 * rule.runtime(small, 1)
    assert rule.mem_mb(large, 2) == 2 * rule.mem_mb(large, 1)
    assert rule.runtime(large, 3) == 4 * rule.runtime(large, 1)
