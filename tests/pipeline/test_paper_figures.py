"""The data fill a figure, and its colours, names and slopes say what the tables hold."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from workflow_tools import ROOT

from langevin_averaging.curves import ladders, naming
from langevin_averaging.plots import power_laws, scaling, style
from langevin_averaging.plots.kinds import Wording
from langevin_averaging.plots.render import render


def committed(name):
    return pd.read_csv(ROOT / f"docs/data/full_{name}.csv")


def comparison(where):
    where += " and experiment == 'thresholds_tensor' and estimator in ('average', 'direct')"
    return [committed(name).query(where) for name in ("thresholds", "exponents")]


def laid_out(draw, tables, width=5.5, **wording):
    with style.page(width):
        figure = draw(*tables, Wording(**wording))
    figure.draw_without_rendering()
    return figure


def share(figure, boxes):
    return sum(box.size.prod() for box in boxes) / figure.bbox.size.prod()


@pytest.mark.parametrize(
    ("draw", "tables", "width"),
    [
        (scaling.against_d, lambda: comparison("k > 0"), 5.5),
        (scaling.against_d, lambda: comparison("k == 4"), 5.5),
        (scaling.against_d, lambda: comparison("k == 4"), 3.25),
        (power_laws.error_against_n, lambda: [committed("errors")], 5.5),
        (
            power_laws.time_against_d,
            lambda: map(committed, ["time_thresholds", "time_exponents"]),
            5.5,
        ),
    ],
)
def test_the_panels_take_about_half_and_one_legend_a_quarter_at_most(draw, tables, width):
    figure = laid_out(draw, tables(), width)
    (legend,) = figure.legends
    assert share(figure, [axes.bbox for axes in figure.axes]) > 0.45
    assert share(figure, [legend.get_window_extent()]) < 0.25
    # An annotation's own extent would take in its leader.
    ends = [Text.get_window_extent(text) for axes in figure.axes for text in axes.texts]
    assert not any(a.overlaps(b) for a, b in combinations(ends, 2))


def test_per_divides_by_a_power_of_d_and_the_slope_is_that_of_the_line_as_drawn():
    thresholds, exponents = comparison("k == 3 and method == 'limit'")
    (axes,) = laid_out(scaling.against_d, [thresholds, exponents], per="ceil(k/2)").axes
    d, heights = axes.lines[0].get_data()
    np.testing.assert_allclose(heights, thresholds["n_star"] / thresholds["d"] ** 2)
    slope = np.polyfit(np.log(d), np.log(heights), 1)[0]
    assert axes.texts[0].get_text().replace("−", "-").startswith(f"{slope:.1f}±")
    assert "n* / d²" in axes.get_ylabel()


def runs(method, d, k=3, **keys):
    texts = {name: str(value) for name, value in keys.items()}
    run = {"experiment": "a", "model": "file.py:mine", "link": None, "k": k, "d": d, **keys}
    run |= {"method": method, "estimator": "direct", "status": "ok", "ladder": True, "seed": 0}
    run |= {"setting": naming.setting(texts), "method_keys": naming.to_column(texts)}
    run |= {"model_keys": "{}", "chosen": False}
    return [run | {"n": n, "samples": n, "overlap": y} for n, y in ((d, 0.1), (9 * d, 0.9))]


def drawn(curves, width=3.25, **columns):
    metrics = pd.DataFrame([row for rows in curves for row in rows]).assign(**columns)
    return render("scaling", (ladders.tables(metrics) | {"metrics": metrics}).get, width, 8)


def test_four_methods_with_two_values_have_four_colours_and_two_dashes():
    # The first two have the same colour where each is alone.
    methods = ["smoothed_sgd", "homotopy", "mine", "yours"]
    figure = drawn(runs(m, d, size=size) for m, size, d in product(methods, (1, 2), (8, 16)))
    lines = np.reshape(figure.legends[0].legend_handles, (4, 2))
    assert all(first.get_color() == second.get_color() for first, second in lines)
    assert len({line.get_color() for line in lines.ravel()}) == 4
    assert {(a.get_linestyle(), b.get_linestyle()) for a, b in lines} == {("-", "--")}


def test_at_one_d_the_axis_is_the_key_with_a_list():
    curves = [runs("mine", 8, batch_size="auto", eps=eps) for eps in (1, 2)]
    (axes,) = drawn(curves, batch_size=[3, 5, 7, 9]).axes
    assert axes.get_xlabel() == "ε" and list(axes.lines[0].get_xdata()) == [1, 2]


def test_three_panels_leave_no_place_empty():
    figure = drawn([runs("mine", d, k) for d, k in product((8, 16), (3, 4, 5))], 5.5)
    assert figure.axes[0].get_gridspec().get_geometry() == (1, 3)
