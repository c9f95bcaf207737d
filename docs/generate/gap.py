"""The tables and the figure of the experiment at large d, from the committed overlaps."""

import numpy as np
import pandas as pd

import langevin_averaging as la
from langevin_averaging.plots import looks, style

from . import real_runs
from .extract import ROOT, read, read_runs
from .markdown import rounded, slope, span, table

_LARGE_D = 256  # smaller d flatten power iteration's exponent
_STEPS = {3: 50, 4: 50, 5: 25}
_NAMES = {
    "power_iteration": "power iteration",
    "limit": "the average's limit",
    "warm_start": "Corollary 1 from the limit",
}


def _runs():
    """Leave out AMP, and Algorithm 1's average, whose runs belong to thresholds_tensor."""
    runs = pd.concat(map(read_runs, ["gap", "gap_warm_start"]), ignore_index=True)
    runs = runs.query("estimator != 'average' and method != 'amp'")
    return runs.assign(lazy=runs["setting"].str.contains("lazy=true"))


def _predicted(method, d, k):
    if method == "power_iteration":
        return la.theory.power_threshold(d, k, _STEPS[k])
    return la.theory.threshold(d, k) if method == "limit" else np.nan


def _theory(method, k):
    return {"limit": -(-k // 2), "warm_start": k / 2}.get(method, k - 1)


def _thresholds():
    rows = la.thresholds(_runs(), by=["k", "method", "lazy"])[0]
    return rows.assign(predicted=list(map(_predicted, rows["method"], rows["d"], rows["k"])))


def texts():
    thresholds = _thresholds()
    return {
        "gap_exponents": _exponents(thresholds),
        "gap_stored": _beside_stored(thresholds),
        "gap_over_limit": _over_limit(thresholds.query("lazy")),
    }


def _exponents(thresholds):
    shown = f"lazy and d >= {_LARGE_D}"
    fits = la.thresholds(_runs().query(shown), by=["k", "method"])[1].set_index(["k", "method"])
    rows = []
    for (k, method), curve in _in_order(thresholds.query(shown)).groupby(
        ["k", "method"], sort=False
    ):
        ratios = (curve["n_star"] / curve["predicted"]).dropna()
        rows.append(
            {
                "order": k,
                "method": _NAMES[method],
                "exponent": slope(fits.loc[k, method]),
                "theory": f"{_theory(method, k):g}",
                "n\\* over predicted": span(ratios) if len(ratios) else None,
            }
        )
    return table(pd.DataFrame(rows))


def _in_order(thresholds):
    place = thresholds["method"].map(list(_NAMES).index)
    return thresholds.assign(place=place).sort_values(["k", "place", "d"])


def _beside_stored(thresholds):
    """Count the places at which the two kinds of tensor have intervals that overlap."""
    lazy, stored = (thresholds[thresholds["lazy"] == each] for each in (True, False))
    both = stored.merge(lazy, on=["k", "method", "d"], suffixes=("", "_lazy"))
    apart = (both["low"] > both["high_lazy"]) | (both["low_lazy"] > both["high"])
    return f"{(~apart).sum()} of {len(both)}"


def _over_limit(thresholds):
    rows = _in_order(thresholds)
    limits = rows.query("method == 'limit'")[["k", "d", "n_star"]]
    rows = rows.query("method == 'power_iteration'").merge(
        limits, on=["k", "d"], suffixes=("", "_limit")
    )
    rows = rows.assign(ratio=(rows["n_star"] / rows["n_star_limit"]).map(rounded))
    shown = rows.pivot(index="k", columns="d", values="ratio").rename_axis("order")
    return table(shown.rename(columns="d = {:,}".format).reset_index())


def draw():
    thresholds = _thresholds()
    tabled = read("full_thresholds")
    with style.page():
        orders = sorted(thresholds["k"].unique())
        figure, panels = style.panels(
            [f"tensor of order {k}" for k in orders], columns=3, height=2.6
        )
        for k, axes in zip(orders, panels, strict=True):
            _panel(axes, k, thresholds[thresholds["k"] == k], tabled)
        panels[0].set_ylabel("samples needed, n*")
        style.finish(figure).savefig(ROOT / "docs/figures/gap.png")


def _panel(axes, k, thresholds, tabled):
    hollow = {"marker": "s", "ls": "", "mfc": "none", "ms": 4.5, "mew": 0.5}
    for (method, lazy), curve in _in_order(thresholds).groupby(["method", "lazy"], sort=False):
        colour, marker = looks.of_method(method)
        if not lazy:
            look = hollow
        elif method == "limit":
            look = {"linewidth": 1.8, "label": "the average's limit"}
        else:
            look = {"marker": marker, "ms": 3, "linewidth": 0.8, "label": _NAMES[method]}
        axes.plot(curve["d"], curve["n_star"], color=colour, **look)
    real_runs.draw(axes, tabled, f"tensor PCA, k = {k}")
    style.key(axes, "on a stored tensor", **hollow)

    ends = thresholds["d"].agg(["min", "max"]).to_numpy()
    axes.plot(ends, [la.theory.floor(d, k) for d in ends], **style.GUIDE)
    _note(axes, "floor: d", (2048, la.theory.floor(2048, k)), above=False, color="0.3")
    marked = thresholds.query("lazy and d == 4096 and method in ('power_iteration', 'limit')")
    for above, row in enumerate(marked.sort_values("n_star").itertuples()):
        name = "limit" if row.method == "limit" else "power\niteration"
        if k == 3:  # the two share their power, and the warm start leaves room for one note
            name = "limit and\npower\niteration" if above else ""
        if name:
            power = "²³⁴"[_theory(row.method, k) - 2]
            _note(axes, f"{name}: d{power}", (row.d, row.n_star), above)
    for row in thresholds.query("method == 'warm_start' and d in (2048, 16384)").itertuples():
        colour = looks.of_method(row.method)[0]
        _note(axes, f"d^{k / 2}", (row.d, row.n_star), above=False, color=colour)
    axes.set(xscale="log", yscale="log", xlabel="dimension d", xlim=(10, 2e5), ylim=(8, None))


def _note(axes, text, place, above, **look):
    offset, side = ((-3, 4), "right") if above else ((3, -8), "left")
    axes.annotate(text, place, offset, textcoords="offset points", ha=side, **look)
