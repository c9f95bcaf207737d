"""Odd but valid configs and results give the right rows, and a figure."""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PolyCollection
from runner import build, closing_warnings
from workflow_tools import project, snakemake

import langevin_averaging as la
from langevin_averaging.curves.scores import as_direction
from langevin_averaging.curves.thresholds import fit
from langevin_averaging.estimators import applicable
from langevin_averaging.helpers.errors import NoDirectionError
from langevin_averaging.plots import labels
from langevin_averaging.plots.kinds import KINDS, LADDER_VIEWS, Wording
from langevin_averaging.plots.render import render
from langevin_averaging.workflow.planning.cli import main

ESTIMATORS = applicable(has_drift=True)  # those that every run gets
# With this seed the first label is zero.
CONFIG = """\
experiments:
  edge:
    model: single_index
    link: relu
    noise: 0
    d: 4
    n: {from: 1, to: 100, points: 2}
    seeds: [3]
    methods:
      limit:
      averaged_gradient: {steps: 3}
      langevin:
        - {eps: 1, T: 0.1, dt: 0.09, chains: 2}
        - {eps: 1, T: 0.1, dt: 0.09, chains: 2, estimators: last}
        - {T: 0.2, chains: 2, estimators: average}
"""
pytestmark = pytest.mark.xdist_group("edge")


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder, table = project(tmp_path_factory.mktemp("edge"), CONFIG), "tables/edge/metrics.parquet"
    build(folder, f"results/{table}", compare=True)
    return pd.read_parquet(folder / "results" / table)


def test_columns_say_what_the_run_used_and_the_setting_what_was_asked(rows):
    runs = rows[rows["setting"].str.contains("dt=")]
    assert set(runs["dt"]) == {0.05} and set(runs["steps"]) == {2}
    assert set(runs["setting"]) == {"eps=1, T=0.1, chains=2, dt=0.09"}
    assert set(rows[rows["method"] == "averaged_gradient"]["steps"]) == {3}


def test_the_table_marks_the_estimators_that_were_chosen(rows):
    assert list(rows[rows["chosen"]]["estimator"]) == ["last", "last", "average", "average"]
    assert len(rows) == 2 * (3 + len(ESTIMATORS))


def test_data_that_give_no_direction_are_a_flagged_row(rows):
    blank = rows[rows["overlap"].isna()]
    assert set(blank["n"]) == {1} and set(blank["status"]) == {"diverged"}
    assert list(blank["estimator"]) == ["direct", "direct", "drift_average", "average"]


def test_not_converging_is_a_column_and_the_control_has_no_dynamics(tmp_path):
    config = """experiments:
  a:
    <<: {model: tensor_pca, k: 4, d: 6, n: 999}
    methods:
      power_iteration: [{iterations: 1}, {shift: auto}]
      uniform_points: {steps: 50, estimators: [average, drift_average]}
"""
    output = build(project(tmp_path, config), table := "results/tables/a/metrics.parquet").output
    output += closing_warnings(tmp_path)
    rows = pd.read_parquet(tmp_path / table)
    assert list(rows["not_converged"][:2]) == [True, False] and "not converged" not in output
    assert rows["not_converged"][2:].isna().all()
    assert rows["iterate_rms"].iloc[-1] == pytest.approx(6**-0.5, rel=0.05)
    assert rows["overlap"].iloc[-1] > 0.98 and rows["overlap"].iloc[1] > 0.98


def test_a_zero_drift_gives_the_defaults_no_direction():
    problem, _ = la.single_index(4, 1, "relu", seed=3, noise=0)
    with pytest.raises(NoDirectionError):
        la.langevin(problem, compiled=False)


@pytest.mark.parametrize("scale", [1, 1e160, 4e307, 1e-200, 2.0**-1074, np.float32(1e30)])
def test_a_result_of_any_length_gives_its_direction(scale):
    result = np.array([3, 0, -4], np.int8) * scale
    assert as_direction(result, "own", 3) == pytest.approx([0.6, 0, -0.8])


@pytest.mark.parametrize("result", [[0, 0], [np.inf, 1], np.ma.array([1, 2], mask=[0, 1])])
def test_a_zero_infinite_or_masked_result_gives_none(result):
    assert np.isnan(as_direction(result, "own", 2)).any()


