"""`n: auto`, `seeds_per_job`, and ladders that share their rungs."""

import re
import shutil
import sys

import pandas as pd
import pytest
from runner import build
from workflow_tools import pending, preview, project, snakemake

import langevin_averaging as la
from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.method import JobInputs
from langevin_averaging.models.single_index import SingleIndexModel
from langevin_averaging.workflow.own.functions import OwnMethod
from langevin_averaging.workflow.planning.plan import Plan

MODULE = """\
import os
import numpy as np
import langevin_averaging as la
def spiked(d, n, seed, kappa=0):
    problem, truth = la.tensor_pca(d, 1, n / (1 + kappa), seed)
    problem.answer = truth * (n >= 100)
    return problem, truth
def step(problem):
    return problem.answer
def look(problem, seed):
    with open(os.environ.get("CALLS", os.devnull), "a") as calls:
        calls.write(".")
    return problem.tensor + 0.01 * np.random.default_rng(seed).standard_normal(problem.d)
def lost(problem):
    return 0 * problem.tensor
"""
SEARCH = """\
experiments:
  a:
    model: {function: "spikes:spiked", kappa: [0, 999]}
    <<: {k: 1, d: [8, 16], n: auto, level: 0.8, seeds: 8, seeds_per_job: 6}
    title: Spiked
    legend: {mine: Ours}
    theory: {mine: k}
    methods: {mine: {function: "spikes:look"}}
  b:
    <<: {model: tensor_pca, k: 1, d: 30, n: auto}
    methods: {lost: {function: "spikes:lost"}, langevin: {eps: 1, T: 9, estimators: average}}
limits: {auto_n: 1e6}
"""
LADDER = """\
experiments:
  a:
    <<: {model: tensor_pca, k: 1, d: 4, seeds: 2}
    n: %s
    seeds_per_job: %d
    methods: {mine: {function: "spikes:look"}, langevin: {eps: 1, T: 2}, limit: }
"""
METRICS = "results/tables/a/metrics.parquet"
FITS = [f"results/tables/{name}/thresholds.parquet" for name in "ab"]
pytestmark = pytest.mark.xdist_group("ladders")


def folder_with(path, config):
    (project(path, config) / "spikes.py").write_text(MODULE)
    return path


def tabulate(folder, **options):
    """Return the table, and how often the user's method ran."""
    (calls := folder / "calls").write_text("")
    build(folder, METRICS, environment={"CALLS": str(calls)}, **options)
    rows = pd.read_parquet(folder / METRICS).drop(columns="seconds")
    order = ["method", "estimator", "n", "seed"]
    return rows.sort_values(order, ignore_index=True), len(calls.read_text())


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    folder = folder_with(tmp_path_factory.mktemp("searched"), SEARCH)
    build(folder, METRICS, FITS[1], compare=True)  # which leaves Snakemake one job
    return folder, snakemake(folder, "--logger", "progress", "--", *FITS)


def test_a_search_gives_the_librarys_numbers(searched, monkeypatch):
    monkeypatch.syspath_prepend(searched[0])
    monkeypatch.delitem(sys.modules, "spikes", raising=False)
    spikes, keys = __import__("spikes"), {"model_keys": {"kappa": [0, 999]}, "progress": False}
    study = la.scaling(spikes.spiked, {"mine": spikes.look}, d=[8, 16], seeds=8, level=0.8, **keys)
    table, columns = (
        pd.read_parquet(searched[0] / FITS[0]),
        ["d", "n_star", "low", "n_max", "level"],
    )
    pd.testing.assert_frame_equal(table[columns], study.thresholds[columns])
    assert not table["censored"].any() and table["n_star"].max() > 500 * table["n_star"].min()


def test_its_figure_has_the_title_the_legend_and_the_theory(searched):
    (axes,) = la.plot(searched[0], "a").axes
    texts = [" ".join(text.get_text().split()) for text in axes.texts]
    assert axes.get_title() == "Spiked" and "0.8" in axes.get_ylabel()
    assert any(re.fullmatch(r"[\d.]+±[\d.?]+\sOurs,\skappa = 999", text) for text in texts)
    assert "theory's slope" in [text.get_text() for text in axes.figure.legends[0].texts]


