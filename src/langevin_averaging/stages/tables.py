"""Gather an experiment's cells under the names that it gives them."""

from functools import lru_cache
from typing import Any

import pandas as pd

from ..analysis.curves import CURVE
from ..pipeline import grid, paths
from ..pipeline.schema import Experiment
from ..pipeline.storage import load_table, save_table

_FIRST = [*CURVE, "d", "n", "seed", "eps", "T", "lr", "overlap", "iterate_rms", "status", "seconds"]
_TEXT = ["link", "start", "sampling"]


def main(spec: dict[str, Any], metrics_output: str, trajectories_output: str) -> None:
    load = lru_cache(maxsize=64)(lambda path: load_table(path).to_pandas())
    frames = []
    for curve in grid.expand(Experiment.model_validate(spec["experiment"])):
        rows = load(paths.cell_file(paths.METRICS, curve.cell))
        rows = rows[rows["call"] == curve.cell.calls.index(curve.call)]
        if curve.estimators:
            rows = rows[rows["estimator"].isin(curve.estimators)]
        labels = {"method": curve.method, "setting": curve.setting, "n_formula": curve.n_formula}
        # A user's parameters are in `setting` alone, where no name or type can clash.
        given = {} if curve.call.function else curve.call.arguments
        options = {name: value for name, value in given.items() if value is not None}
        frames.append(rows.assign(**options | labels, ladder=curve.cell.data.is_ladder))
    table = pd.concat(frames, ignore_index=True).assign(experiment=spec["name"])
    # Two entries of one method may overlap, say in their seeds.
    table = table.drop_duplicates([*CURVE, "d", "n", "seed", "step", "ladder"])
    table = table.astype({name: "string" for name in _TEXT if name in table})
    table = table.astype({"step_too_large": "boolean"})
    table = table[[*_FIRST, *(name for name in table if name not in [*_FIRST, "call"])]]
    final = table.pop("final")
    save_table(metrics_output, table[final].drop(columns=["step", "time"]), spec)
    save_table(trajectories_output, table, spec)
