"""Reduce the workflow's tables to the small files in docs/data, which the pages quote."""

import shutil
from pathlib import Path

import pandas as pd

from langevin_averaging.analysis.curves import CURVE
from langevin_averaging.plots.labels import chosen
from langevin_averaging.plots.map import median, time_to_reach

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "docs/data"
# Each config's working folder, and an experiment that shows that it was that config which ran.
SOURCES = {
    "default": (ROOT, "paper_fig1"),
    "full": (ROOT / "full", "scaling_limit"),
}


def read(name):
    return pd.read_csv(DATA / f"{name}.csv")


def case_names(rows):
    links = ("h_" + rows["k"].astype(str)).where(rows["link"] == "hermite", rows["link"])
    return ("single-index, " + links).fillna("tensor PCA, k = " + rows["k"].astype(str))


def refresh():
    """Rewrite the files of each config whose results are present."""
    for config, (folder, landmark) in SOURCES.items():
        file = folder / "results/metrics.parquet"
        if not file.exists() or landmark not in set(pd.read_parquet(file)["experiment"]):
            print(f"no results of the {config} config: its numbers stay as they are")
            continue
        for name, table in _tables(folder / "results").items():
            table.to_csv(DATA / f"{config}_{name}.csv", index=False, float_format="%.4g")
    pages = " ".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    for figure in ROOT.glob("full/figures/*.png"):
        if f"(figures/{figure.name})" in pages:
            shutil.copyfile(figure, ROOT / "docs/figures" / figure.name)


def _tables(results):
    metrics = pd.read_parquet(results / "metrics.parquet")
    ladders = metrics[metrics["ladder"]]["experiment"].unique()
    thresholds = pd.concat(
        pd.read_parquet(results / f"tables/{name}/thresholds.parquet") for name in ladders
    )
    shown = ("average", "drift_average", "direct")
    tables = {
        "exponents": chosen(pd.read_parquet(results / "exponents.parquet"), *shown),
        "thresholds": chosen(thresholds.reset_index(drop=True), *shown),
        "overlaps": _overlaps(metrics[~metrics["ladder"]]),
    }
    if len(runs := metrics[metrics["experiment"].str.startswith("scaling_algorithm1")]):
        runs = chosen(runs.assign(square=runs["overlap"] ** 2), "average", "direct")
        rungs = runs.groupby(["link", "k", "d", "n", "method"], dropna=False)["square"].mean()
        tables["rungs"] = rungs.unstack().reset_index()
    if (results / "claims.parquet").exists():
        tables["claims"] = pd.read_parquet(results / "claims.parquet")
        tables["times"] = pd.concat(
            _times(pd.read_parquet(results / f"tables/{name}/trajectories.parquet"), goal)
            for name, goal in (("drift_cost", 0.9), ("eps_and_time", 0.8))
        )
    return tables


def _overlaps(metrics):
    """Return medians over seeds."""
    rows = chosen(metrics, "average", "direct")
    rows = rows.assign(rms=rows["iterate_rms"] * rows["d"] ** 0.5, flagged=rows["status"] != "ok")
    medians = {name: (name, "median") for name in ("lr", "eps", "overlap", "rms")}
    groups = rows.groupby([*CURVE, "d", "n"], dropna=False, sort=False)
    return groups.agg(**medians, seeds=("seed", "size"), flagged=("flagged", "sum")).reset_index()


def _times(trajectories, goal):
    """Return the time over all chains, and the drift evaluations, from which overlap is `goal`."""
    rows = chosen(trajectories, "average", "drift_average")
    rows = rows.assign(total=rows["time"] * rows["chains"], work=rows["step"] * rows["chains"])
    return pd.DataFrame(
        dict(zip([*CURVE, "d"], key, strict=True))
        | {"eps": curve["eps"].median(), "goal": goal, "flagged": (curve["status"] != "ok").any()}
        | {"time": time_to_reach(median(curve, "total"), goal)}
        | {"evaluations": time_to_reach(median(curve, "work"), goal)}
        for key, curve in rows.groupby([*CURVE, "d"], dropna=False, sort=False)
    )
