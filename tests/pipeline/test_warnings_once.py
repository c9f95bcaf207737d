"""One cause gets one warning for each setting, whatever the rung and the seed."""

import warnings

import pytest
from runner import build
from workflow_tools import cached_files, project, snakemake

import langevin_averaging as la
from langevin_averaging.workflow.planning.plan import Plan

CONFIG = """\
experiments:
  a:
    <<: {model: tensor_pca, k: 3, d: 6, seeds: 2, n: {from: 40, to: 4000, points: 3}}
    methods: {langevin: {eps: [30 + n/100, 31 + n/100], T: 5, dt: 0.5}}
"""


def test_a_jobs_log_and_the_logger_have_it_once_for_each_setting(tmp_path):
    folder = project(tmp_path, CONFIG)
    files = cached_files(Plan.from_files([folder / "config.yaml"]))
    build(folder, *(file for file in files if file.startswith("results/data/")))
    runs = [file for file in files if file.startswith("results/runs/")]
    output = snakemake(folder, "--logger", "progress", "--", *runs, cores=1)
    output += build(folder, "results/tables/a/metrics.parquet").output
    assert output.count("is too large") == 2
    logs = [file.read_text() for file in (folder / "results/logs").rglob("*.log")]
    assert max(log.count("is too large") for log in logs) == 1


@pytest.mark.filterwarnings("ignore:.*has no threshold")
def test_scaling_has_it_once_for_each_method_and_cause():
    def method(problem, seed):
        warnings.warn(f"column {seed} is odd", stacklevel=1)
        return la.langevin(problem, eps=1 + seed % 7, T=5, dt=1, seed=seed)

    def model(d, n, seed):
        return la.tensor_pca(d, 3, n, seed=seed)

    methods = {"rate 1": method, "rate 2": method}
    with pytest.warns((la.StepSizeWarning, UserWarning)) as shown:
        la.scaling(model, methods, d=[6, 8], seeds=2, n=lambda d: [50, 500], progress=False)
    steps = [str(each.message) for each in shown if each.category is la.StepSizeWarning]
    assert [text[-10:] for text in steps] == ["of rate 1)", "of rate 2)"]
    assert sum("is odd" in str(each.message) for each in shown) == 2
