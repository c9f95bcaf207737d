"""The tables of methods.md that hold Algorithm 1 against the other methods."""

import pandas as pd

from .extract import read
from .markdown import exponent, rounded, span, table, threshold

_CURVE = ["case", "method", "setting", "estimator"]
_ROWS = (
    "experiment.str.match('thresholds_|more_rivals_|online_') and "
    "estimator in ('average', 'direct') and "
    "(method != 'online_sgd' or setting.str.contains('best'))"
)
_CASES = {
    "rivals_tensor": ["tensor PCA, k = 3", "tensor PCA, k = 4"],
    "rivals_hermite": ["h_3", "h_4"],
    "rivals_harder": ["h_5", "t²·exp(−t²)"],
}


def texts():
    thresholds, fits = (read(name).query(_ROWS) for name in ("full_thresholds", "full_exponents"))
    fits, tables = fits.set_index(_CURVE), {}
    for name, cases in _CASES.items():
        columns = [_columns(thresholds[thresholds["case"] == case], fits) for case in cases]
        tables[name] = table(pd.concat(columns, axis=1).reset_index())
    return tables | {"online_ratio": _online_over_ours(thresholds)}


def _online_over_ours(thresholds):
    ours, online = (
        thresholds.query(rows).set_index(["case", "d"])["n_star"]
        for rows in ("method == 'langevin'", "method == 'online_sgd'")
    )
    rows = [
        {"case": case, "over all d": span(own, rounded), "at the largest d": rounded(own.iloc[-1])}
        for case, own in (online / ours).dropna().sort_index().groupby("case")
    ]
    return table(pd.DataFrame(rows))


def _columns(thresholds, fits):
    """Return each method's n* at its largest d, and its exponent."""
    ours = thresholds.query("method == 'langevin'").set_index("d")["n_star"]
    rows, cells = thresholds.sort_values("d").groupby(_CURVE).tail(1), {}
    for row in rows.sort_values(["d", "n_star"], ascending=[False, True]).itertuples():
        fit, d = fits.loc[row.case, row.method, row.setting, row.estimator], ours.index.max()
        name = "**Algorithm 1**" if row.method == "langevin" else f"`{row.method}`, {row.setting}"
        name = name.replace("shift=auto", "10 starts, shifted").replace("restarts=1", "1 start")
        name = name.replace(", start=theory", "").replace("lr=best", "best rate")
        beside = "" if row.d == d else f" at d = {row.d}, against {rounded(ours[row.d])}"
        theory = f" ({fit.theory:g})" if pd.notna(fit.theory) else ""
        cells[name.removesuffix(", default")] = {
            f"{row.case}: n\\* at d = {d}": threshold(row) + beside,
            "exponent (theory)": exponent(fit) + theory,
        }
    return pd.DataFrame(cells).T.rename_axis("method")
