"""The paper's three rates on the single-index model, from the committed overlaps."""

import pandas as pd

import langevin_averaging as la
from langevin_averaging.plots import looks, style

from . import real_runs
from .extract import ROOT, read, read_runs
from .markdown import slope, span, table

_LARGE_D = 256
# Each experiment, with its link in a table and in a figure.
_LINKS = {
    "rates_h3": ("h_3", "h₃"),
    "rates_h4": ("h_4", "h₄"),
    "rates_bounded": ("t²·exp(−t²)", "t²·exp(−t²)"),
    "rates_h5": ("h_5", "h₅"),
}
# Each method, with its name, the rate that is claimed for it, and that rate's exponent at k.
_METHODS = {
    "online_sgd": ("online SGD", "d^(k−1)", lambda k: k - 1),
    "limit": ("the limit †", "d^⌈k/2⌉", lambda k: -(-k // 2)),
    "smoothed_sgd": ("smoothed SGD", "d^(k/2)", lambda k: k / 2),
    "warm_start": ("Corollary 1 from the limit †", "d^(k/2)", lambda k: k / 2),
}


def _curves(experiment):
    """Yield each method with its k, its thresholds and its fit."""
    runs = read_runs(experiment)
    for method in [name for name in _METHODS if name in set(runs["method"])]:
        thresholds, fits = la.thresholds(runs[runs["method"] == method])
        yield method, runs["k"].iloc[0], thresholds, fits.iloc[0]


def texts():
    rows = []
    for experiment, (link, _) in _LINKS.items():
        for method, k, thresholds, fit in _curves(experiment):
            name, _, exponent = _METHODS[method]
            rows.append(
                {
                    "link": link,
                    "method": name,
                    "d": span(thresholds.dropna(subset="n_star")["d"], "{:,}".format),
                    "exponent": slope(fit),
                    "theory": f"{exponent(k):g}",
                }
            )
    return {
        "three_rates": table(pd.DataFrame(rows)),
        "corollary1_link": _corollary_at_large_d("rates_h3"),
        "corollary1_tensor": _corollary_at_large_d("gap_warm_start"),
    }


def _corollary_at_large_d(experiment):
    runs = read_runs(experiment).query(f"method == 'warm_start' and k == 3 and d >= {_LARGE_D}")
    return slope(la.thresholds(runs)[1].iloc[0])


def draw():
    tabled = read("full_thresholds").sort_values("d")
    with style.page():
        ks = [read_runs(experiment)["k"].iloc[0] for experiment in _LINKS]
        titles = [f"{link}, k = {k}" for (_, link), k in zip(_LINKS.values(), ks, strict=True)]
        figure, panels = style.panels(titles, columns=2, height=2.2)
        for axes, (experiment, (link, _)) in zip(panels, _LINKS.items(), strict=True):
            _panel(axes, experiment, link, tabled)
        style.finish(figure).savefig(ROOT / "docs/figures/three_rates.png")


def _panel(axes, experiment, link, tabled):
    axes.set(xscale="log", yscale="log", xlabel="dimension d")
    for method, _, thresholds, fit in _curves(experiment):
        (name, rate, _), (colour, marker) = _METHODS[method], looks.of_method(method)
        look = {"linewidth": 1.8} if method == "limit" else {"marker": marker, "ms": 3}
        label = f"{name}: {rate}"
        axes.plot(thresholds["d"], thresholds["n_star"], color=colour, label=label, **look)
        expected = tabled.query("experiment == @experiment and method == @method")
        if expected["predicted"].count():
            looks.prediction(axes, expected["d"], expected["predicted"], colour)
        if method != "smoothed_sgd":  # it ends on the other lines
            end, text = thresholds.iloc[-1][["d", "n_star"]], slope(fit).split()[0]
            offset, side = ((-5, 0), "right") if method == "online_sgd" else ((4, 0), "left")
            look = {"textcoords": "offset points", "ha": side, "va": "center", "color": colour}
            axes.annotate(text, tuple(end), offset, **look)
    real_runs.draw(axes, tabled, link)
    axes.set_xlim(right=axes.get_xlim()[1] * 2)
    style.label_y(axes, "samples needed, n*")
