"""Algorithm 1's prediction in the tables, the figures and the preview."""

import math
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from runner import build
from workflow_tools import project

import langevin_averaging as la
from langevin_averaging.curves import predicted
from langevin_averaging.plots.looks import PREDICTED
from langevin_averaging.workflow.planning.plan import Plan
from langevin_averaging.workflow.planning.preview import preview

CONFIG = """\
experiments:
  timed:
    <<: {model: tensor_pca, k: 3, d: [8, 10], n: 400, figure: trajectories}
    methods: {langevin: {eps: [1, 20, "min(t, 1)"], T: 30, chains: 8, burn_in: 0.5}}
  ladder:
    <<: {model: tensor_pca, k: 3, d: 8, n: {from: 5, to: 320, points: 4}, seeds: 2}
    seeds_per_job: 2
    methods:
      langevin:
        - {eps: 1, T: [0.1, 30], chains: 8, estimators: [average, drift_average]}
        - {tolerance: 0.3}
"""
pytestmark = pytest.mark.xdist_group("predicted")
predict = partial(la.theory.squared_overlap, k=3)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("predicted"), CONFIG)
    build(folder, "results/metrics.parquet", "results/thresholds.parquet")
    return folder


def drawn(axes):
    return [line for line in axes.lines if line.get_label() == PREDICTED]


def test_the_column_follows_each_curves_own_eps_and_time(folder):
    results = la.load(folder)
    found = results.thresholds.set_index(["setting", "estimator"])["predicted"].dropna()
    # A time that is too short for any n has none, and nor has another estimator.
    given, default = found["eps=1, T=30, chains=8", "average"], found["tolerance=0.3", "average"]
    assert len(found) == 2 and predict(8, given, eps=1, T=30, chains=8) == pytest.approx(0.5)
    runs = results.metrics.query("setting == 'tolerance=0.3'").groupby("n")[["eps", "T"]].median()
    eps, T = (
        np.exp(np.interp(math.log(default), np.log(runs.index), np.log(runs[k]))) for k in runs
    )
    assert predict(8, default, eps=eps, T=T) == pytest.approx(0.5, abs=0.02)


def test_a_trajectory_has_it_in_its_own_colour_unless_it_is_off_the_equator_or_a_schedule(folder):
    axes = la.plot(folder, "timed").axes[0]
    (line,) = drawn(axes)
    (curve,) = [each for each in axes.lines if each.get_label() == "ε = 1"]
    assert line.get_color() == curve.get_color() and line.get_linewidth() < curve.get_linewidth()
    steps, heights = line.get_data()
    expected = [predict(8, 400, eps=1, T=0.03 * s, chains=8, burn_in=0.5) for s in steps]
    assert np.square(heights) == pytest.approx(expected)


def test_the_time_figure_has_the_time_at_which_it_is_a_half(folder):
    (line,) = drawn(la.plot(folder, "timed", kind="time").axes[0])
    for d, work in line.get_xydata():
        square = predict(int(d), 400, eps=1, T=work / 8, chains=8, burn_in=0.5)
        assert square == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize(
    "change", [{"model": "mine:tensor"}, {"function": "mine:langevin"}, {"step_too_large": True}]
)
def test_a_users_model_or_method_and_a_biased_run_have_none(folder, change):
    rows = la.load(folder).metrics.query("eps == 1 and T == 30 and estimator == 'average'")
    assert predicted.squares(rows).notna().all()
    assert predicted.squares(rows.assign(**change)).isna().all()
    assert pd.isna(predicted.threshold(rows.query("ladder").assign(**change)))


def warnings_of(folder, keys, n=2000):
    config = f"experiments: {{a: {{model: tensor_pca, k: 3, d: 14, n: {n}, methods: {keys}}}}}"
    text = preview(Plan.from_files([project(folder, config) / "config.yaml"]))
    return re.findall(r"only ([\d.]+), for want of time. (\w+) = (\S+) would give (0\.\d+)", text)


@pytest.mark.parametrize("length", ["T: 2", "budget: 1000"])
def test_plan_warns_of_too_little_time_and_its_remedy_works(tmp_path, monkeypatch, length):
    monkeypatch.chdir(tmp_path)
    ((low, key, enough, high),) = warnings_of(
        tmp_path, f"{{langevin: {{eps: 1, chains: 16, {length}}}}}"
    )

    def square(value, seed):
        problem, truth = la.tensor_pca(14, 3, 2000, seed)
        run = la.langevin(problem, eps=1, chains=16, seed=seed, **{key: float(value)})
        return (la.estimate(run, k=3) @ truth) ** 2

    def mean_square(value):
        return np.mean([square(value, seed) for seed in range(16)])

    assert mean_square(length.split()[1]) == pytest.approx(float(low), abs=0.12)
    assert mean_square(enough) == pytest.approx(float(high), abs=0.06)
    assert not warnings_of(tmp_path, f"{{langevin: {{eps: 1, chains: 16, {key}: {enough}}}}}")


def test_plan_blames_time_only_where_more_of_it_would_help(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert warnings_of(tmp_path, "{langevin: {T: 0.1}}")
    assert not warnings_of(tmp_path, "{langevin: {T: 0.1}}", n=20)
    assert not warnings_of(tmp_path, "[langevin]")
    assert not warnings_of(tmp_path, "{langevin: {eps: [0, t, 100], T: 0.1}}")
