"""The tables of thresholds and exponents."""

import numpy as np
import pandas as pd

from .extract import case_names, read
from .markdown import interval, rounded, table

_COMPARED_AT = 24


def texts():
    fits = read("full_exponents").assign(
        case=case_names, shown=lambda rows: rows.apply(_interval, axis=1)
    )
    fits["range"] = fits["d_min"].map("{:.0f}".format) + fits["d_max"].map("–{:.0f}".format)
    thresholds = read("full_thresholds").assign(case=case_names)
    online = fits[fits["experiment"] == "scaling_online"].sort_values("k", kind="stable")
    chosen = online.set_index(["k", "method", "setting"])["exponent"]
    return {
        "warm_start_exponent": f"{chosen[3, 'warm_start', 'default']:.1f}",
        "exponents_default": _default(),
        "exponents_limit": _beside_prediction(fits, thresholds),
        "exponents_algorithm1": _beside_limit(fits, thresholds),
        "exponents_online": _fits(online, "method", "setting"),
        "exponents_bounded": _fits(
            fits[fits["experiment"] == "scaling_bounded_link"], "method", "estimator"
        ),
        "methods_single_index": _methods(fits, thresholds, "single_index", ""),
        "methods_tensor": _methods(fits, thresholds, "tensor_pca", "_tensor"),
    }


def _interval(fit):
    if pd.isna(fit["exponent"]):
        return "censored"
    caveat = f", {fit['caveat']}" if pd.notna(fit["caveat"]) else ""
    return interval(*fit[["exponent", "low", "high"]]) + caveat


def _default():
    fits = read("default_exponents").query("method == 'langevin' and estimator == 'average'")
    shown = {
        "case": case_names(fits),
        "d": fits["d_min"].map("{:.0f}".format) + fits["d_max"].map("–{:.0f}".format),
        "exponent": fits.apply(_interval, axis=1),
        "theory": fits["theory"].map("{:g}".format),
        "runs not `ok`": fits["flagged"].astype(str) + " of " + fits["runs"].astype(str),
    }
    return table(pd.DataFrame(shown))


def _fits(fits, *names):
    shown = fits.assign(theory=fits["theory"].map("{:g}".format))
    headers = {"shown": "exponent", "range": "d", "censored_dimensions": "censored d"}
    return table(shown[["case", *names, "theory", *headers]].rename(columns=headers))


def _beside_prediction(fits, thresholds):
    rows = []
    names = ["scaling_limit_tensor", "scaling_limit", "scaling_bounded_link"]
    fits = pd.concat(fits.query("experiment == @name and method == 'limit'") for name in names)
    for fit in fits.itertuples():
        own = thresholds.query(
            "experiment == @fit.experiment and case == @fit.case and method == 'limit'"
        )
        slope = np.polyfit(np.log(own["d"]), np.log(own["predicted"]), 1)[0]
        ratios = [
            interval(*(getattr(row, key) / row.predicted for key in ("n_star", "low", "high")))
            for row in own.tail(2).itertuples()
        ]
        rows.append(
            [
                fit.case,
                fit.range,
                own["seeds"].max(),
                *ratios,
                fit.shown,
                f"{slope:.2f}",
                f"{fit.theory:g}",
            ]
        )
    headers = ["case", "d", "seeds", "n\\* over predicted, next largest d", "largest d"]
    return table(pd.DataFrame(rows, columns=[*headers, "exponent", "predicted", "theory"]))


def _beside_limit(fits, thresholds):
    rows = []
    ours = "experiment.str.startswith('scaling_algorithm1') and estimator == 'average'"
    for fit in fits.query(ours).itertuples():
        last = thresholds.query(ours + " and case == @fit.case").iloc[-1]
        ratio = interval(*last[["over_limit", "over_limit_low", "over_limit_high"]])
        rows.append(
            [
                fit.case,
                last["d"],
                last["seeds"],
                ratio,
                fit.shown,
                fit.range,
                f"{fit.flagged} of {fit.runs}",
            ]
        )
    headers = [
        "case",
        "largest d",
        "seeds",
        "n\\* over the limit's",
        "exponent",
        "over d",
        "runs not `ok`",
    ]
    return table(pd.DataFrame(rows, columns=headers))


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
    n_star = thresholds["n_star"].map(rounded)
    columns = {}
    for k in (3, 4):
        columns[f"n\\* at k = {k}"] = n_star[k]
        columns[f"exponent (theory) at k = {k}"] = fits["shown"][k] + fits["theory"][k].map(
            " ({:g})".format
        )
    order = thresholds["n_star"][3].sort_values().index
    return table(pd.DataFrame(columns).loc[order].reset_index())
