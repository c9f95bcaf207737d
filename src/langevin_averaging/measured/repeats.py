"""Rows that are not independent: repeated measurements of one unit, and the members of a group."""

import numpy as np

_FAR_MORE = 10  # times as many pairs of rows as chance would give


def clusters(X: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """Number the rows (n,), with one number for all that must stay together.

    Those are the rows of a group. Without groups they are the rows that agree in the columns that
    tell a unit, whatever their labels.
    """
    return _equal_rows(_unit_columns(X)) if groups is None else _numbered(groups)


def merge_repeats(
    X: np.ndarray, y: np.ndarray, together: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each distinct input of each cluster, return a row's place, the mean label and a count."""
    repeats = _equal_rows(np.column_stack([X, together]))
    _, first, counts = np.unique(repeats, return_index=True, return_counts=True)
    return first, np.bincount(repeats, y) / counts, counts


def _unit_columns(X: np.ndarray) -> np.ndarray:
    """Return the columns that identify a unit, such as a patient, or all columns if none do.

    Columns are taken one by one, starting with the one in which the fewest pairs of rows tie. They
    identify a unit once chance would give a row few matches in all of them, and far more rows do
    match. A column with many ties, such as the number of a visit, comes last and is not reached.
    """
    ties = []
    for column in X.T:
        ties.append(_equal_pairs(column))
        if not ties[-1]:
            return column[:, None]  # every row has its own value here, so each is its own unit
    order, pairs = np.argsort(ties, kind="stable"), len(X) * (len(X) - 1) / 2
    agreeing, by_chance = np.zeros(len(X)), pairs
    for taken, j in enumerate(order, 1):
        agreeing = _equal_rows(np.column_stack([agreeing, X[:, j]]))
        by_chance *= ties[j] / pairs
        if by_chance < len(X) and _equal_pairs(agreeing) > _FAR_MORE * (by_chance + 1):
            return X[:, order[:taken]]
    return X


def _equal_pairs(values: np.ndarray) -> int:
    counts = np.unique(values, return_counts=True)[1]
    return int(counts @ (counts - 1)) // 2


def _equal_rows(X: np.ndarray) -> np.ndarray:
    X = np.ascontiguousarray(X + 0.0)  # −0 is 0
    return _numbered(X.view(f"V{X[0].nbytes}").ravel())


def _numbered(values: np.ndarray) -> np.ndarray:
    """Number the distinct values in the order in which they first appear."""
    _, first, place = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[place]
