"""The measured numbers and tables that the pages quote, from the files in docs/data."""

import pandas as pd

from langevin_averaging.claims import rates

from . import exponents, predictions
from .extract import DATA, case_names, read
from .markdown import rounded, table


def texts():
    benchmarks = {
        file.stem: table(pd.read_csv(file, dtype=str)) for file in DATA.glob("benchmark_*.csv")
    }
    own = _claims() | _times() | _defaults() | _rates() | _paper_size() | _batches()
    return exponents.texts() | predictions.texts() | own | benchmarks


def _claims():
    claims = read("default_claims")
    # The full config has the seeds to judge these.
    claims = claims[~claims["study"].isin(["theorem1", "rates"])]
    corollary = pd.DataFrame(rates.judge(read("full_exponents")))
    counts = claims.groupby(["claim", "regime"], sort=False)["verdict"].value_counts()
    counts = counts.unstack(fill_value=0).reindex(columns=["holds", "fails", "inconclusive"])
    counts = counts.loc[claims[["claim", "regime"]].drop_duplicates().apply(tuple, axis=1)]

    def measured(claim, setting=""):
        rows = claims[claims["claim"].str.contains(claim) & claims["setting"].str.contains(setting)]
        return rows["measured"]

    noise = measured("Integrator: noise", "default step") - 1
    return {
        "claims_summary": table(
            counts.map(lambda count: f"{count:.0f}" if count > 0 else "").reset_index()
        ),
        "corollary1_verdicts": table(
            corollary[["claim", "predicted", "measured", "verdict"]].round(2)
        ),
        "default_step_bias": f"{measured('Step size').max():.1%}",
        "default_step_noise": f"{noise.min():.0%} to {noise.max():.0%}",
        "size_excess": f"{measured('Theorem .: size').max():.1f}",
        "literal_slopes": " to ".join(
            f"{x:.2f}" for x in measured("literally").agg(["min", "max"])
        ),
        "coupling_constant": " to ".join(
            f"{x:.1f}" for x in measured("worst pair").agg(["min", "max"])
        ),
    }


def _times():
    times = read("full_times")
    cost = times.query("experiment == 'algorithm1_h3_d100'").set_index(["method", "estimator"])
    cost = cost["evaluations"]
    grid = times.query("experiment == 'eps_and_time_single_index' and estimator == 'average'")
    grid = grid[~grid["flagged"]]
    share = grid["time"] * grid["eps"] ** 2 / grid["d"] ** (grid["k"] + 1 - grid["k"] % 2)
    return {
        "average_evaluations": rounded(cost["langevin", "average"]),
        "drift_evaluations": rounded(cost["langevin", "drift_average"]),
        "uniform_evaluations": f"{cost['uniform_points', 'drift_average']:,.0f}",
        **{
            f"time_share_{k}": f"{values.min():.1g} to {values.max():.1g}"
            for k, values in share.groupby(grid["k"])
        },
    }


def _paper_size():
    rows = read("full_overlaps").query("method != 'uniform_points'")
    rows = rows[rows["experiment"].str.fullmatch("algorithm1.*_d100")].sort_values("k")
    pictured = read("default_overlaps").query("experiment == 'algorithm1_d100'")
    runs = rows.query("estimator == 'average'").set_index("k")
    overlaps = rows.pivot(index="k", columns="estimator", values="overlap").map("{:.2f}".format)
    shown = {
        "link": "h_" + runs.index.to_series().astype(str),
        "n": runs["n"].map("{:,}".format),
        "seeds": runs["seeds"],
        "drift": runs["batch_size"].map("sampled, batch {:,.0f}".format, "ignore").fillna("exact"),
        "drift evaluations": runs["evaluations"].map(rounded),
        "iterate's rms·√d": runs["rms"].map("{:.2f}".format),
        "the paper's estimator": overlaps["average"],
        "drift average †": overlaps["drift_average"],
        "limit †": overlaps["direct"],
    }
    leaked = rows.query("k == 5 and estimator == 'second_order'")["overlap"].item()
    return {
        "paper_size": table(pd.DataFrame(shown)),
        "h3_overlap": f"{pictured.set_index('estimator').loc['average', 'overlap']:.2f}",
        "paper_size_overlaps": "{}, {} and {}".format(*overlaps["average"]),
        "h5_minutes": f"{runs.loc[5, 'seconds'] / 60:.0f}",
        "leaked_overlap": f"{leaked:.2f}",
    }


def _batches():
    cases = read("full_batch_size").query("share == 1").groupby(["case", "size"], sort=False)
    ratio, cosine = cases["ratio"], cases["cosine"]
    shown = {
        "median batch": cases["batch_size"].median().map("{:,.0f}".format),
        "signal over the exact drift's": ratio.mean().map("{:.3f} ± ".format)
        + ratio.sem().map("{:.3f}".format),
        "mean cosine": cosine.mean().map("{:.4f}".format),
        "least cosine": cosine.min().map("{:.4f}".format),
    }
    rows = pd.DataFrame(shown).reset_index().rename(columns={"size": "n, to the threshold"})
    return {"batch_bias": table(rows)}


def _defaults():
    overlaps = read("full_overlaps").assign(case=case_names).query("estimator != 'drift_average'")
    rows = overlaps[overlaps["experiment"] == "default_settings"]
    runs, limits = (
        rows[rows["method"] == name].set_index(["case", "d"]) for name in ("langevin", "limit")
    )
    cells = runs["overlap"].map("{:.2f}".format) + limits["overlap"].map(" / {:.2f}".format)
    defaults = cells.unstack().add_prefix("run / limit at d = ")
    defaults["iterate's rms·√d, at most"] = runs.groupby("case")["rms"].max().map("{:.2f}".format)
    defaults["runs not `ok`"] = runs.groupby("case")["flagged"].sum()

    parity = overlaps[overlaps["experiment"] == "unknown_parity"]
    parity = parity.pivot(index="case", columns="estimator", values="overlap")
    thinning = overlaps[overlaps["experiment"] == "thinning"].groupby("lr")["overlap"]
    return {
        "default_settings": table(defaults.reset_index()),
        "auto_gap": f"{(parity['average'] - parity['auto']).abs().max():.3f}",
        "thinning": f"{(thinning.max() - thinning.min()).max():.4f}",
    }


def _rates():
    overlaps = pd.concat([read("default_overlaps"), read("full_overlaps")], ignore_index=True)
    control = overlaps["setting"].str.contains("sign_control")
    overlaps["column"] = overlaps["method"].replace("sgd", "SGD").mask(control, "sign control")
    overlaps["cell"] = overlaps["overlap"].map("{:.2f}".format)
    overlaps["cell"] += (overlaps["flagged"] * 2 > overlaps["seeds"]).map({True: " ‡", False: ""})
    overlaps["link"] = "h_" + overlaps["k"].astype(str)

    def side_by_side(rows, index):
        wide = rows.pivot(index=index, columns="column", values="cell")
        first = ["SGD", "sign control"]
        return wide[[*first, *wide.columns.drop(first)]].dropna().reset_index()

    figures = ["paper_fig1", "paper_fig2", "paper_rates_control"]
    paper = side_by_side(overlaps[overlaps["experiment"].isin(figures)], ["link", "lr"])
    few = side_by_side(overlaps[overlaps["experiment"] == "few_samples"], ["link", "d"])
    return {
        "paper_control": table(paper.rename(columns={"lr": "η"})),
        "few_samples": table(few),
    }
