"""For a data file: each estimate by column name, and the held-out labels against its index."""

from pathlib import Path

import numpy as np
import pandas as pd

from ...measured.held_out import link_along
from ..store import records
from ..store.cells import Cell, Labels, parse_curves
from ..store.fingerprint import digest
from ..store.storage import load_arrays
from .data import answers_of
from .writer import Writer

_MOST_POINTS = 2000  # of each index; a figure shows no more


def coefficients(
    writer: Writer, name: str, labels: list[str], estimates: list[Path], truths: list[Path]
) -> None:
    writer.about["estimates"] = digest(records.lineage(records.read(path)) for path in estimates)
    named, points = [], []
    for curve in parse_curves(labels):
        found, record = load_arrays(estimates[curve.cell])
        cell, held_out = Cell.from_record(record["cell"]), load_arrays(truths[curve.cell])[0]
        if "X" not in held_out:
            continue  # another model of the same experiment
        for i in _final_entries(found, curve):
            at, model = cell.seeds.index(found["seed"][i]), cell.model
            names = {"experiment": name, **model.options, "model": model.shown_name()}
            names |= {"k": model.k, "method": curve.method}
            names |= {"setting": curve.setting, "estimator": str(found["estimator"][i])}
            names |= {"chosen": bool(curve.estimators), "seed": cell.seeds[at]}
            answer = answers_of(held_out, at)
            stride = -(-len(answer["y"]) // _MOST_POINTS)
            X, y = answer["X"][::stride], answer["y"][::stride]
            for component, direction in enumerate(np.atleast_2d(found["direction"][i])):
                row = names | {"component": component}
                original = {"coefficient": direction @ answer["to_original"]}
                named.append(pd.DataFrame(row | {"column": answer["columns"]} | original))
                shown = {
                    "index": X @ direction,
                    "label": y,
                    "label_name": str(answer["label"]),
                    "fitted": np.nan,
                }
                if cell.rank == 1 and np.isfinite(direction).all():
                    shown["fitted"] = link_along(direction, answer)(X @ direction)
                points.append(pd.DataFrame(row | shown))
    for path, frames in zip(writer.outputs, (named, points), strict=True):
        writer.table(pd.concat(frames, ignore_index=True), path)


def _final_entries(found: dict[str, np.ndarray], curve: Labels) -> list[int]:
    entries = pd.DataFrame({key: found[key] for key in ("seed", "call", "estimator")})
    entries = entries[entries["call"] == curve.call]
    if curve.estimators:
        entries = entries[entries["estimator"].isin([*curve.estimators, "direct"])]
    return list(entries.drop_duplicates(keep="last").index)
