"""An experiment's tables, and those of all experiments together."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from ...curves import columns, ladders
from ...curves import tuning as picks
from ...curves.engine import DIRECT
from ...curves.metrics import gathered, returned_nothing
from ...curves.naming import CURVE, KEYS
from ...helpers.errors import MethodError
from ..stages.writer import Writer
from ..store.cells import Cell, Labels, parse_curves
from ..store.fingerprint import digest
from ..store.records import Record, lineage
from ..store.storage import load_parameters, load_table
from . import exports


def tuning(writer: Writer, name: str, level: float, labels: list[str], metrics: list[Path]) -> None:
    """Score each setting on the cells of the tuning seeds, and pick the best."""
    final, _ = _gathered(name, labels, metrics, list(map(load_parameters, metrics)))
    writer.table(picks.scan(final, level))


def tables(
    writer: Writer,
    name: str,
    labels: list[str],
    leftovers: list[str],
    metrics: list[Path],
    scan: list[Path],
) -> None:
    """Gather an experiment's cells under the names that it gives them.

    `leftovers` are the files that it would have with other keys, and so may have had.
    `scan` holds the table of `tuning`, if it has `tune`.
    """
    stored = list(map(load_parameters, metrics))
    writer.about["estimates"] = digest(record["estimates"] for record in stored)
    found = list(_gathered(name, labels, metrics, stored))
    for file in scan:
        writer.about["tuning"] = lineage(load_parameters(file))
        found = [picks.with_tuned(table, load_table(file).to_pandas()) for table in found]
    for table, path in zip(found, writer.outputs, strict=True):
        writer.table(table, path)
    for path in leftovers:
        Path(path).unlink(missing_ok=True)


def _gathered(
    name: str, labels: list[str], metrics: list[Path], stored: list[Record]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    load = lru_cache(maxsize=64)(lambda path: load_table(path).to_pandas())
    frames = []
    for curve in parse_curves(labels):
        rows = _rows_of(curve, load(metrics[curve.cell]), name)
        frames.append(_labelled(rows, curve, Cell.from_record(stored[curve.cell]["cell"])))
    return gathered(frames, name)


def _rows_of(curve: Labels, rows: pd.DataFrame, experiment: str) -> pd.DataFrame:
    """Return those of a cell's rows that are the curve's call and its chosen estimators."""
    rows = rows[rows["call"] == curve.call]
    if not curve.estimators:
        return rows
    failed = returned_nothing(rows)
    found = set(rows.loc[~failed, "estimator"])
    if found and (missing := sorted(set(curve.estimators) - found)):
        need = "a Run" if DIRECT in found else "a Run with its drift or its moments"
        raise MethodError(
            f"experiments.{experiment}.methods.{curve.method}.estimators: {missing[0]} needs "
            f"{need}. Return one from la.simulate, or leave the estimator out"
        )
    return rows[failed | rows["estimator"].isin(curve.estimators)]


def _labelled(rows: pd.DataFrame, curve: Labels, cell: Cell) -> pd.DataFrame:
    call = cell.calls[curve.call]
    given = call.arguments
    if call.function:
        given = columns.numbers(given, *columns.RUN_SETTINGS)
    for key in ("eps", "budget", "lr"):
        if isinstance(given.get(key), str):
            given[key] = None  # a word, or a formula in t or n, is in `setting` alone
    # What a run says it used, such as a shortened dt, stands over what was asked.
    used = rows.columns[rows.notna().any()]
    options = {key: value for key, value in given.items() if value is not None and key not in used}
    labels = {key: getattr(curve, key) for key in ("method", "setting", "n_formula", *KEYS)}
    labels |= {"function": call.function, "ladder": cell.model.is_ladder}
    return rows.assign(**options | labels, chosen=bool(curve.estimators))


def thresholds(writer: Writer, metrics: Path) -> None:
    """Fit the thresholds and exponents of an experiment's ladders."""
    fitted = ladders.as_configured(load_table(metrics).to_pandas(), load_parameters(metrics))
    exports.save(writer, fitted["thresholds"], fitted["exponents"], [metrics], writer.outputs)


def combine(
    writer: Writer, metrics: list[Path], thresholds: list[Path], exponents: list[Path]
) -> None:
    """Stack the tables of all configured experiments."""
    writer.table(_stacked(metrics), writer.outputs[0])
    fits = _stacked(exponents)
    if exponents:
        fits = fits.sort_values("caveat", key=pd.notna, kind="stable")
    exports.save(writer, _stacked(thresholds), fits, metrics, writer.outputs[1:])


def _stacked(files: list[Path]) -> pd.DataFrame:
    frames = [load_table(file).to_pandas() for file in files] or [pd.DataFrame(columns=CURVE)]
    return pd.concat(frames, ignore_index=True)
