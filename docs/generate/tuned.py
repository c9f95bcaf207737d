"""The table of methods.md on the average and the last iterate, each at its best ε."""

import pandas as pd

from .extract import read
from .markdown import table, threshold

_DEFAULTS = {"tuned_tensor": "thresholds_tensor", "tuned_bounded": "thresholds_bounded"}
_MOST_FLAGGED = 0.1  # of a setting's runs, for it to count as one on the equator
_PICK = ["experiment", "case", "d"]


def texts():
    scans, thresholds = read("full_tuning"), read("full_thresholds")
    return {"tuned_eps": _tuned_eps(scans, thresholds)}


def on_equator(scans):
    """Return the best settings of those whose runs kept to the equator, on the tuning seeds."""
    kept = scans[scans["flagged"] <= _MOST_FLAGGED * scans["runs"]]
    return kept.sort_values("score", kind="stable").drop_duplicates(_PICK)


def _tuned_eps(scans, thresholds):
    scans = scans[scans["experiment"].isin(_DEFAULTS)]
    averages = scans.query("estimator == 'average'")
    picks = {
        "average, on the equator": on_equator(averages),
        "average, free ε": averages.query("picked"),
        "best last iterate": scans.query("picked and estimator == 'best_last'"),
    }
    rows = []
    for (experiment, case, d), own in thresholds.groupby(_PICK, sort=False):
        if experiment not in _DEFAULTS:
            continue
        others = thresholds[thresholds["experiment"] == _DEFAULTS[experiment]].query(
            "case == @case and d == @d and estimator in ('average', 'direct')"
        )
        row = {"case": case, "d": d}
        row["average, default ε"] = threshold(others.query("method == 'langevin'").iloc[0])
        for name, picked in picks.items():
            pick = picked.query("experiment == @experiment and d == @d").squeeze()
            found = own[(own["setting"] == pick.setting) & (own["estimator"] == pick.estimator)]
            row[name] = threshold(found.iloc[0])
        best = others.query("method not in ('langevin', 'limit')").nsmallest(1, "n_star").iloc[0]
        rows.append(row | {"best rival": f"{threshold(best)}, `{best['method']}`"})
    return table(pd.DataFrame(rows))
