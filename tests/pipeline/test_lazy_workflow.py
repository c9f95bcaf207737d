"""`lazy: true` in a config."""

import pandas as pd
import pytest
from runner import build
from workflow_tools import TABLES_ONLY, numbers, project

import langevin_averaging as la
from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.workflow.planning.plan import Plan

CONFIG = """\
experiments:
  a:
    <<: {model: tensor_pca, k: 4, lazy: [false, true], d: 3000, n: 1e9}
    methods:
      limit: [{lazy: true}, {lazy: false, d: 6}]
      amp: {lazy: true, iterations: 5}
      power_iteration: {lazy: true, restarts: 1, iterations: 5}
      langevin: {lazy: true, eps: 0.1 * sqrt(n * d), T: 2 / d, dt: 0.5 / d, chains: 1}
  b:
    <<: {model: tensor_pca, k: 9, lazy: true, d: 1000, n: auto, seeds: 2, seeds_per_job: 2}
    methods: [limit, partial_trace]
"""


@pytest.mark.filterwarnings("ignore::langevin_averaging.ConvergenceWarning")
def test_each_run_has_a_tensor_of_its_own_and_the_librarys_numbers(tmp_path):
    build(project(tmp_path, CONFIG), TABLES_ONLY, compare=True)
    rows = numbers(tmp_path).query("experiment == 'a'").set_index(["method", "d"])
    assert rows["lazy"].notna().tolist() == [d > 6 for _, d in rows.index]
    eps = 0.1 * (3e12) ** 0.5
    methods = {
        "limit": la.stationary_limit,
        "amp": lambda p: la.baselines.amp(p, iterations=5),
        "power_iteration": lambda p: la.baselines.power_iteration(p, restarts=1, iterations=5),
        "langevin": lambda p: la.langevin(p, eps=eps, T=2 / 3000, dt=1 / 6000, chains=1).last[0],
    }
    for name, method in methods.items():
        problem, truth = la.tensor_pca(3000, 4, 10**9, lazy=True)
        assert rows.loc[(name, 3000), "overlap"] == pytest.approx(
            abs(method(problem) @ truth), 1e-4
        )
    assert rows.loc[("langevin", 3000), "estimator"] == "last"
    assert rows.loc[("langevin", 3000), "eps"] == pytest.approx(eps)
    assert (
        max(file.stat().st_size for file in tmp_path.glob("results/*runs/**/d=3000/**/*.npz")) < 1e6
    )

    thresholds = pd.read_parquet(tmp_path / "results/thresholds.parquet")
    assert (thresholds["n_star"] / thresholds["predicted"]).between(0.8, 1.25).all()
    assert thresholds["n_star"].max() > 10**9 * 1000 and thresholds["over_limit"].isna().all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("methods: homotopy", r"methods\.homotopy: it needs a stored tensor"),
        ("methods: averaged_gradient", r"methods\.averaged_gradient: it needs a stored tensor"),
        ("methods: {langevin: {eps: 1, T: 1}}", r"methods\.langevin: a lazy tensor needs dt"),
        (
            "methods: {langevin: {eps: 1, T: 1, dt: 1, estimators: average}}",
            r"langevin\.estimators: average needs the second moment",
        ),
        ("methods: limit, rank: 2", r"a\.rank: .*lazy tensor"),
        ("methods: power_iteration", r"limits\.memory_gb is 256\. .*at most \d\d\d queries fit"),
    ],
)
def test_what_a_lazy_tensor_cannot_serve_is_refused_before_any_job(tmp_path, keys, message):
    grid = f"{{model: tensor_pca, lazy: True, k: 4, d: 9999, n: 9, {keys}}}"
    with pytest.raises(ConfigError, match=message):
        Plan.from_files([project(tmp_path, f"experiments: {{a: {grid}}}") / "config.yaml"])


def test_the_cost_follows_the_queries_and_not_n(tmp_path):
    grid = "{model: tensor_pca, lazy: true, k: 4, d: 999, n: [9, 1e17], methods: {amp: %s}}"
    project(tmp_path, f"experiments: {{a: {grid % '{iterations: [200, 400]}'}}}")
    plan = Plan.from_files([tmp_path / "config.yaml"])
    few, many, *at_large_n = map(plan.run_cost, plan.cells["a"])
    assert [few, many] == at_large_n and 10 < many.memory / few.memory < 16
