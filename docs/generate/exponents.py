"""The tables of thresholds and exponents."""

import numpy as np
import pandas as pd
from scipy import special

import langevin_averaging as la

from .extract import case_names, read
from .markdown import table

_COMPARED_AT = 24


def texts():
    fits = read("full_exponents").assign(
        case=case_names, shown=lambda rows: rows.apply(_interval, axis=1)
    )
    fits["range"] = fits["d_min"].map("{:.0f}".format) + fits["d_max"].map("–{:.0f}".format)
    thresholds = read("full_thresholds").assign(case=case_names)
    runs = fits.query(
        "method == 'langevin' and estimator == 'average' and link != 'square_gaussian'"
    )
    middle = runs[runs["k"].isin([3, 4])]["exponent"]
    online = fits[fits["experiment"] == "scaling_online"].sort_values("k", kind="stable")
    chosen = online.set_index(["k", "method", "setting"])["exponent"]
    return {
        "headline_algorithm1": f"{middle.min():.1f} to {middle.max():.1f}",
        "warm_start_exponent": f"{chosen[3, 'warm_start', 'default']:.1f}",
        "online_exponent_4": f"{chosen[4, 'online_sgd', 'start=theory']:.1f}",
        "exponents_limit": _fits(fits[fits["experiment"].str.startswith("scaling_limit")]),
        "exponents_algorithm1": _beside_limit(fits, thresholds),
        "exponents_online": _fits(online, "method", "setting"),
        "exponents_bounded": _fits(
            fits[fits["experiment"] == "scaling_bounded_link"], "method", "estimator"
        ),
        **_h5_variance(thresholds),
        "methods_single_index": _methods(fits, thresholds, "single_index", ""),
        "methods_tensor": _methods(fits, thresholds, "tensor_pca", "_tensor"),
    }


def _h5_variance(thresholds):
    """Compare h_5's thresholds with the n at which the statistic's noise equals its signal.

    The statistic is mean(y q(R) x), with R = ‖x‖² and q = R² − 2(d+4)R + (d+2)(d+4). Its mean is
    √120·θ*, and the quadrature over t = θ*·x and the rest of R is exact.
    """
    t, weights = special.roots_hermitenorm(12)
    label_square = (la.links.hermite(5)(t) ** 2 + 1) * weights / weights.sum()

    def predicted(d):
        rest = [special.poch((d - 1) / 2, j) * 2**j for j in range(1, 6)]  # moments of χ²
        q = np.polynomial.Polynomial([(d + 2) * (d + 4), -2 * (d + 4), 1])
        noise = [(q(np.polynomial.Polynomial([x**2, 1])) ** 2).coef @ rest for x in t]
        return label_square @ noise / 120

    def slope(dimensions):
        return np.polyfit(np.log(dimensions), np.log([predicted(d) for d in dimensions]), 1)[0]

    rows = thresholds.query("experiment == 'scaling_limit' and k == 5")
    largest = rows.loc[rows["d"].idxmax()]
    return {
        "h5_slope_here": f"{slope(rows['d']):.2f}",
        "h5_slope_far": f"{slope([1000, 10000]):.2f}",
        "h5_ratio": f"{largest['n_star'] / predicted(largest['d']):.2f}",
    }


def _interval(fit):
    if pd.isna(fit["exponent"]):
        return "censored"
    return f"{fit['exponent']:.2f} [{fit['low']:.2f}, {fit['high']:.2f}]"


def _fits(fits, *names):
    shown = fits.assign(theory=fits["theory"].map("{:g}".format))
    headers = {"shown": "exponent", "range": "d", "censored_dimensions": "censored d"}
    return table(shown[["case", *names, "theory", *headers]].rename(columns=headers))


def _beside_limit(fits, thresholds):
    rungs = read("full_rungs").assign(case=case_names)
    gaps = (rungs["limit"] - rungs["langevin"]).groupby(rungs["case"]).max()
    rows = []
    for case, part in fits[fits["experiment"].str.contains("algorithm1")].groupby(
        "case", sort=False
    ):
        by_estimator = part.set_index("estimator")
        own = thresholds[
            (thresholds["case"] == case) & (thresholds["experiment"] == part["experiment"].iloc[0])
        ]
        n_star = own.pivot(index="d", columns="estimator", values="n_star")
        ratio, run = n_star["average"] / n_star["direct"], by_estimator.loc["average"]
        rows.append(
            {
                "case": case,
                "d": run["range"],
                "Algorithm 1": run["shown"],
                "drift average †": by_estimator.loc["drift_average", "shown"],
                "limit †": by_estimator.loc["direct", "shown"],
                "n\\* over the limit's": f"{ratio.min():.2f} to {ratio.max():.2f}",
                "greatest shortfall in mean overlap²": f"{gaps[case]:.2f}",
                "censored d": run["censored_dimensions"],
                "runs not `ok`": f"{run['flagged']} of {run['runs']}",
            }
        )
    return table(pd.DataFrame(rows))


def _methods(fits, thresholds, model, suffix):
    def relevant(rows):
        rows = rows[(rows["model"] == model) & rows["k"].isin([3, 4])]
        real_runs = (rows["experiment"] == f"scaling_algorithm1{suffix}") & (
            rows["method"] == "langevin"
        )
        rows = rows[
            (rows["experiment"] == f"scaling_methods{suffix}")
            | real_runs
            | (rows["method"] == "warm_start")
        ]
        estimator = (", `" + rows["estimator"] + "`").where(rows["estimator"] != "direct", "")
        return rows.assign(method="`" + rows["method"] + "`" + estimator).set_index(["k", "method"])

    fits, thresholds = relevant(fits), relevant(thresholds[thresholds["d"] == _COMPARED_AT])
    n_star = thresholds["n_star"].map(
        lambda n: "censored" if pd.isna(n) else f"{float(f'{n:.2g}'):,.0f}"
    )
    columns = {}
    for k in (3, 4):
        columns[f"n\\* at k = {k}"] = n_star[k]
        columns[f"exponent (theory) at k = {k}"] = fits["shown"][k] + fits["theory"][k].map(
            " ({:g})".format
        )
    order = thresholds["n_star"][3].sort_values().index
    return table(pd.DataFrame(columns).loc[order].reset_index())
