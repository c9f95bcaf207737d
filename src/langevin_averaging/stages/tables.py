"""Gather an experiment's cells under the names that it gives them."""

import json
from functools import lru_cache
from pathlib import Path

import pandas as pd

from ..analysis.curves import CURVE
from ..config import grid
from ..config.schema import WithModelKeys
from ..store.cells import Cell
from ..store.storage import load_parameters, load_table
from .origin import Origin

_FIRST = [*CURVE, "d", "n", "seed", "eps", "T", "lr", "overlap", "iterate_rms", "status", "seconds"]
_TEXT = ["link", "start", "sampling"]


def main(
    origin: Origin, name: str, experiment: str, metrics: list[Path], output: list[str]
) -> None:
    writer = origin.writer(name=name, experiment=json.loads(experiment))
    files = {Cell.from_record(load_parameters(path)["cell"]): path for path in metrics}
    load = lru_cache(maxsize=64)(lambda path: load_table(path).to_pandas())
    frames = []
    for curve in grid.expand(WithModelKeys.model_validate(json.loads(experiment))):
        rows = load(files[curve.cell])
        rows = rows[rows["call"] == curve.cell.calls.index(curve.call)]
        if curve.estimators:
            rows = rows[rows["estimator"].isin(curve.estimators)]
        labels = {"method": curve.method, "setting": curve.setting, "n_formula": curve.n_formula}
        # A user's parameters are in `setting` alone, where no name or type can clash.
        given = {} if curve.call.function else curve.call.arguments
        # What a run says it used, such as a shortened dt, stands over what was asked.
        used = rows.columns[rows.notna().any()]
        options = {key: value for key, value in given.items() if not (value is None or key in used)}
        marks = {"ladder": curve.cell.model.is_ladder, "chosen": bool(curve.estimators)}
        frames.append(rows.assign(**options | labels | marks))
    table = pd.concat(frames, ignore_index=True).assign(experiment=name)
    # Two entries of one method may overlap, say in their seeds.
    table = table.sort_values("chosen", ascending=False, kind="stable")
    table = table.drop_duplicates([*CURVE, "d", "n", "seed", "step", "ladder"]).sort_index()
    table = table.astype({key: "string" for key in _TEXT if key in table})
    table = table.astype({"step_too_large": "boolean"})
    table = table[[*_FIRST, *(key for key in table if key not in [*_FIRST, "call"])]]
    final = table.pop("final")
    metrics_output, trajectories_output = output
    writer.table(metrics_output, table[final].drop(columns=["step", "time"]))
    writer.table(trajectories_output, table)
