"""The tables that hold measurements against closed forms, and those of the rivals."""

import json

import pandas as pd

from langevin_averaging.analysis.curves import with_keys
from langevin_averaging.claims import sgd_signal, theorem1
from langevin_averaging.store.cells import Call

from .extract import read
from .markdown import interval, rounded, table

_LEAST_COSINE = 0.9  # below this the closed form does not describe a run


def texts():
    thresholds = read("full_thresholds")
    return (
        _parts(thresholds)
        | _heavy_tails()
        | _sgd_signal()
        | _rate_scaling(thresholds)
        | _rivals(thresholds, "against_search")
        | _rivals(thresholds, "against_search_tensor")
    )


def _parts(thresholds):
    verdicts = pd.DataFrame(theorem1.judge(thresholds))
    cells = verdicts["verdict"] + verdicts["measured"].map(" ({:.2f})".format)
    keys = [
        verdicts["setting"].str.rsplit(", d=", n=1).str[0].rename("case"),
        verdicts["claim"].str.extract(r"(part \d)")[0],
    ]
    wide = cells.groupby(keys, sort=False).agg(", ".join).unstack(sort=False).sort_index(axis=1)
    return {"theorem1_verdicts": table(wide.reset_index())}


def _heavy_tails():
    rows = read("full_heavy_tails")
    ratios = (rows["n_star"] / rows["predicted"]).map("{:.2f}".format)
    rows["cell"] = ratios + (rows["error"] / rows["predicted"]).map(" ± {:.2f}".format)
    wide = rows.pivot(index="case", columns="clip", values="cell").sort_index(
        axis=1, ascending=False
    )
    wide = wide.rename(columns=lambda clip: f"{clip:g}".replace("inf", "unclipped"))
    h2, h4 = (f"{row.captured} of {row.missed}" for row in rows.query("clip > 1e9").itertuples())
    return {"heavy_tails": table(wide.reset_index()), "captured_h2": h2, "captured_h4": h4}


def _sgd_signal():
    rows = read("full_sgd_signal")
    runs = rows[rows["kind"] == "run"]
    medians = runs.groupby(["k", "lr"], as_index=False).median(numeric_only=True)
    holds = medians["cosine"] >= _LEAST_COSINE
    holds &= (medians["size"] / medians["limit_size"]).between(0.5, 2)
    share = medians["langevin_size"] / medians["limit_size"]
    reason = medians["agreement"].lt(0.5).map({True: "no: not converged", False: "no"})
    shown = {
        "link": "h_" + medians["k"].astype(str),
        "η": medians["lr"].map("{:g}".format),
        **{
            header: medians[key].map("{:.2f}".format)
            for header, key in (
                ("overlap", "overlap"),
                ("rms·√d", "width"),
                ("agreement", "agreement"),
                ("cosine", "cosine"),
            )
        },
        "run's size over the form's": (medians["size"] / medians["limit_size"]).map(
            "{:.2f}".format
        ),
        "holds": reason.mask(holds, "yes"),
        "Langevin part": share.map("{:.0%}".format).where(holds),
        "label transformation": (1 - share).map("{:.0%}".format).where(holds),
    }
    judged = sgd_signal.accountable(runs)
    ratios = judged["size"] / judged["limit_size"]
    figure_2 = share[(medians["k"] == 4) & medians["lr"].isin([0.001, 0.003, 0.01, 0.1])]
    return {
        "sgd_signal": table(pd.DataFrame(shown)),
        "sgd_judged": str(len(judged)),
        "sgd_cosine": f"{judged['cosine'].min():.3f}",
        "sgd_size_ratio": f"{ratios.min():.2f} to {ratios.max():.2f}",
        "figure_2_share": f"{figure_2.min():.0%} to {figure_2.max():.0%}",
    }


def _by_dimension(thresholds, experiment):
    """Return each curve's n*/d² at each d with its exponent, and its row at its largest d."""
    keys = ["method", "setting", "estimator"]
    rows = thresholds.query("experiment == @experiment and estimator != 'drift_average'")

    def scaled(column):
        return (rows[column] / rows["d"] ** 2).map(lambda x: f"{float(f'{x:.2g}'):g}")

    cells = scaled("n_star")
    cells = cells.mask(rows["censored_because"] == "never crosses", "over " + scaled("n_max"))
    cells = cells.mask(rows["censored_because"] == "starts above", "under " + scaled("n_min"))
    wide = rows.assign(cell=cells).pivot(index=keys, columns="d", values="cell").add_prefix("d = ")
    fits = read("full_exponents").query("experiment == @experiment").set_index(keys)
    wide["exponent"] = fits.apply(lambda fit: interval(*fit[["exponent", "low", "high"]]), axis=1)
    return wide, rows.sort_values("d").groupby(keys).tail(1).set_index(keys)


def _named(wide):
    wide = wide.reset_index()
    setting = wide["setting"].str.replace(r", (steps|T|chains)=[^,]*", "", regex=True)
    names = "`" + wide["method"] + "`" + (", " + setting).where(setting != "default", "")
    names += wide["estimator"].eq("last").map({True: ", last iterate", False: ""})
    return table(wide.drop(columns=["setting", "estimator"]).assign(method=names))


def _rate_scaling(thresholds):
    wide, largest = _by_dimension(thresholds, "sgd_rate_scaling")
    runs = largest.loc["sgd"]
    return {"sgd_rate_scaling": _named(wide), "sgd_rate_width": f"{runs['rms'].max():.2f}"}


def _rivals(thresholds, experiment):
    wide, largest = _by_dimension(thresholds, experiment)
    rows = with_keys(largest.reset_index())
    wide["drift evaluations"] = pd.Series(map(_evaluations, rows.itertuples()), largest.index)
    # The limit evaluates no drift, so the count is that of the real runs that it stands for.
    real = thresholds.query(
        "experiment.str.startswith('scaling_algorithm1') and estimator == 'average' and k == 4"
    )
    real = real[real["model"] == rows["model"].iloc[0]].iloc[-1]
    projected = real["evaluations"] * (rows["d"].max() / real["d"]) ** 3
    wide.loc["limit", "drift evaluations"] = (
        f"none. A real run: {rounded(real['evaluations'])} at d = {real['d']}, "
        f"and a projected {rounded(projected)}"
    )
    texts = {experiment: _named(wide)}
    searches = thresholds.query("experiment == @experiment and method == 'power_iteration'")
    if len(searches):
        sums = searches.groupby("setting")[["not_converged", "runs"]].sum()
        flags = sums["not_converged"].map("{:.0f}".format) + " of " + sums["runs"].astype(str)
        texts["unconverged_plain"] = flags["restarts=1"]
        texts["unconverged_shifted"] = flags["restarts=1, shift=auto"]
        best = searches.query("setting == 'shift=auto' and not censored").iloc[-1]
        # From there the search is taken to grow as d³, and the limit as d².
        texts["extrapolated_crossing"] = rounded(
            best["d"] * _limit_at(thresholds, experiment, best["d"]) / best["n_star"]
        )
    return texts


def _limit_at(thresholds, experiment, d):
    rows = thresholds[(thresholds["experiment"] == experiment) & (thresholds["d"] == d)]
    return rows.loc[rows["method"] == "limit", "n_star"].item()


def _evaluations(row):
    if row.method == "power_iteration":
        words = map("=".join, json.loads(row.method_keys).items())
        options = Call.from_words(row.method, words).arguments
        return f"up to {options['iterations'] * options['restarts']:,}"
    if row.method == "online_sgd":
        return "each sample's, once"
    return "none" if pd.isna(row.evaluations) else rounded(row.evaluations)
