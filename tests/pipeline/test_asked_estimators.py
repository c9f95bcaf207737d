"""Only the estimators that a config asks for are fitted and tuned."""

import json

import numpy as np
import pandas as pd
import pytest
from runner import build
from workflow_tools import project

import langevin_averaging as la
from langevin_averaging.curves import ladders, tuning
from langevin_averaging.curves.metrics import gathered
from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.workflow.planning.plan import Plan

# n* for each estimator at each rate. The two estimators do best at different rates.
NEEDED = {"average": {"1": 100, "2": 400}, "last": {"1": 800, "2": 200}}


def metrics(estimators, chosen):
    run = {"model": "mine:model", "link": None, "k": 4, "d": 8, "seed": 0, "model_keys": "{}"}
    run |= {"method": "mine", "function": "mine:method", "chosen": chosen, "status": "ok"}
    run |= {"ladder": True, "n_formula": "n", "call": 0, "step": 1, "final": True}
    run |= dict.fromkeys(["eps", "T", "lr", "time", "iterate_rms", "seconds"], 1.0)
    rows = [
        run
        | {"estimator": name, "setting": f"rate={rate}", "method_keys": json.dumps({"rate": rate})}
        | {"n": n, "overlap": (n / (n + needed)) ** 0.5}
        for name in estimators
        for rate, needed in NEEDED[name].items()
        for n in (50, 100, 200, 400, 800, 1600)
    ]
    return gathered([pd.DataFrame(rows)], "a")[0]


@pytest.mark.parametrize(
    ("estimators", "chosen", "asked"),
    [
        (["average", "last"], False, ["average"]),
        (["average", "last"], True, ["average", "last"]),
        (["last"], False, ["last"]),  # a run without moments, at an even k
    ],
)
def test_what_is_fitted_and_tuned(estimators, chosen, asked):
    rows = metrics(estimators, chosen)
    fitted = ladders.tables(rows)
    for table in (*fitted.values(), tuning.scan(rows)):
        assert list(table["estimator"].unique()) == asked
    needed = [n for name in asked for n in NEEDED[name].values()]
    assert list(fitted["thresholds"]["n_star"]) == pytest.approx(needed)


@pytest.mark.parametrize(("chosen", "rate_of_last"), [(False, "1"), (True, "2")])
def test_an_estimator_that_is_not_tuned_is_of_the_runs_picked_for_the_average(chosen, rate_of_last):
    rows = metrics(["average", "last"], chosen)
    tuned = tuning.with_tuned(rows, tuning.scan(rows)).query("setting == 'tuned'")
    for estimator, rate in (("average", "1"), ("last", rate_of_last)):
        picked = rows[(rows["estimator"] == estimator) & (rows["setting"] == f"rate={rate}")]
        assert list(tuned["overlap"][tuned["estimator"] == estimator]) == list(picked["overlap"])


BEST_LAST = """\
experiments:
  a:
    <<: {model: tensor_pca, k: 4, d: 6, n: 40, seeds: {from: 3, to: 4}, seeds_per_job: %d}
    methods: {langevin: {eps: 9, T: 1, chains: 8, estimators: [last, best_last]}}
"""


@pytest.mark.parametrize("seeds_per_job", [1, 2])
def test_the_best_last_iterate_has_the_least_loss_on_the_runs_own_data(tmp_path, seeds_per_job):
    build(project(tmp_path, BEST_LAST % seeds_per_job), "results/metrics.parquet")
    found = la.load(tmp_path).metrics.set_index(["estimator", "seed"])["overlap"]
    for seed in (3, 4):
        problem, truth = la.tensor_pca(6, 4, 40, seed)
        run = la.langevin(problem, eps=9, T=1, chains=8, seed=seed)
        best = max(run.last, key=lambda x: np.einsum("abcd,a,b,c,d", problem.tensor, x, x, x, x))
        assert la.estimate(run, estimator="best_last", problem=problem) == pytest.approx(best)
        assert found["best_last", seed] == pytest.approx(abs(best @ truth), abs=1e-5)
    assert not found["best_last"].equals(found["last"])
    with pytest.raises(ValueError, match="needs problem"):
        la.estimate(run, estimator="best_last")


def test_a_lazy_tensor_has_no_best_last_iterate(tmp_path):
    config = (BEST_LAST % 1).replace("n: 40", "n: 40, lazy: true").replace("T: 1", "T: 1, dt: 1")
    with pytest.raises(ConfigError, match="estimators: best_last reads the data again"):
        Plan.from_files([project(tmp_path, config) / "config.yaml"])
