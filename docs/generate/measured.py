"""The other measured numbers and tables that the pages quote."""

import pandas as pd

from langevin_averaging.claims import proved_range

from .extract import read
from .markdown import rounded, span, table


def texts():
    own = _claims() | _times() | _defaults() | _paper_size() | _batches()
    return own | {"proved_range": _proved_range()}


def _claims():
    claims = read("default_claims")
    # The full config has the seeds to judge these.
    claims = claims[~claims["study"].isin(["theorem1", "rates"])]
    results = claims["claim"].str.partition(":")[0]
    counts = claims.groupby([results.rename("claim"), "regime"], sort=False)["verdict"]
    counts = pd.DataFrame({key: own.value_counts() for key, own in counts}).T
    counts = counts.reindex(columns=["holds", "fails", "inconclusive"])
    counts = counts.rename_axis(["claim", "regime"])

    def measured(claim, setting=""):
        rows = claims[claims["claim"].str.contains(claim) & claims["setting"].str.contains(setting)]
        return rows["measured"]

    noise = measured("Integrator: noise", "default step") - 1
    return {
        "claims_summary": table(
            counts.map(lambda count: f"{count:.0f}" if count > 0 else "").reset_index()
        ),
        "default_step_bias": f"{measured('Step size').max():.1%}",
        "default_step_noise": f"{noise.min():.0%} to {noise.max():.0%}",
        "size_excess": f"{measured('Theorem .: size').max():.1f}",
        "literal_slopes": span(measured("against the signal")),
        "coupling_constant": span(measured("worst pair"), "{:.1f}".format),
    }


def _proved_range():
    rows = read("full_proved_range")
    ends, verdicts = rows[rows["final"]], [each.verdict for each in proved_range.judge(rows)]
    shown = {
        "case": ends["case"],
        "T over its bound": ends["time_over_bound"].map("{:.0f}".format),
        "size over predicted": ends["size"].map("{:.2f} ± ".format)
        + ends["size_error"].map("{:.2f}".format),
        "angle to the prediction": ends["angle"].map("{:.2f}".format),
        "angle from noise alone": ends["noise_angle"].map("{:.2f}".format),
        "size, direction": list(map(", ".join, zip(verdicts[::2], verdicts[1::2], strict=True))),
    }
    return table(pd.DataFrame(shown))


def _times():
    cost = read("full_times").set_index(["method", "estimator"])["evaluations"]
    return {
        "average_evaluations": rounded(cost["langevin", "average"]),
        "drift_evaluations": rounded(cost["langevin", "drift_average"]),
    }


def _paper_size():
    rows = read("full_overlaps")
    rows = rows[rows["experiment"].str.fullmatch("algorithm1.*_d100")].sort_values("k")
    pictured = read("default_overlaps").query("experiment == 'algorithm1_d100'")
    runs = rows.query("estimator == 'average'").set_index("k")
    overlaps = rows.pivot(index="k", columns="estimator", values="overlap").map("{:.2f}".format)
    shown = {
        "link": "h_" + runs.index.to_series().astype(str),
        "n": runs["n"].map("{:,}".format),
        "seeds": runs["seeds"],
        "drift evaluations": runs["evaluations"].map(rounded),
        "iterate's rms·√d": runs["rms"].map("{:.2f}".format),
        "the paper's estimator": overlaps["average"],
        "limit †": overlaps["direct"],
    }
    return {
        "paper_size": table(pd.DataFrame(shown)),
        "h3_overlap": f"{pictured.set_index('estimator').loc['average', 'overlap']:.2f}",
    }


def _batches():
    cases = read("full_batch_size").query("share == 1").groupby(["case", "size"], sort=False)
    return {
        "batch_ratio": span(cases["ratio"].mean()),
        "batch_cosine": f"{cases['cosine'].min().min():.2f}",
    }


def _defaults():
    overlaps = read("full_overlaps").query("estimator != 'drift_average'")
    rows = overlaps[overlaps["experiment"] == "default_settings"]
    runs, limits = (
        rows[rows["method"] == name].set_index(["case", "d"]) for name in ("langevin", "limit")
    )
    parity = overlaps[overlaps["experiment"] == "unknown_parity"]
    parity = parity.pivot(index="case", columns="estimator", values="overlap")
    thinning = overlaps[overlaps["experiment"] == "thinning"].groupby("lr")["overlap"]
    return {
        "default_gap": f"{(runs['overlap'] - limits['overlap']).abs().max():.2f}",
        "auto_gap": f"{(parity['average'] - parity['auto']).abs().max():.2f}",
        "thinning": f"{(thinning.max() - thinning.min()).max():.4f}",
    }