def test_a_censored_curve_is_named_at_the_end_with_its_mend(searched):
    *_, line, finished, _ = searched[1].splitlines()
    assert "lost has no threshold at d = 30, since n* is above 524,288" in line
    assert "d: 30, n: {from: 1048576, to: 8388608, points: 4}" in line and "Finished" in finished
    assert searched[1].count("has no threshold") == 1


def test_more_seeds_keep_the_pilot_and_the_whole_blocks(searched, tmp_path):
    folder = shutil.copytree(searched[0], tmp_path / "copy")
    assert pending(folder, "--", *FITS) == {}
    project(folder, SEARCH.replace("seeds: 8", "seeds: 10"))
    assert pending(folder, "--", METRICS) == {"block": 4, "tables": 1}
    rows, calls = tabulate(folder)
    assert calls == (rows["seed"] >= 8).sum() > 0  # the new seeds alone
    (folder / "spikes.py").write_text(MODULE + "EDITED = 1")
    assert "your module has changed: 9 block" in preview(folder)


def test_a_finer_or_wider_ladder_and_blocks_reuse_rungs_and_equal_a_clean_build(tmp_path):
    wide, folder = "{from: 1, to: 256, points: 9}", tmp_path / "grown"
    assert tabulate(folder_with(folder, LADDER % ("{from: 1, to: 64, points: 4}", 1)))[1] == 2 * 4
    grown, calls = tabulate(project(folder, LADDER % (wide, 1)))
    assert calls == 2 * 5
    in_blocks, calls = tabulate(project(folder, LADDER % (wide, 2)))
    assert calls == 0
    clean, calls = tabulate(folder, force=True)
    assert calls == 2 * 9
    for table in (grown, in_blocks):
        pd.testing.assert_frame_equal(table, clean, check_exact=True)
    (folder / "spikes.py").write_text(
        MODULE.replace("return problem.tensor", "return -problem.tensor")
    )
    edited, calls = tabulate(folder)
    assert calls == 2 * 9 and (edited.query("method == 'mine' and n > 99")["overlap"] < 0).all()


def test_snakemakes_forceall_reuses_no_rung(tmp_path):
    folder = folder_with(tmp_path, LADDER % ("{from: 1, to: 64, points: 4}", 2))
    tabulate(folder)
    (block,) = folder.glob("results/metrics/blocks/**/spikes.look/*.parquet")
    environment = {"CALLS": str(calls := folder / "forced")}
    snakemake(folder, "--forceall", "--", str(block.relative_to(folder)), environment=environment)
    assert len(calls.read_text()) == 2 * 4


def test_a_step_gets_further_rungs_and_one_n_leaves_nothing_of_the_ladder(tmp_path):
    grid = "{model: {function: 'spikes:spiked'}, k: 1, d: [4, 8], seeds: 2, seeds_per_job: 2, %s}"
    grid %= "methods: {step: {function: 'spikes:step'}}, n: auto"
    folder = folder_with(tmp_path, f"experiments: {{a: {grid}}}")
    build(folder, "figures/a/overlap.png")
    rows = pd.read_parquet(folder / FITS[0])
    assert (rows["low"] < 100).all() and rows["high"].between(100, 1.05 * rows["low"]).all()
    build(project(folder, f"experiments: {{a: {grid.replace('auto', '9')}}}"), METRICS)
    left = [*(folder / METRICS).parent.iterdir(), *folder.glob("figures/a/*")]
    assert {file.name for file in left} == {"metrics.parquet", "trajectories.parquet"}


def test_blocks_at_one_n_keep_their_trajectories(tmp_path):
    tables = []
    for size in (1, 2):
        folder = folder_with(tmp_path / str(size), LADDER % (99, size))
        ran = build(folder, METRICS).jobs
        tables.append(la.load(folder).trajectories.drop(columns="seconds"))
    assert ran == {"block": 3, "tables": 1}
    pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_a_method_that_changes_its_problem_leaves_the_other_rungs_alone(tmp_path, monkeypatch):
    (tmp_path / "spoiler.py").write_text("def spoil(problem):\n    problem.y[:] = 0")
    monkeypatch.syspath_prepend(tmp_path)
    model = SingleIndexModel(k=1, d=4, low=9, high=99, points=2, link="identity", noise=1)
    problems = model.draw(0)
    OwnMethod("spoiler:spoil").bind(JobInputs(model, problems, 9, 0), {})()
    assert problems(99).y.all()


