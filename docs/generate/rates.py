"""The tables of claims.md on the paper's rates: the samples, the error and the time."""

import numpy as np
import pandas as pd
from scipy import stats

import langevin_averaging as la
from langevin_averaging.claims import theorem1
from langevin_averaging.curves import predicted

from .extract import read, read_runs
from .markdown import exponent, interval, span, table

_OWN = "experiment.str.startswith('thresholds_') and estimator in ('average', 'direct')"
_PARTS = {
    "part 1": "n\\* over the limit's",
    "part 2": "the limit's over predicted",
    "part 3": "predicted slope",
}
_DEFAULT = "experiment.str.startswith('scaling_') and estimator == 'average'"


def texts():
    thresholds, fits = read("full_thresholds"), read("full_exponents")
    return {
        "own_exponents": _own(thresholds.query(_OWN), fits.query(_OWN)),
        "bounded_slopes": _bounded_slopes(),
        "theorem1_verdicts": _verdicts(thresholds),
        "beside_prediction": _beside_prediction(thresholds, fits),
        "corollary1": exponent(fits.query(_OWN).query("method == 'warm_start'").squeeze()),
        "default_exponents": span(
            read("default_exponents").query(_DEFAULT)["exponent"], "{:.1f}".format
        ),
        "error_slopes": _error_slopes(read("full_errors")),
        "time_exponents": _times(read("full_time_thresholds"), read("full_time_exponents")),
    }


def _own(thresholds, fits):
    rows, fits = [], fits.set_index(["case", "method"]).sort_index()
    for case, own in thresholds.query("method == 'langevin'").groupby("case", sort=False):
        run, limit = (fits.loc[[(case, method)]].iloc[0] for method in ("langevin", "limit"))
        last = own.sort_values("d").iloc[-1]
        rows.append(
            {
                "case": case,
                "d": span(own["d"], str),
                "seeds": span(own["seeds"], str),
                "Algorithm 1's exponent": exponent(run),
                "the limit's, on the same data": exponent(limit),
                "the paper's": f"{run.theory:g}",
                "n\\* over the limit's": interval(
                    last["over_limit"], last["over_limit_low"], last["over_limit_high"]
                ),
                "agreement": f"{last['agreement']:.2f}",
            }
        )
    return table(pd.DataFrame(rows))


def _bounded_slopes():
    """Hold the exponents against those of the predictions, at the runs' own ε and T."""
    runs = read_runs("thresholds_bounded").query("d >= 16 and estimator in ('average', 'direct')")
    own, limit = (runs[runs["method"] == method] for method in ("langevin", "limit"))
    curves = {
        "the limit": limit,
        "Algorithm 1 at its ε, and T → ∞": own.assign(T=np.inf, overlap=np.nan),
        "Algorithm 1 at its ε and T": own,
    }
    rows = []
    for name, curve in curves.items():
        sizes, n_star = zip(
            *((d, predicted.threshold(part)) for d, part in curve.groupby("d")), strict=True
        )
        row = {"curve": name, "predicted exponent": f"{_slope(sizes, n_star):.2f}"}
        if curve["overlap"].count():
            row["measured"] = exponent(la.thresholds(curve)[1].iloc[0])
        rows.append(row)
    return table(pd.DataFrame(rows))


def _slope(sizes, n_star):
    return np.polyfit(np.log(sizes), np.log(n_star), 1)[0]


def _verdicts(thresholds):
    """Return each part's verdict at the largest d, with what it measured."""
    cells = {}
    for each in theorem1.judge(thresholds):
        case, part = each.setting.partition(", d=")[0], each.claim.partition(": ")[0]
        cells.setdefault(case.removeprefix("single-index, "), {})[part.partition(", ")[2]] = (
            f"{each.measured:.2f}, {each.verdict}"
        )
    return table(pd.DataFrame(cells).T.rename(columns=_PARTS).rename_axis("case").reset_index())


def _beside_prediction(thresholds, fits):
    rows = []
    for fit in fits.query("experiment.str.startswith('scaling_limit')").itertuples():
        own = thresholds.query("experiment == @fit.experiment and case == @fit.case")
        last = own.iloc[-1]
        rows.append(
            {
                "case": fit.case,
                "d": span(own["d"], str),
                "exponent": exponent(fit),
                "the prediction's": f"{_slope(own['d'], own['predicted']):.2f}",
                "n\\* over predicted, at the largest d": interval(
                    *last[["n_star", "low", "high"]] / last["predicted"]
                ),
            }
        )
    return table(pd.DataFrame(rows))


def _error_slopes(errors):
    """Fit each seed's own slope, and give Student's interval for their mean."""

    def slope(curve):
        logs = np.log(curve.pivot(index="n", columns="seed", values="error"))
        slopes = np.polyfit(np.log(logs.index), logs, 1)[0]
        ends = stats.t.interval(0.95, len(slopes) - 1, slopes.mean(), stats.sem(slopes))
        return interval(slopes.mean(), *ends)

    rows = []
    for case, own in errors.groupby("case", sort=False):
        runs, limit = (own[own["method"] == method] for method in ("langevin", "limit"))
        rows.append(
            {
                "case": case,
                "Algorithm 1's slope": slope(runs),
                "the limit's": slope(limit),
            }
        )
    return table(pd.DataFrame(rows))


def _times(times, fits):
    rows = []
    for fit in fits.itertuples():
        own, power = times[times["case"] == fit.case], fit.k + 1 - fit.k % 2
        rows.append(
            {
                "case": fit.case,
                "d": span(own["d"], str),
                "exponent of ε²·T·chains": exponent(fit),
                "the theorem's": power,
            }
        )
    return table(pd.DataFrame(rows))
