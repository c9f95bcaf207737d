"""`batch_size` in a config."""

import shutil

import pandas as pd
import pytest
from runner import build
from workflow_tools import ROOT, preview, project

import langevin_averaging as la
from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.method import METHODS
from langevin_averaging.models.single_index import SingleIndexModel
from langevin_averaging.workflow.planning.plan import Plan

CONFIG = """\
experiments:
  a:
    <<: {model: single_index, link: tanh(t), d: 9, n: 20000}
    methods: {langevin: {eps: 4, T: 5, dt: 0.02, batch_size: [exact, Auto, 1]}}
"""
TABLE = "results/tables/a/metrics.parquet"


def test_the_workflow_runs_it_and_tables_and_figures_say_so(tmp_path):
    folder = project(tmp_path, CONFIG)
    output = build(folder, TABLE, compare=True).output
    assert output.count("batch_size = 1 is too small") == 1
    rows = pd.read_parquet(folder / TABLE).query("estimator == 'average'")
    problem, theta_star = la.single_index(9, 20_000, "tanh(t)")
    run = la.langevin(problem, eps=4, T=5, dt=0.02, batch_size="auto")
    assert rows["overlap"].iloc[1] == pytest.approx(la.estimate(run, k=1) @ theta_star, abs=1e-12)
    assert rows["batch_size"].fillna(0).tolist() == [0, run.parameters["batch_size"], 1]
    assert rows["batch_too_small"].tolist() == [None, False, True]
    assert len(list(folder.glob("results/runs/**/langevin/chains=64/dt=0.02/eps=4/T=5/*.npz"))) == 1
    for kind in ("trajectories", "cost", "map"):
        figure = la.plot(folder, "a", kind=kind, where="batch_size > 1")
        texts = [*figure.legends[0].texts, *(axes.title for axes in figure.axes)]
        assert "sampled" in " ".join(text.get_text().replace("\n", " ") for text in texts)


def test_a_shallow_link_is_priced_at_the_eps_that_its_run_takes():
    d, n, link = 32, 10_000, "square_gaussian"
    eps = la.langevin(la.single_index(d, n, link)[0], T=0.01).parameters["eps"]
    assert eps > 0.5 * d  # where a link of depth 1 stops at 0.2·d
    model = SingleIndexModel(k=4, d=d, low=n, high=n, link=link, noise=1)
    options = {"T": 200, "dt": 0.01, "batch_size": None}
    by_default, given = (
        METHODS["langevin"].cost(model, n, options | {"eps": each}).seconds for each in (None, eps)
    )
    assert by_default == pytest.approx(given, rel=0.05)


def test_the_preview_suggests_it_and_knows_its_cost(tmp_path):
    grid = "experiments: {a: {model: single_index, k: 5, d: 60, n: 2e6, methods: {langevin: %s}}}"
    seconds = []
    for keys, hint in (("{eps: 12, T: 9}", True), ("{eps: 12, T: 9, batch_size: auto}", False)):
        assert ("faster with batch_size: auto" in preview(project(tmp_path, grid % keys))) == hint
        plan = Plan.from_files([tmp_path / "config.yaml"])
        seconds.append(plan.run_cost(plan.cells["a"][0]).seconds)
    assert seconds[0] > 50 * seconds[1]


def test_a_users_model_without_sampled_drift_is_refused_before_any_job(tmp_path):
    shutil.copy(ROOT / "examples/squared_loss.py", tmp_path)
    config = (ROOT / "examples/squared_loss.yaml").read_text()
    project(tmp_path, config)
    change = {"experiments": {"squared_loss": {"methods": {"langevin": {"batch_size": 9}}}}}
    with pytest.raises(ConfigError, match=r"methods\.langevin.*sampled_drift"):
        Plan.from_files([tmp_path / "config.yaml"], change)
