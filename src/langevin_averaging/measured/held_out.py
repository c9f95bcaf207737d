"""Hold a quarter of a table's rows out, and judge a direction on them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..helpers.streams import stream
from .link_fit import FittedLink, fit_link, held_out_r2
from .repeats import merge_repeats
from .signal import signal_test
from .whitening import Standardised, standardise_what_varies

_MOST_FITTED = 20_000  # rows; more would not improve a link


class Split(NamedTuple):
    """The standardised training rows, their places in the table, and the places of the others."""

    data: Standardised
    used: np.ndarray
    held_out: np.ndarray


def most_used(rows: int) -> int:
    return rows - rows // 4


def split(X: np.ndarray, y: np.ndarray, together: np.ndarray, seed: int) -> Split:
    """Rows with one number in `together` stay on one side, so a few more may be held out."""
    order = stream(seed, "held_out", X.shape[1]).permutation(together.max() + 1)
    fits = np.bincount(together)[order].cumsum() <= most_used(len(y))
    in_use = np.isin(together, order[fits])
    used, held_out = np.flatnonzero(in_use), np.flatnonzero(~in_use)
    # A column whose rare value these rows lack is constant in them, and must not be refused.
    return Split(standardise_what_varies(X[used], y[used]), used, held_out)


def rows_to_score_on(
    X: np.ndarray, y: np.ndarray, together: np.ndarray, seed: int
) -> dict[str, Any]:
    """Return the held-out rows, and as `X_fit` and `y_fit` some others, on which to fit a link."""
    data, used, held_out = split(X, y, together, seed)
    fitted, labels, counts = merge_repeats(X[used], y[used], together[used])
    stride = -(-len(fitted) // _MOST_FITTED)
    return {
        "X": data.transform(X[held_out]),
        "y": y[held_out],
        "groups": together[held_out],
        "X_fit": data.X[fitted[::stride]],
        "y_fit": labels[::stride],
        "counts_fit": counts[::stride],
        "samples": len(used),
        "to_original": data.to_original(np.eye(X.shape[1])),
    }


def link_along(direction: np.ndarray, rows: Mapping[str, Any]) -> FittedLink:
    # Stored rows may have no counts.
    return fit_link(rows["X_fit"] @ direction, rows["y_fit"], rows.get("counts_fit"))


def scores(direction: np.ndarray, rows: Mapping[str, Any], seed: int) -> dict[str, float]:
    """Return the p-value of the test for a signal and, unless it is a subspace, R²."""
    X, y = rows["X"], rows["y"]
    found = {"p_value": signal_test(direction, X, y, seed=seed, groups=rows["groups"])}
    if direction.ndim == 1:
        found["r2"] = held_out_r2(X @ direction, y, link_along(direction, rows))
    return found
