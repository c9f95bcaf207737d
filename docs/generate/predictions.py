"""The tables of predictions.md, which hold each prediction against the runs."""

import numpy as np
import pandas as pd

import langevin_averaging as la

from .extract import read
from .markdown import rounded, span, table, threshold

_H4_SIZES = (16, 64, 256, 4096, 65536)


def texts():
    thresholds, squares = read("full_thresholds"), read("full_squares")
    return {
        "over_predicted": _over_predicted(thresholds, squares),
        "limit_misses": _misses(thresholds.query("experiment.str.startswith('scaling_limit')")),
        "large_runs": _large_runs(squares),
        "best_on_h4": _best_on_h4(thresholds),
    }


def _over_predicted(thresholds, squares):
    squares = pd.concat([squares, read("default_squares")]).rename(columns={"square": "measured"})
    times = read("full_time_thresholds").rename(columns={"n_star": "measured"})
    own = read("default_thresholds").query("method == 'langevin'")
    thresholds = pd.concat([thresholds, own]).rename(columns={"n_star": "measured"})

    def n_star(experiments, method):
        rows = thresholds[thresholds["experiment"].str.match(experiments)]
        return rows.query("method == @method and estimator in ('average', 'direct')")

    runs = squares.query("experiment != 'phases'")
    kinds = {
        "Algorithm 1: overlap² at a run's end": runs.query("from_end == 0"),
        "Algorithm 1: overlap² on the way": runs.query("from_end > 0"),
        "Algorithm 1: overlap² in the phase diagram": squares.query("experiment == 'phases'"),
        "Algorithm 1: the time to overlap² ½": times,
        "Algorithm 1: n\\* at its defaults": n_star("scaling_|thresholds_", "langevin"),
        "the limit: n\\*": n_star("scaling_limit", "limit"),
        "online SGD: n\\* at a given rate": n_star("rates_", "online_sgd"),
        "online SGD: n\\* at the best rate": n_star("online_", "online_sgd"),
        "power iteration: n\\*, from d = 256": n_star("gap$", "power_iteration").query("d >= 256"),
    }
    return table(pd.DataFrame({"curve": name} | _summary(rows) for name, rows in kinds.items()))


def _summary(rows):
    ratios = (rows["measured"] / rows["predicted"]).reset_index(drop=True)
    worst = rows.iloc[np.log(ratios).abs().idxmax()]
    unpaired = f", and {ratios.isna().sum()} without a threshold" if ratios.hasnans else ""
    return {
        "points": f"{ratios.count()}{unpaired}",
        "median": f"{ratios.median():.2f}",
        "range": span(ratios.dropna()),
        "worst case": f"{worst['case']}, d = {worst['d']:,}",
    }


def _misses(rows):
    outside = (rows["predicted"] < rows["low"]) | (rows["predicted"] > rows["high"])
    return f"{outside.sum()} of {len(rows)}"


def _large_runs(squares):
    rows = squares.query("experiment.str.startswith('large_d') and from_end == 0")
    shown = {
        "case": rows["case"],
        "d": rows["d"],
        "n": rows["n"].map("{:,}".format),
        "seeds": rows["seeds"],
        "predicted": rows["predicted"].map("{:.2f}".format),
        "measured": rows["square"].map("{:.2f}".format),
    }
    return table(pd.DataFrame(shown))


def _best_on_h4(thresholds):
    link, rows = la.links.hermite(4), []
    runs = thresholds.query("case == 'h_4' and method == 'online_sgd'")
    for d in _H4_SIZES:
        row = {"d": f"{d:,}", "best c": rounded(la.theory.online_rate(d, link=link) * d**2)}
        row["predicted"] = rounded(la.theory.online_threshold(d, link=link, lr="best") / d**3)
        for name, setting in {"`lr: best`": "lr=best", "the scan's pick": "tuned"}.items():
            for found in runs[
                runs["setting"].str.startswith(setting) & (runs["d"] == d)
            ].itertuples():
                row[name] = threshold(found, d**3)
        rows.append(row)
    return table(pd.DataFrame(rows))
