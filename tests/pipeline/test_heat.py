"""The `heat` figure, on tables whose answer is known, and the wording that `la.plot` takes."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from matplotlib.tri import TriContourSet
from runner import build, closing_warnings
from workflow_tools import project

import langevin_averaging as la
from langevin_averaging.curves import naming
from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.plots.kinds import Wording
from langevin_averaging.plots.render import render
from langevin_averaging.workflow.planning.plan import Plan

SIZES = [10, 40, 160, 640]


def run(square, keys, **columns):
    row = {"experiment": "a", "model": "tensor_pca", "link": None, "k": 4, "d": 24, "seed": 0}
    row |= {"n": 100, "n_formula": "100", "ladder": False, "method": "langevin", "status": "ok"}
    row |= {"estimator": "average", "chosen": False, "overlap": square**0.5, "model_keys": "{}"}
    return row | {"setting": naming.setting(keys), "method_keys": naming.to_column(keys)} | columns


def over_n_and_eps(square, status=lambda eps, seed: "ok"):
    return [
        run(square(n, e, seed), {"eps": str(e)}, n=n, eps=e, seed=seed, status=status(e, seed))
        for n, e, seed in product(SIZES, (1, 2, 4), range(3))
    ]


def panels(runs, *axes, **wording):
    tables = {"metrics": pd.DataFrame(runs)}
    *found, _bar = render("heat", tables.get, 5.5, 8, Wording(axes=axes, **wording)).axes
    return found


def holding(collection, point):
    return np.array([path.contains_point(point) for path in collection.get_paths()])


def shade_at(axes, *point):
    (value,) = axes.collections[0].get_array()[holding(axes.collections[0], point)]
    return value


def contours(axes):
    """Return the x and the y of each contour, as a reader takes them from the axes."""
    lines = [each for each in axes.collections if isinstance(each, TriContourSet)]
    to_data = axes.transData.inverted().transform
    return [to_data(c.get_transform().transform(c.get_paths()[0].vertices)).T for c in lines]


def test_a_cell_has_the_mean_over_seeds_and_counts_a_diverged_run_as_zero():
    runs = over_n_and_eps(lambda n, eps, seed: n * eps * seed**2 / 20_000)
    runs[-1] |= {"overlap": np.nan, "status": "diverged"}
    (axes,) = panels(runs, "n", "eps")
    assert shade_at(axes, 160, 2) == pytest.approx(320 * 5 / 3 / 20_000)
    assert shade_at(axes, 640, 4) == pytest.approx(2560 / 3 / 20_000)


@pytest.mark.parametrize("keys", [("n", "eps"), ("eps", "n")])
def test_the_contours_are_the_level_and_the_prediction(keys):
    runs = over_n_and_eps(lambda n, eps, seed: 0.5 + np.log(n * eps / 200) / 10)
    runs = [each | {"method": "limit", "estimator": "direct"} for each in runs]
    (axes,) = panels(runs, *keys)
    level, predicted = (dict(zip(keys, line, strict=True)) for line in contours(axes))
    assert level["n"] * level["eps"] == pytest.approx(200)
    assert predicted["n"] == pytest.approx(la.theory.threshold(24, 4))
    # Another level has no prediction.
    (axes,) = panels(runs, *keys, level=0.6)
    (line,) = contours(axes)
    assert line.prod(axis=0) == pytest.approx(200 * np.e)


@pytest.mark.parametrize("level", [0.5, 0.7])
def test_algorithm_1_has_its_own_prediction_and_the_edge_of_the_equator(level):
    settings = {"T": 30, "chains": 16, "dt": 0.02}
    grid = product(np.geomspace(10, 3000, 25).round(), np.geomspace(2, 14, 25))
    runs = [run(0, {"eps": str(eps)}, n=n, eps=eps, **settings) for n, eps in grid]
    (axes,) = panels(runs, "n", "eps", level=level)
    predicted, edge = contours(axes)
    squares = [la.theory.squared_overlap(24, n, 4, eps=eps, **settings) for n, eps in predicted.T]
    assert squares == pytest.approx([level] * len(squares), abs=0.015)  # straight in a cell
    inside, outside = (edge[1].mean() * factor for factor in (0.95, 1.05))
    assert la.theory.squared_overlap(24, 99, 4, eps=inside, T=1) > 0
    assert np.isnan(la.theory.squared_overlap(24, 99, 4, eps=outside, T=1))


def test_a_formula_in_d_is_drawn_at_its_value_for_each_d():
    runs = [
        run(share, {"eps": f"{share} * d"}, d=d, eps=share * d)
        for d, share in product((10, 1000), (0.2, 0.4, 0.8))
    ]
    (axes,) = panels(runs, "d", "eps")
    assert [shade_at(axes, 10, 2), shade_at(axes, 1000, 800)] == pytest.approx([0.2, 0.8])
    assert not holding(axes.collections[0], (10, 800)).any()
    d, eps = contours(axes)[0]
    assert eps / d == pytest.approx(0.4 * 2**0.25, rel=0.2)


def test_no_cell_reaches_over_values_that_never_ran():
    runs = [
        run(0.9, {"eps": str(eps)}, n=n, eps=eps)
        for n, eps in product((10, 20, 40, 80, 10_000), (1, 2, 4))
        if (n, eps) != (20, 2)
    ]
    (axes,) = panels(runs, "n", "eps")
    covered = [holding(axes.collections[0], (n, 2)).any() for n in (13, 19, 21, 200, 5000, 9000)]
    assert covered == [True, False, False, False, False, True]
    assert "not run" in words(axes.figure)
    (axes,) = panels(over_n_and_eps(lambda *_: 0.9), "n", "eps")
    assert "not run" not in words(axes.figure)


def test_a_schedule_is_not_drawn_at_the_values_of_other_methods():
    runs = over_n_and_eps(lambda *_: 0.9)
    runs += [run(0.1, {"eps": "t"}, n=n, method="mine") for n in SIZES]
    assert len(panels(runs, "n", "eps")) == 1


def test_a_cell_is_hatched_where_most_runs_left_the_equator():
    def status(eps, seed):
        return "left_equator" if seed < eps else "ok"

    (axes,) = panels(over_n_and_eps(lambda *_: 0.9, status), "n", "eps")
    (hatched,) = [each for each in axes.collections if each.get_hatch()]
    assert [holding(hatched, (40, eps)).any() for eps in (1, 2, 4)] == [False, True, True]


def test_a_method_without_the_key_and_each_chosen_estimator_have_a_panel():
    runs = over_n_and_eps(lambda *_: 0.9)
    runs += [row | {"estimator": "last", "chosen": True, "overlap": 0.1} for row in runs]
    runs += [run(n / 1000, {}, n=n, method="amp", estimator="direct") for n in SIZES]
    found = panels(runs, "n", "eps")
    assert [shade_at(axes, 160, 4) for axes in found] == pytest.approx([0.9, 0.01, 0.16])
    assert "last" in found[1].get_title() and "AMP" in found[2].get_title()


def test_k_may_be_an_axis_and_a_tuned_curve_gives_way_to_its_settings():
    runs = [run(k * e / 10, {"eps": str(e)}, k=k, eps=e) for k, e in product((3, 4), (1, 2))]
    runs += [run(1, {naming.TUNED_KEY: "2 seeds"}, k=k, eps=2) for k in (3, 4)]
    (axes,) = panels(runs, "k", "eps")
    assert [shade_at(axes, k, 2) for k in (3, 4)] == pytest.approx([0.6, 0.8])


def plan_of(folder, keys):
    methods = "{langevin: {eps: [1, 2], T: 1, chains: [2, 4]}}"
    config = f"experiments: {{a: {{model: tensor_pca, k: 3, d: 8, methods: {methods}, {keys}}}}}"
    return Plan.from_files([project(folder, config) / "config.yaml"])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("n: 9, figure: heat", "requires this key"),
        ("n: 9, axes: [eps, chains]", "needs `figure: heat`"),
        ("n: 9, figure: heat, axes: eps", "two different keys"),
        ("n: 9, figure: heat, axes: [eps, eps]", "two different keys"),
        ("n: 9, figure: heat, axes: [eps, chain]", "did you mean 'chains'"),
        ("n: 9, figure: heat, axes: [eps, n]", "n needs two values"),
        ("n: auto, figure: heat, axes: [eps, chains]", "must be n"),
    ],
)
def test_bad_axes_are_refused_before_any_job(tmp_path, keys, cause):
    with pytest.raises(ConfigError, match=rf"a\.axes: .*{cause}"):
        plan_of(tmp_path, keys)


@pytest.mark.parametrize("n", ["[9, 18]", "auto", "{from: 9, to: 36, points: 3}"])
def test_a_list_or_a_ladder_gives_the_axis_n(tmp_path, n):
    assert plan_of(tmp_path, f"n: {n}, figure: heat, axes: [n, eps]").figure_kind("a") == "heat"


@pytest.mark.parametrize(("keys", "warns"), [("figure: heat, axes: [n, eps]", False), ("", True)])
def test_a_phase_diagram_asks_for_no_further_rungs(tmp_path, keys, warns):
    plan_of(tmp_path, f"n: {{from: 1, to: 2, points: 2}}, level: 0.99, seeds_per_job: 2, {keys}")
    output = build(tmp_path, "results/tables/a/thresholds.parquet").output
    assert ("has no threshold" in output + closing_warnings(tmp_path)) == warns


def words(figure):
    return " ".join(text.get_text().replace("\n", " ") for text in figure.findobj(Text))


@pytest.mark.xdist_group("workflow")
def test_plot_takes_the_wording_of_a_config(built):
    text = words(la.plot(built, "ladder", title="Ours", legend={"amp": "Rival"}, per=2))
    assert "Ours" in text and "Rival" in text and "d²" in text and "AMP" not in text
    axes = la.plot(built, "ladder", kind="heat", axes=["d", "n"], where="method == 'amp'").axes[0]
    row = la.load(built).metrics.query("experiment == 'ladder' and method == 'amp'").iloc[-1]
    assert shade_at(axes, row["d"], row["n"]) == pytest.approx(row["overlap"] ** 2)


@pytest.mark.xdist_group("workflow")
@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"title": 3}, "title must be text"),
        ({"legend": "AMP"}, "legend must give"),
        ({"legend": {"apm": "x"}}, "did you mean 'amp'"),
        ({"against": "kappa"}, "against cannot be"),
        ({"per": "j"}, "per: "),
        ({"axes": ["n", "d"]}, "axes is for kind='heat'"),
        ({"kind": "heat"}, "axes: .*two different keys"),
        ({"kind": "heat", "axes": ["n", "overlap"]}, "axes: 'overlap' is no numeric key"),
    ],
)
def test_plot_names_a_bad_argument(built, given, message):
    with pytest.raises(ValueError, match=message):
        la.plot(built, "ladder", **given)


def test_a_study_is_drawn_over_n_and_d():
    study = la.scaling(
        partial(la.tensor_pca, k=3), {"limit": la.stationary_limit}, d=[4, 8], seeds=2
    )
    axes = study.plot("heat", axes=["n", "d"]).axes[0]
    (n, d), runs = next(iter(study.metrics.groupby(["n", "d"])))
    assert shade_at(axes, n, d) == pytest.approx((runs["overlap"] ** 2).mean())
