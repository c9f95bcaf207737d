"""`tune` picks on seeds of its own, and reports the picks on the experiment's."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from runner import build, closing_warnings
from workflow_tools import pending, project

import langevin_averaging as la
from langevin_averaging.curves import ladders, tuning
from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.plots import findings
from langevin_averaging.workflow.planning.plan import Plan

# The overlap is n / (n + n*), where n* is least at size = d / 4. Each seed has its own factor.
MODULE = """\
import numpy as np
import langevin_averaging as la

def model(d, n, seed):
    problem = la.TensorPCA(np.eye(d)[0])
    problem.samples = n * (1 + seed % 7 / 10)
    return problem, np.eye(d)[0]

def blind(d, n):
    return la.TensorPCA(np.eye(d)[0]), None

def method(problem, size):
    needed = 10 * problem.d * (1 + np.log(4 * size / problem.d) ** 2)
    return np.r_[np.sqrt(problem.samples / needed), 1, np.zeros(problem.d - 2)]
"""
CONFIG = """\
figures: {formats: png}
experiments:
  a:
    model: {function: "tuned:model"}
    k: 1
    d: [8, 16]
    n: {from: 10, to: 2000, points: 8}
    seeds: 2
    tune: 2
    seeds_per_job: 2
    methods:
      mine: {function: "tuned:method", size: [1, 2, 4]}
"""
TENSOR = {"model": "tensor_pca", "k": 3, "d": 6, "n": 99}
TWO_SETTINGS = {"amp": {"iterations": [1, 2]}}
pytestmark = pytest.mark.xdist_group("tuning")


def plan_of(folder, limits=None, **experiment):
    config = {"experiments": {"a": experiment}, "limits": limits or {}}
    (project(folder, yaml.safe_dump(config)) / "tuned.py").write_text(MODULE)
    return Plan.from_files([folder / "config.yaml"])


def runs(keys, squares, d=8, seed=0, **columns):
    """Return the metrics of one run, from its overlap² at each n."""
    names = {"experiment": "a", "model": "mine:model", "link": None, "k": 3, "d": d, "seed": seed}
    names |= {"method": "mine", "function": "mine:method", "estimator": "direct", "chosen": False}
    names |= {"setting": str(keys), "method_keys": json.dumps(keys), "model_keys": "{}"}
    names |= {"ladder": len(squares) > 1, "n_formula": "n", "status": "ok"} | columns
    return [names | {"n": n, "overlap": np.sqrt(square)} for n, square in squares.items()]


def table(listed):
    return pd.DataFrame([row for rows in listed for row in rows]).astype({"link": "string"})


def scanned(key, settings, **columns):
    return tuning.scan(table(runs({key: text}, settings[text], **columns) for text in settings))


@pytest.mark.parametrize("sizes", [[99], [10, 1000]], ids=["one n", "a ladder"])
def test_picking_among_equally_good_settings_leaks_nothing(tmp_path, sizes):
    """Each setting's overlap² is noise of one law, on the seeds that the plan gives it."""
    experiment = TENSOR | {"d": list(range(4, 20)), "seeds": 4, "tune": 4}
    plan = plan_of(tmp_path, **experiment, methods={"amp": {"iterations": list(range(1, 7))}})

    def noise(curves):
        for curve in curves:
            d, setting = curve.cell.model.d, int(curve.method_keys["iterations"])
            for seed in curve.cell.seeds:
                luck = np.random.default_rng([d, setting, seed]).uniform(0, 0.5)
                squares = {n: luck + place / 2 for place, n in enumerate(sizes)}
                yield runs(curve.method_keys, squares, d, seed)

    def gain(scan):
        """Return how far the tuned curve's mean overlap² is above the settings', in errors."""
        rows = tuning.with_tuned(metrics, scan).query(f"n == {sizes[0]}")
        squares, tuned = rows["overlap"] ** 2, rows["setting"] == "tuned"
        assert tuned.sum() == 16 * 4
        return (squares[tuned].mean() - squares[~tuned].mean()) / squares[tuned].sem()

    metrics = table(noise(plan.curves["a"]))
    assert abs(gain(tuning.scan(table(noise(plan.scans["a"]))))) < 3
    assert gain(tuning.scan(metrics)) > 3  # picking on the reported seeds would show


@pytest.mark.parametrize(
    ("squares", "best"),
    [
        ([(0.0, 0.6), (0.4, 0.55), (0.1, 1.0)], 2),  # the least threshold
        ([(0.49, 1.0), (0.5, 0.5)], 1),  # one that starts above is the lowest
        ([(0.49, 0.49), (0.0, 0.5)], 1),  # and one that never crosses the highest
        ([(0.1, 0.2), (0.2, 0.3), (0.0, 0.1)], 1),  # a tie goes by the mean of overlap²
        ([(0.2,), (0.7,), (0.6,)], 1),
    ],
)
def test_the_best_setting_is_picked(squares, best):
    settings = {str(i): dict(zip([10, 100], each, strict=False)) for i, each in enumerate(squares)}
    assert scanned("rate", settings).query("picked")["rate"].tolist() == [best]


def test_each_fixed_n_and_each_model_key_has_its_own_pick():
    best = {(10, "0"): "1", (10, "1"): "2", (99, "0"): "2", (99, "1"): "1"}
    metrics = table(
        runs({"rate": rate}, {n: 0.9 if rate == best[n, kappa] else 0.1}, model_keys=keys)
        for n, kappa in best
        for keys in [json.dumps({"kappa": kappa})]
        for rate in "12"
    )
    tuned = tuning.with_tuned(metrics, tuning.scan(metrics))[len(metrics) :]
    assert np.allclose(tuned["overlap"] ** 2, 0.9)
    assert sorted(tuned["setting"]) == ["tuned, kappa=0"] * 2 + ["tuned, kappa=1"] * 2