# Each estimator has an overlap of its own, by which it is found in a figure.
OVERLAPS = {name: 0.31 + 0.07 * index for index, name in enumerate(ESTIMATORS)}
SUBSETS = [names for size in range(1, 7) for names in combinations(ESTIMATORS, size)]


def table(kind, names, chosen=True):
    run = {"experiment": "e", "model": "single_index", "link": "hermite", "noise": 1.0, "k": 3}
    run |= {"method": "sgd" if kind == "rates" else "langevin", "setting": "default", "d": 16}
    run |= {"n": 99, "n_formula": "99", "samples": 99, "seed": 0, "eps": 1.0, "lr": 0.1}
    run |= {"chains": 1, "status": "ok", "chosen": chosen}
    run["ladder"] = kind in ("error", *LADDER_VIEWS)
    return pd.DataFrame(
        run | {"estimator": name, "overlap": OVERLAPS[name], "step": step, "time": step / 10}
        for name in names
        for step in (1, 10)
    )


def drawn(kind, rows):
    """Return the estimators whose overlaps are among a figure's values."""
    tables = {"metrics": rows, "trajectories": rows}
    if rows["ladder"].any():
        thresholds, exponents = fit(rows)
        tables |= {"thresholds": thresholds, "exponents": exponents.assign(theory=2.0)}
    values = []
    for axes in render(kind, tables.get, 5.5, 8, Wording(axes=["n", "eps"])).axes:
        values += [line.get_xydata() for line in axes.lines]
        values += [mesh.get_array() for mesh in axes.collections if type(mesh) is PolyCollection]
    found = {round(float(value), 6) for array in values for value in np.asarray(array).ravel()}
    shown = pd.Series(OVERLAPS) ** (2 if kind in ("heat", "map", *LADDER_VIEWS) else 1)
    if kind == "error":
        shown = np.tan(np.arccos(shown))
    return {name for name, value in shown.items() if round(value, 6) in found}


@pytest.mark.parametrize(
    "kind", [k for k in KINDS if k not in ("index", "scaling", "time", "tuning")]
)
def test_a_figure_shows_any_subset_of_estimators(kind):
    # Each kind gets those that it treats apart, and all together. They take the others in turn.
    share = SUBSETS[list(KINDS).index(kind) :: 2 * len(KINDS)]
    for names in dict.fromkeys([("last",), ("first_order", "last", "auto"), SUBSETS[-1], *share]):
        assert drawn(kind, table(kind, names)) == set(names)


@pytest.mark.parametrize(
    ("kind", "usual"),
    [("grid", {"average", "last"}), ("parity", {"first_order", "second_order", "last"})],
)
def test_a_figure_keeps_to_its_usual_estimators_where_none_is_chosen(kind, usual):
    assert drawn(kind, table(kind, ESTIMATORS, chosen=False)) == usual


def test_a_table_without_the_mark_shows_any_smaller_subset():
    for names in SUBSETS:
        shown = labels.chosen(table("grid", names).drop(columns="chosen"), "average")
        assert set(shown["estimator"]) == ({"average"} if names == SUBSETS[-1] else set(names))


def test_the_preview_gives_each_links_k_and_warns_of_a_dwarfed_one(tmp_path, capsys):
    links = "[abs, 0.6065*t - sin(t)]"
    config = (
        f"experiments: {{a: {{model: single_index, link: {links}, d: 4, n: 9, methods: limit}}}}"
    )
    with warnings.catch_warnings(action="ignore"):
        main(["plan", "--configfile", str(project(tmp_path, config) / "config.yaml")])
    printed = capsys.readouterr().out
    assert "The link abs has k = 2." in printed and "has k = 1, but its Hermite" in printed


def test_a_task_too_long_for_a_command_line_reaches_its_job(tmp_path):
    experiment = "{model: tensor_pca, k: 1, d: 2, n: 9, seeds: 25000, methods: limit}"
    project(tmp_path, f"experiments: {{a: {experiment}}}")
    snakemake(tmp_path, "--", truth := "results/data/truth/d=2/seed=0-24999.npz")
    assert np.load(tmp_path / truth)["theta_star"].shape == (25_000, 2)
    log = tmp_path / "results/logs/data/truth/d=2/seed=0-24999.log"
    assert len(log.read_text().splitlines()[0]) > 2**17  # the most that one argument may hold
