"""Reduce the workflow's tables to the small files in docs/data, which the pages quote."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

import langevin_averaging as la
from langevin_averaging.claims import LONG_STUDIES
from langevin_averaging.curves import ladders, predicted
from langevin_averaging.curves.naming import CURVE, KEYS, squares
from langevin_averaging.plots import power_laws
from langevin_averaging.plots.labels import chosen
from langevin_averaging.plots.trajectories import places
from langevin_averaging.workflow.planning.plan import Plan
from langevin_averaging.workflow.store import paths
from langevin_averaging.workflow.store.storage import load_parameters

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "docs/data"
# Each config, and its working folder.
SOURCES = {"default": ("config.yaml", ROOT), "full": ("configs/full.yaml", ROOT / "full")}
_RUNS = {"default": DATA / "runs/default", "full": DATA / "runs"}
_SHOWN = ("average", "drift_average", "direct")
# What a prediction reads of a run, beside its keys.
_SETTINGS = ["noise", "eps", "T", "dt", "chains", "lr", "step_too_large", "batch_too_small"]
_BESIDE_PREDICTION = ("algorithm1", "large_d", "phases")
_KINDS = ["thresholds", "exponents", "overlaps", "squares", "tuning", "errors", "times"]
_KINDS += ["time_thresholds", "time_exponents"]
LEAST_SQUARE = 0.25  # below this a prediction is near the equator, and a ratio to it means little
_GOAL = 0.9  # the overlap whose cost the pages quote


def read(name):
    """Return a table of docs/data. One that has a model gets the name of each `case`."""
    rows = pd.read_csv(DATA / f"{name}.csv")
    if "model" not in rows:
        return rows
    k, links = rows["k"].astype(str), rows["link"].replace("square_gaussian", "t²·exp(−t²)")
    return rows.assign(case=links.mask(links == "hermite", "h_" + k).fillna("tensor PCA, k = " + k))


def read_runs(experiment, config="full"):
    """Return the committed overlap of each run of an experiment."""
    return pd.read_parquet(_RUNS[config] / f"{experiment}.parquet")


def refresh():
    """Rewrite the rows of each experiment whose metrics are present. The others stay."""
    for config, (file, folder) in SOURCES.items():
        plan = Plan.from_files([ROOT / file])
        found = [name for name in plan.names if (folder / paths.table(name, "metrics")).exists()]
        print(f"{config}: results of {len(found)} of {len(plan.names)} experiments")
        new, results = defaultdict(list), la.load(folder) if found else None
        for name in found:
            metrics = pd.read_parquet(folder / paths.table(name, "metrics"))
            for kind, rows in _tables(folder, name, metrics, results).items():
                new[kind].append(rows.assign(version=_joined(metrics["version"])))
            if config == "full" or metrics["ladder"].any():
                _write_runs(metrics, _RUNS[config] / f"{name}.parquet")
        for kind in _KINDS:
            if (target := DATA / f"{config}_{kind}.csv").exists():
                kept = "experiment in @plan.names and experiment not in @found"
                new[kind].append(pd.read_csv(target).query(kept))
            if new[kind]:
                table = pd.concat(new[kind], ignore_index=True)
                _write(table.sort_values("experiment", key=_place_in(plan), kind="stable"), target)
        for study in set(plan.study_files()) & set(LONG_STUDIES):
            if (rows := folder / plan.study_files()[study]).exists():
                _write(_read_study(rows), DATA / f"{config}_{study}.csv")
    if (verdicts := ROOT / "results/claims.parquet").exists():
        _write(_read_study(verdicts), DATA / "default_claims.csv")


def _read_study(file):
    record = load_parameters(file)
    makers = record.get("simulated_by") or [record["provenance"]]
    return pd.read_parquet(file).assign(version=_joined(each["version"] for each in makers))


def _joined(versions):
    return " and ".join(sorted(set(versions)))


def _place_in(plan):
    return lambda names: names.map(plan.names.index)


def _write(table, file):
    table.to_csv(file, index=False, float_format="%.4g")


def _write_runs(metrics, file):
    """Keep what a new fit, prediction or figure needs, at about 20 bytes for each run."""
    scores = ["overlap", "least_overlap"]
    columns = [*CURVE, *KEYS, "d", "n", "seed", "ladder", "samples", "status", "version"]
    rows = chosen(metrics, *_SHOWN)[[*columns, *_SETTINGS, *scores]]
    rows = rows.astype(dict.fromkeys(scores, "float32"))
    file.parent.mkdir(parents=True, exist_ok=True)
    rows.to_parquet(file, index=False, compression="zstd")


def _tables(folder, name, metrics, results):
    """Return an experiment's rows of each kind. They are fitted and predicted by today's code."""
    trajectories = results.trajectories.query("experiment == @name")
    tables = {}
    if len(single := metrics[~metrics["ladder"]]):
        tables["overlaps"] = _overlaps(single)
    if metrics["ladder"].any():
        record = load_parameters(folder / paths.table(name, "metrics"))
        fits = ladders.as_configured(metrics, record)
        tables["exponents"] = chosen(fits["exponents"], *_SHOWN)
        tables["thresholds"] = chosen(fits["thresholds"], *_SHOWN).merge(
            _beside_thresholds(metrics).astype(fits["thresholds"].dtypes[CURVE]), how="left"
        )
    if len(scan := results.tuning.query("experiment == @name")):
        tables["tuning"] = scan
    if name.startswith(_BESIDE_PREDICTION):
        tables["squares"] = _squares(trajectories.query("estimator == 'average'"))
    if name == "algorithm1_h3_d100":
        tables["times"] = _times(trajectories)
    if name == "error_against_n":
        errors = power_laws.errors(metrics)
        tables["errors"] = errors[[*CURVE, "d", "n", "seed", "error", "status"]]
    if name == "time_against_d":
        times = power_laws.time_thresholds(power_laws.timed(lambda _: trajectories), CURVE)
        tables["time_thresholds"], tables["time_exponents"] = times
    return tables


def _squares(rows):
    """Return the mean of overlap² over seeds beside its prediction, at each checkpoint."""
    rows = rows.assign(
        square=squares(rows), predicted=predicted.squares(rows), from_end=places(rows)
    )
    means = {name: (name, "mean") for name in ("eps", "time", "square", "predicted")}
    groups = rows.groupby([*CURVE, "d", "n", "from_end"], dropna=False, sort=False)
    table = groups.agg(**means, seeds=("seed", "size")).reset_index()
    return table[table["predicted"] >= LEAST_SQUARE]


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
    medians = curve.groupby(places(curve))[["work", "overlap"]].median().sort_values("work")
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
