"""Grouping rows, and estimates with their standard errors."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Row = dict[str, Any]


def aligned(rows: list[Row]) -> list[Row]:
    """Give every row every column, with None where one does not apply."""
    blank = dict.fromkeys(key for row in rows for key in row)
    return [blank | row for row in rows]


def grouped(rows: Iterable[Row], key: str, kind: str | None = None) -> dict[Any, list[Row]]:
    """Group rows by one column, in order of appearance, keeping one `kind` if it is given."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        if kind is None or row["kind"] == kind:
            groups.setdefault(row[key], []).append(row)
    return groups


def column(rows: Iterable[Row], key: str) -> np.ndarray:
    return np.array([row[key] for row in rows], dtype=float)


def table(rows: list[Row], by: str, key: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the values of `by` (levels,) and those of `key` (replicates, levels)."""
    levels = grouped(rows, by)
    return np.array(list(levels)), np.stack([column(part, key) for part in levels.values()], axis=1)


def mean_and_error(samples: np.ndarray) -> tuple[float, float]:
    """Return the mean of independent samples and its standard error."""
    return float(samples.mean()), float(samples.std(ddof=1) / math.sqrt(len(samples)))


def bootstrap(statistic: Callable[[np.ndarray], Any], samples: np.ndarray) -> tuple[float, float]:
    """Return a statistic and its standard error, resampling the first axis."""
    # A fixed stream makes a verdict depend on its rows alone.
    picks = np.random.default_rng(0).integers(len(samples), size=(200, len(samples)))
    return float(statistic(samples)), float(np.std([statistic(samples[pick]) for pick in picks]))


def log_slope(x: np.ndarray, y: np.ndarray) -> float:
    """Return the least-squares slope of log y on log x."""
    centred = np.log(x) - np.log(x).mean()
    return float(centred @ np.log(y) / (centred @ centred))


def rms(values: np.ndarray) -> np.ndarray:
    """Return the root mean square over the first axis."""
    return np.sqrt(np.mean(values**2, axis=0))
