"""The tables of methods.md that hold Algorithm 1 against the other methods."""

import pandas as pd

from .extract import read
from .markdown import rounded, span, table, threshold

_ROWS = "experiment.str.match('thresholds_|online_') and estimator in ('average', 'direct')"
_CASES = {
    "rivals_tensor": ["tensor PCA, k = 3", "tensor PCA, k = 4"],
    "rivals_links": ["h_3", "h_4", "h_5", "t²·exp(−t²)"],
}
_SETTINGS = {"shift=auto": ", 10 starts, `shift: auto`", "restarts=1": ", 1 start"}


def texts():
    thresholds, tables = read("full_thresholds").query(_ROWS), {}
    for name, cases in _CASES.items():
        columns = [_at_largest_d(thresholds[thresholds["case"] == case]) for case in cases]
        tables[name] = table(pd.concat(columns, axis=1).rename_axis("method").reset_index())
    return tables | {"online_ratio": _online_over_ours(thresholds)}


def _online_over_ours(thresholds):
    ours, online = (
        thresholds[thresholds["method"] == method].set_index(["case", "d"])["n_star"]
        for method in ("langevin", "online_sgd")
    )
    rows = [
        {"case": case, "over all d": span(own, rounded), "at the largest d": rounded(own.iloc[-1])}
        for case, own in (online / ours).dropna().sort_index().groupby("case")
    ]
    return table(pd.DataFrame(rows))


def _at_largest_d(thresholds):
    """Return each method's n* at the largest d of Algorithm 1, from the least up."""
    d = thresholds.query("method == 'langevin'")["d"].max()
    cells = {}
    for row in thresholds[thresholds["d"] == d].sort_values("n_star").itertuples():
        name = f"`{row.method}`{_SETTINGS.get(row.setting, '')}"
        cells["**Algorithm 1**" if row.method == "langevin" else name] = threshold(row)
    return pd.Series(cells, name=f"{thresholds['case'].iloc[0]}, d = {d}")
