"""Budgets, counts and the baselines of a user's model, from the config to the table."""

import pandas as pd
import pytest
from runner import build
from workflow_tools import project

import langevin_averaging as la
from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.workflow.planning.plan import Plan

MODULE = """\
import numpy as np


class Linear:
    def __init__(self, X, y):
        self.X, self.y, (self.n, self.d) = X, y, X.shape

    def loss(self, theta):
        return -theta @ (self.y @ self.X) / self.n

    def drift(self, theta):
        return self.row_drift(theta, np.arange(self.n))

    def row_drift(self, theta, rows):
        return np.tile(self.y[rows] @ self.X[rows] / len(rows), (len(theta), 1))


def linear(d, n, seed):
    X = np.random.default_rng(seed).standard_normal((n, d))
    return Linear(X, X[:, 0]), np.eye(d)[0]


def no_rows(d, n, seed):
    from types import SimpleNamespace

    problem, truth = linear(d, n, seed)
    return SimpleNamespace(d=d, loss=problem.loss, drift=problem.drift), truth


def repeat(problem, budget):
    return sum(problem.drift(np.eye(1, problem.d))[0] for _ in range(int(budget // problem.n)))
"""
CONFIG = """\
experiments:
  fair:
    model: {function: "budgeted:linear"}
    k: 1
    d: 6
    n: [200, 400]
    seeds_per_job: 2
    methods:
      langevin: {eps: d, chains: 2, batch_size: 32, budget: &budget 50 * d * n}
      sgd: {lr: 0.05, batch_size: 100, budget: *budget}
      online_sgd: {lr: 0.02}
      mine: {function: "budgeted:repeat", budget: *budget}
    figure: cost
"""


def test_methods_on_one_budget_spend_the_same_and_are_drawn_against_it(tmp_path):
    (project(tmp_path, CONFIG) / "budgeted.py").write_text(MODULE)
    build(tmp_path, compare=True)
    rows = pd.read_parquet(tmp_path / "results/metrics.parquet")
    rows = rows.query("estimator in ('average', 'direct')")
    online = rows["method"] == "online_sgd"
    assert len(rows) == 8 and (rows["overlap"] > 0.9).all()
    assert (rows["gradients"] / (300 * rows["n"]))[~online].between(0.99, 1).all()
    assert (rows["gradients"] == rows["n"])[online].all()
    assert set(rows.loc[online, "setting"]) == {"lr=0.02, start=random, sampling=fixed"}

    along = la.load(tmp_path).trajectories.query("method == 'sgd' and n == 200")
    assert along["gradients"].to_numpy() == pytest.approx(100 * along["step"].to_numpy())
    for kind in ("cost", "trajectories"):
        axes = la.plot(tmp_path, "fair", kind=kind, where="n == 400").axes[0]
        ends = [line.get_xdata()[-1] for line in axes.lines if len(line.get_xdata()) > 9]
        assert ends == pytest.approx([120_000] * len(ends), rel=0.01) and len(ends) >= 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("budgeted:linear", "budgeted:no_rows", "row_drift"),
        ("eps: d,", "eps: d, T: 5,", "langevin.budget: it takes the place of T"),
        ("lr: 0.05,", "lr: 0.05, steps: 9,", "sgd.budget: it takes the place of steps"),
        ("100, budget: *budget", "100", "sgd.steps: this key is required, unless"),
        ("{lr: 0.02}", "{start: theory}", "online_sgd.start: a pass over a data set"),
        ("50 * d * n", "-5", "langevin.budget"),
    ],
)
def test_a_mistake_is_refused_before_any_job(tmp_path, old, new, message):
    (project(tmp_path, CONFIG.replace(old, new)) / "budgeted.py").write_text(MODULE)
    with pytest.raises(ConfigError, match=message):
        Plan.from_files([tmp_path / "config.yaml"])


def test_online_methods_apply_to_a_lazy_tensor(tmp_path):
    config = "experiments: {a: {model: tensor_pca, lazy: true, k: 3, d: 999, n: 9, methods: %s}}"
    assert Plan.from_files([project(tmp_path, config % "online_sgd") / "config.yaml"]).cells["a"]
