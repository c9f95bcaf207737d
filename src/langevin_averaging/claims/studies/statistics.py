"""The studies' tables, and estimates with their standard errors."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy

Row = dict[str, Any]

# Left to pandas, whole numbers with gaps become floats, and the type of text varies by version.
_DTYPES = {int: "Int64", bool: "boolean", str: "object"}


def as_frame(rows: list[Row]) -> pd.DataFrame:
    """Return rows as a table, with gaps where a column does not apply."""
    types = {key: type(value) for row in rows for key, value in row.items()}
    return pd.DataFrame(rows).astype({key: _DTYPES.get(types[key], float) for key in types})


def pivot(frame: pd.DataFrame, by: str, key: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the values of `by` (levels,) and those of `key` (replicates, levels)."""
    numbered = frame.assign(replicate=frame.groupby(by).cumcount())
    wide = numbered.pivot(index="replicate", columns=by, values=key)
    return wide.columns.to_numpy(), wide.to_numpy()


def mean_and_error(samples: np.ndarray) -> tuple[float, float]:
    """Return the mean of independent samples and its standard error."""
    return float(samples.mean()), float(scipy.stats.sem(samples))


def bootstrap(statistic: Callable[[np.ndarray], Any], samples: np.ndarray) -> tuple[float, float]:
    """Return a statistic and its standard error, resampling the first axis."""
    # A missing number spoils SciPy's interval, which is not used.
    with warnings.catch_warnings(action="ignore", category=scipy.stats.DegenerateDataWarning):
        resampled = scipy.stats.bootstrap(
            (np.arange(len(samples)),),  # indices, since a statistic takes whole rows
            lambda picks: float(statistic(samples[picks])),
            n_resamples=200,
            method="percentile",
            random_state=np.random.default_rng(0),  # so that a verdict depends on its rows alone
        )
    return float(statistic(samples)), float(resampled.bootstrap_distribution.std())


def log_slope(x: np.ndarray, y: np.ndarray) -> float:
    """Return the least-squares slope of log y on log x."""
    return float(np.polyfit(np.log(x), np.log(y), 1)[0])


def rms(values: np.ndarray) -> np.ndarray:
    """Return the root mean square over the first axis."""
    return np.sqrt(np.mean(values**2, axis=0))
