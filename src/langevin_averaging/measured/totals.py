"""Find the rows at a table's end that sum the others up, and so are no samples."""

import re

import numpy as np
import pandas as pd

_LAST_ROWS = 5  # room for a sum, a mean and a few other statistics
_LEAST_TERMS = 4  # of fewer numbers, one is often the sum or the mean of the others by chance
_SAYS_SO = re.compile(r"((.* |sub-?)?totals?|sums?|means?|averages?|avg)( ?\(.*\))?\W*")


def totals(cells: pd.DataFrame, numbers: pd.DataFrame) -> pd.Series:
    """Mark the last rows in which a cell says so, or all numbers are sums or means of those above.

    `cells` is the whole table, and `numbers` its numeric inputs and its label.
    """
    marked, values = pd.Series(False, numbers.index), numbers.to_numpy()
    texts = cells.select_dtypes(exclude="number")
    for row in range(max(len(values) - _LAST_ROWS, _LEAST_TERMS), len(values)):
        named = any(_says_so(column, row) for _, column in texts.items())
        marked.iloc[row] = named or _sums_up(values[row], values[:row])
    return marked


def _says_so(column: pd.Series, row: int) -> bool:
    """A word that rows above have too is a level, as `average` is between `poor` and `good`."""
    word = str(column.iloc[row]).strip().lower()
    if not _SAYS_SO.fullmatch(word):
        return False
    return word.startswith("sub") or word not in {
        str(entry).strip().lower() for entry in column.iloc[:row]
    }


def _sums_up(row: np.ndarray, above: np.ndarray) -> bool:
    fitting = 0
    for entry, column in zip(row, above.T, strict=True):
        terms = column[~np.isnan(column)]
        if np.isnan(entry) or len(terms) < _LEAST_TERMS or not np.ptp(terms):
            continue
        # Saved numbers are rounded. A sample can lie near the mean, so there coarse digits are
        # no evidence.
        digit = _last_digit(np.append(terms, entry))
        is_sum = abs(entry - terms.sum()) <= digit * np.sqrt(len(terms))
        is_mean = abs(entry - terms.mean()) <= min(digit, 0.01 * terms.std())
        if not (is_sum or is_mean):
            return False
        fitting += 1
    return fitting >= 2


def _last_digit(values: np.ndarray) -> float:
    """Return the unit of the last decimal place in use. Whole numbers are exact."""
    finest = 1e-14 * np.abs(values).sum()  # what float64 keeps of a sum
    places = next((p for p in range(15) if np.array_equal(values.round(p), values)), 15)
    return max(10.0**-places, finest) if places else 0.0
