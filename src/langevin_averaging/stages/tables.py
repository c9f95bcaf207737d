"""Gather an experiment's cells under the names that it gives them."""

import json
from functools import lru_cache
from pathlib import Path

import pandas as pd

from ..analysis.curves import CURVE
from ..errors import MethodError
from ..store.cells import Cell
from ..store.curves import parse_curves
from ..store.fingerprint import digest
from ..store.storage import load_parameters, load_table
from . import columns
from .origin import Origin

_FIRST = [*CURVE, "d", "n", "seed", "eps", "T", "lr", "overlap", "iterate_rms", "status", "seconds"]
_TEXT = ["link", "start", "sampling"]


def main(
    origin: Origin,
    name: str,
    experiment: str,
    curves: list[str],
    figure: str,
    metrics: list[Path],
    output: list[str],
) -> None:
    writer = origin.writer(
        name=name, experiment=json.loads(experiment), curves=digest(curves), figure=figure
    )
    load = lru_cache(maxsize=64)(lambda path: load_table(path).to_pandas())
    frames = []
    for curve in parse_curves(curves):
        cell, rows = (
            Cell.from_record(load_parameters(metrics[curve.cell])["cell"]),
            load(metrics[curve.cell]),
        )
        call, rows = cell.calls[curve.call], rows[rows["call"] == curve.call]
        if curve.estimators:
            for missing in set(curve.estimators) - set(rows["estimator"]):
                need = "a Run" if "direct" in set(rows["estimator"]) else "a Run with its drift"
                raise MethodError(
                    f"experiments.{name}.methods.{curve.method}.estimators: {missing} needs {need}."
                    " Return one from la.simulate, or leave the estimator out"
                )
            rows = rows[rows["estimator"].isin(curve.estimators)]
        labels = {"method": curve.method, "setting": curve.setting, "n_formula": curve.n_formula}
        given = call.arguments
        if call.function:
            given = columns.numbers(given, *columns.RUN_SETTINGS)
        elif isinstance(given.get("eps"), str):
            given["eps"] = None  # a schedule is in `setting` alone
        # What a run says it used, such as a shortened dt, stands over what was asked.
        used = rows.columns[rows.notna().any()]
        options = {key: value for key, value in given.items() if not (value is None or key in used)}
        marks = {"ladder": cell.model.is_ladder, "chosen": bool(curve.estimators)}
        frames.append(rows.assign(**options | labels | marks))
    table = pd.concat(frames, ignore_index=True).assign(experiment=name)
    # Two entries of one method may overlap, say in their seeds.
    table = table.sort_values("chosen", ascending=False, kind="stable")
    table = table.drop_duplicates([*CURVE, "d", "n", "seed", "step", "ladder"]).sort_index()
    table = table.astype({key: "string" for key in _TEXT if key in table})
    table = table.astype({"step_too_large": "boolean", "not_converged": "boolean"})
    table = table[[*_FIRST, *(key for key in table if key not in [*_FIRST, "call"])]]
    final = table.pop("final")
    metrics_output, trajectories_output = output
    writer.table(metrics_output, table[final].drop(columns=["step", "time"]))
    writer.table(trajectories_output, table)
