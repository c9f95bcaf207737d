"""Reduce the workflow's tables to the small files in docs/data, which the pages quote."""

from pathlib import Path

import pandas as pd

import langevin_averaging as la
from langevin_averaging.claims import LONG_STUDIES
from langevin_averaging.curves.naming import CURVE, KEYS
from langevin_averaging.plots import power_laws
from langevin_averaging.plots.labels import chosen
from langevin_averaging.workflow.planning.plan import Plan
from langevin_averaging.workflow.store.storage import load_parameters

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "docs/data"
# Each config, and its working folder.
SOURCES = {"default": ("config.yaml", ROOT), "full": ("configs/full.yaml", ROOT / "full")}
_SHOWN = ("average", "drift_average", "direct")
_GOAL = 0.9  # the overlap whose cost the pages quote


def read(name):
    """Return a table of docs/data. One that has a model gets the name of each `case`."""
    rows = pd.read_csv(DATA / f"{name}.csv")
    if "model" not in rows:
        return rows
    k, links = rows["k"].astype(str), rows["link"].replace("square_gaussian", "t²·exp(−t²)")
    return rows.assign(case=links.mask(links == "hermite", "h_" + k).fillna("tensor PCA, k = " + k))


def read_runs(experiment):
    """Return the committed overlap of each run of an experiment of configs/full.yaml."""
    return pd.read_parquet(DATA / "runs" / f"{experiment}.parquet")


def refresh():
    """Rewrite the rows of each experiment whose tables are present. The others stay as they are."""
    for config, (file, folder) in SOURCES.items():
        plan = Plan.from_files([ROOT / file])
        found = [
            name for name in plan.names if all((folder / t).exists() for t in plan.tables(name))
        ]
        print(f"{config}: results of {len(found)} of {len(plan.names)} experiments")
        for name, table in (_with_versions(la.load(folder), found) if found else {}).items():
            if (target := DATA / f"{config}_{name}.csv").exists():
                kept = pd.read_csv(target).query(
                    "experiment in @plan.names and experiment not in @found"
                )
                table = pd.concat([table, kept], ignore_index=True)
            _write(table.sort_values("experiment", key=_place_in(plan), kind="stable"), target)
        for name in found if config == "full" else ():
            _write_runs(pd.read_parquet(folder / plan.tables(name)[0]), name)
        for study in set(plan.study_files()) & set(LONG_STUDIES):
            if (rows := folder / plan.study_files()[study]).exists():
                _write(_read_study(rows), DATA / f"{config}_{study}.csv")
    if (verdicts := ROOT / "results/claims.parquet").exists():
        _write(_read_study(verdicts), DATA / "default_claims.csv")


def _read_study(file):
    record = load_parameters(file)
    makers = record.get("simulated_by") or [record["provenance"]]
    return pd.read_parquet(file).assign(version=_joined(each["version"] for each in makers))


def _with_versions(results, names):
    """Return the tables, each with the version of the package that made its experiment's runs."""
    versions = results.metrics.groupby("experiment")["version"].agg(_joined)
    tables = _tables(results, names).items()
    return {name: rows.assign(version=rows["experiment"].map(versions)) for name, rows in tables}


def _joined(versions):
    return " and ".join(sorted(set(versions)))


def _place_in(plan):
    return lambda names: names.map(plan.names.index)


def _write(table, file):
    table.to_csv(file, index=False, float_format="%.4g")


def _write_runs(metrics, experiment):
    """Keep what a new fit or figure needs, at about 10 bytes for each run."""
    scores = ["overlap", "least_overlap"]
    columns = [*CURVE, *KEYS, "d", "n", "seed", "samples", "status", "version", *scores]
    rows = chosen(metrics, *_SHOWN)[columns].astype(dict.fromkeys(scores, "float32"))
    (DATA / "runs").mkdir(exist_ok=True)
    rows.to_parquet(DATA / "runs" / f"{experiment}.parquet", index=False, compression="zstd")


def _tables(results, names):
    metrics, thresholds, exponents, trajectories = (
        rows[rows["experiment"].isin(names)]
        for rows in (results.metrics, results.thresholds, results.exponents, results.trajectories)
    )
    tables = {}
    if len(single := metrics[~metrics["ladder"]]):
        tables["overlaps"] = _overlaps(single)
    if len(thresholds):
        tables["exponents"] = chosen(exponents, *_SHOWN)
        tables["thresholds"] = chosen(thresholds, *_SHOWN).merge(
            _beside_thresholds(metrics), how="left"
        )
    if len(scans := results.tuning[results.tuning["experiment"].isin(names)]):
        tables["tuning"] = scans
    by_name = dict(list(trajectories.groupby("experiment")))
    if "algorithm1_h3_d100" in names:
        tables["times"] = _times(by_name["algorithm1_h3_d100"])
    if "error_against_n" in names:
        errors = power_laws.errors(metrics.query("experiment == 'error_against_n'"))
        tables["errors"] = errors[[*CURVE, "d", "n", "seed", "error", "status"]]
    if "time_against_d" in names:
        timed = power_laws.timed(lambda _: by_name["time_against_d"])
        tables["time_thresholds"], tables["time_exponents"] = power_laws.time_thresholds(
            timed, CURVE
        )
    return tables


def _beside_thresholds(metrics):
    """Return what the runs of a ladder cost, and where their iterates were."""
    rows = _with_work(metrics[metrics["ladder"]])
    return rows.groupby([*CURVE, "d"], dropna=False, as_index=False).agg(
        evaluations=("evaluations", "median"),
        rms=("rms", "max"),
        agreement=("agreement", "median"),
        not_converged=("not_converged", "sum"),
        step_too_large=("step_too_large", "sum"),
        eps=("eps", "median"),
    )


def _with_work(rows):
    evaluations = rows["steps"] * rows["chains"].fillna(1)
    return rows.assign(rms=rows["iterate_rms"] * rows["d"] ** 0.5, evaluations=evaluations)


def _overlaps(metrics):
    """Return medians over seeds."""
    rows = _with_work(chosen(metrics, *_SHOWN)).assign(flagged=lambda rows: rows["status"] != "ok")
    names = ("lr", "eps", "overlap", "rms", "evaluations", "batch_size")
    medians = {name: (name, "median") for name in names}
    groups = rows.groupby([*CURVE, "d", "n"], dropna=False, sort=False)
    return groups.agg(**medians, seeds=("seed", "size"), flagged=("flagged", "sum")).reset_index()


def _work_to_reach(curve):
    """Seeds may differ in their step counts, so medians are taken checkpoint by checkpoint."""
    place = curve.groupby("seed").cumcount(ascending=False)
    medians = curve.groupby(place)[["work", "overlap"]].median().sort_values("work")
    stays = (medians["overlap"] >= _GOAL)[::-1].cummin()
    return medians["work"][stays].min()


def _times(trajectories):
    """Return the drift evaluations from which the median overlap stays at the goal."""
    rows = chosen(trajectories, "average", "drift_average")
    rows = rows.assign(work=rows["step"] * rows["chains"])
    return pd.DataFrame(
        dict(zip([*CURVE, "d"], key, strict=True))
        | {"goal": _GOAL, "evaluations": _work_to_reach(curve)}
        for key, curve in rows.groupby([*CURVE, "d"], dropna=False, sort=False)
    )
