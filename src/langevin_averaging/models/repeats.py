"""Rows that are not independent: copies of one another, and the members of a group."""

import numpy as np
import scipy

_REPLICATES = 10  # rows for each distinct input, from which on equal rows are taken as chance


def clusters(X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """Number the rows (n,), with one number for all that must stay together.

    If some rows are copies, those with equal inputs stay together, whatever their labels: keeping
    only equal labels together would teach the opposite label to the other side.
    """
    n, own = len(y), np.arange(len(y))
    inputs = _numbered(X)
    distinct, rows = inputs.max() + 1, _numbered(np.column_stack([inputs, y])).max() + 1
    copied = rows < n and (rows == distinct or _REPLICATES * distinct > n)
    members = own if groups is None else np.unique(groups, return_inverse=True)[1]
    pairs = (inputs if copied else own, n + members)
    graph = scipy.sparse.coo_array((np.ones(n), pairs), shape=(2 * n, 2 * n))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1][pairs[0]]


def _numbered(rows: np.ndarray) -> np.ndarray:
    as_bytes = np.ascontiguousarray(rows + 0.0).view(f"V{(rows[:1] + 0.0).nbytes}")  # −0 is 0
    return np.unique(as_bytes.ravel(), return_inverse=True)[1]