def plan_of(tmp_path, keys, limits="{}"):
    grid = "{model: {function: 'spikes:spiked', kappa: [0, 3]}, k: 1, d: 8, methods: limit, %s}"
    folder_with(tmp_path, f"experiments: {{a: {grid % keys}}}\nlimits: {limits}")
    return Plan.from_files([tmp_path / "config.yaml"])


def test_a_formula_for_n_may_use_the_models_keys(tmp_path):
    cells = plan_of(tmp_path, "n: 1e1d² / (1 + Kappa)").cells["a"]
    assert [cell.model.high for cell in cells] == [640, 160]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("n: d * kapa", r"a\.n: .*did you mean 'kappa'"),
        ("n: 9, level: 1", r"a\.level: .*below 1"),
        ("n: 9, legend: {limt: x}", r"legend\.limt: .*did you mean 'limit'"),
        ("n: 9, theory: {limit: x}", r"theory\.limit: "),
        ("n: 9, against: kapa", r"against: .*did you mean 'kappa'"),
        ("n: 9, seeds_per_job: 0", r"seeds_per_job: "),
    ],
)
def test_a_bad_key_is_named(tmp_path, keys, message):
    with pytest.raises(ConfigError, match=message):
        plan_of(tmp_path, keys)


@pytest.mark.parametrize(
    ("method", "typed", "name"),
    [("SIR: {function: 'spikes:look'}", "SIR", "SIR"), ("limit: ", "LIMIT", "limit")],
)
def test_legend_and_theory_find_a_method_in_the_case_that_names_it(tmp_path, method, typed, name):
    (tmp_path / "spikes.py").write_text(MODULE)
    keys = f"methods: {{{method}}}, legend: {{{typed}: Ours}}, theory: {{{typed}: 1}}"
    project(tmp_path, f"experiments: {{a: {{model: tensor_pca, k: 1, d: 4, n: 9, {keys}}}}}")
    experiment = Plan.from_files([tmp_path / "config.yaml"]).config.experiments["a"]
    assert experiment.legend == {name: "Ours"} and experiment.theory == {name: "1"}


def test_the_cap_on_memory_sets_the_cap_on_n_and_what_a_job_asks_for(tmp_path):
    grid = "{model: single_index, k: 3, d: 86, n: auto, methods: [limit, online_sgd]}"
    project(tmp_path, f"experiments: {{a: {grid}}}\nlimits: {{auto_memory_gb: 0.5}}")
    plan = Plan.from_files([tmp_path / "config.yaml"])
    assert [cell.model.high for cell in plan.cells["a"]] == [2**20, 2**26]
    assert 4 * 86 * 2**20 < plan.run_cost(plan.cells["a"][0]).memory < 0.8e9
    assert "n: auto stops at n = 67,108,864 or below," in preview(tmp_path)


def test_the_preview_does_not_give_a_lazy_tensor_the_cap_of_a_stored_one(tmp_path):
    grid = "{model: tensor_pca, lazy: [false, true], k: 3, d: 16, n: auto, methods: limit}"
    project(tmp_path, f"experiments: {{a: {grid}}}")
    assert "or below, except on lazy tensors" in preview(tmp_path)


def test_the_preview_suggests_blocks_where_starts_are_most_of_the_time(tmp_path):
    grid = "{model: tensor_pca, k: 3, d: [6, 8, 12], n: 99, seeds: 32, methods: %s}"
    for methods, hint in (("limit", True), ("{langevin: {eps: 1, T: 1e4}}", False)):
        printed = preview(project(tmp_path, f"experiments: {{a: {grid % methods}}}"))
        assert ("try seeds_per_job: 32" in printed) == hint