@pytest.mark.parametrize(
    ("texts", "edges"),
    [
        (["2", "1", "d"], {}),
        (["0.1 * d", "1", "d"], {"score": "least"}),
        (["2 * n", "100", "d/(1 + t)"], {"score": "greatest"}),
        (["'fast'", "1", "2"], {}),
    ],
)
def test_a_pick_at_an_end_of_its_list_is_flagged(texts, edges):
    """The first text is the best. The key has the name of one of the table's columns."""
    scan = scanned("score", {text: {99: 0.9 - place / 10} for place, text in enumerate(texts)})
    assert json.loads(scan["edges"][0]) == edges
    assert scan["at_edge"].tolist() == [bool(edges), False, False]
    assert len(findings.of_edges(scan)) == len(edges)
    assert np.allclose(scan["score"], [0.9, 0.8, 0.7]) and "key.score" in scan


def test_a_setting_that_never_returns_is_no_curve_of_its_own():
    works = runs({"rate": "1"}, {99: 0.3}, estimator="average")
    fails = runs({"rate": "2"}, {99: np.nan}, status="diverged")
    scan = tuning.scan(table([works, fails]))
    assert scan[["estimator", "picked", "flagged"]].to_numpy().tolist() == [
        ["average", True, 0],
        ["average", False, 1],
    ]


def test_the_tuned_curve_has_no_prediction():
    own = {"model": "tensor_pca", "method": "langevin", "function": None, "estimator": "average"}
    metrics = table(runs({"eps": eps}, {10: 0.1, 99: 0.9}, **own) for eps in "12")
    thresholds = ladders.tables(tuning.with_tuned(metrics, tuning.scan(metrics)))["thresholds"]
    assert thresholds["predicted"].isna().tolist() == [False, False, True]


def test_only_methods_with_a_choice_are_scanned_and_on_no_seed_in_use(tmp_path):
    methods = {"amp": {"iterations": [1, 2], "seeds": [10**6 + 1]}, "limit": None}
    plan = plan_of(tmp_path, **TENSOR | {"n": "auto"}, seeds=[0, 10**6], tune=2, methods=methods)
    free = (10**6 + 2, 10**6 + 3)
    assert {curve.method for curve in plan.scans["a"]} == {"amp"}
    assert {seed for curve in plan.scans["a"] for seed in curve.cell.seeds} == set(free)
    assert {curve.cell.search.seeds for curve in plan.scans["a"]} == {free}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"methods": "amp"}, "a.tune: no method has two settings"),
        ({"tune": -1}, "a.tune: '-1' is not a whole number"),
        ({"tune": 50, "limits": {"jobs": 100}}, "51 seeds.*102 runs"),
        ({"tune": 0, "figure": "tuning"}, "tuning needs an experiment with `tune`"),
        ({"model": {"file": "table.csv", "label": "y"}}, "a.tune: a data file has no truth"),
        (
            {
                "model": {"function": "tuned:blind"},
                "k": 1,
                "methods": {"langevin": {"eps": [1, 2]}},
            },
            "a.tune: the model gives no truth",
        ),
    ],
)
def test_a_tune_that_cannot_be_done_is_refused(tmp_path, keys, message):
    with pytest.raises(ConfigError, match=message):
        plan_of(tmp_path, **TENSOR | {"tune": 2, "methods": TWO_SETTINGS} | keys)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("tuned"), CONFIG)
    (folder / "tuned.py").write_text(MODULE)
    return folder, build(folder, compare=True).output + closing_warnings(folder)


def test_the_workflow_reports_the_picks_as_one_curve(finished):
    folder, output = finished
    results = la.load(folder)
    assert results.tuning.query("picked")[["d", "size"]].to_numpy().tolist() == [[8, 2], [16, 4]]
    assert set(results.metrics["seed"]) == {0, 1}
    tuned = results.thresholds.query("setting == 'tuned'")
    assert np.allclose(tuned["n_star"], [80 / 1.05, 160 / 1.05], rtol=0.01)
    assert sorted(results.exponents["setting"]) == ["size=1", "size=2", "size=4", "tuned"]
    assert "the best size of mine is the greatest of its list at d = 16." in output
    assert (folder / "figures/a/tuning.png").exists()


def test_figures_show_the_tuned_curve_and_the_scan(finished):
    folder, _ = finished
    name, _ = la.plot(folder, "a").axes[0].texts  # the other heads the slopes
    assert name.get_text().endswith(" mine, tuned")
    lines = [
        line.get_xydata().tolist() for line in la.plot(folder, "a", kind="tuning").axes[0].lines
    ]
    for _, rows in la.load(folder).tuning.groupby("d"):
        assert rows[["size", "n_star"]].to_numpy().tolist() in lines
        assert rows.query("picked")[["size", "n_star"]].to_numpy().tolist() in lines


def test_more_seeds_keep_the_scan_and_a_stale_one_is_not_loaded(finished, tmp_path):
    folder = shutil.copytree(finished[0], tmp_path / "copy")
    counts = pending(project(folder, CONFIG.replace("seeds: 2", "seeds: 4")), cores=1)
    assert counts["block"] == 6 and "tuning" not in counts

    scan = "results/tables/a/tuning.parquet"
    build(project(folder, CONFIG.replace("[1, 2, 4]", "[1, 2]")), scan)
    with pytest.warns(UserWarning, match="tuning.parquet is stale"):
        assert la.load(folder).tuning.empty

    project(folder, CONFIG.replace("tune: 2", "tune: 0"))
    build(folder, "results/tables/a/metrics.parquet")
    assert not (folder / scan).exists() and not (folder / "figures/a/tuning.png").exists()
