"""The groups of arrays that kernels take.

They stand in this folder because its sources name the cache: an edit to a field compiles anew.
"""

from typing import NamedTuple

import numpy as np


class Packed(NamedTuple):
    """A drift as weights on the monomials of θ, which `monomials.factorisation` lays out."""

    weights: np.ndarray  # (blocks, d, size)
    table_pairs: np.ndarray  # (rows, 2)
    pairs: np.ndarray  # (blocks, size, 2)


class Samples(NamedTuple):
    """A drift as a sum over the data, with σ′ as `slope_table` gives it."""

    X: np.ndarray
    y: np.ndarray  # the labels over n
    slopes: np.ndarray
    radius: float


class ChainState(NamedTuple):
    """What the steps of Algorithm 1 change in place.

    The three sums show a step that is too large. Under a schedule, a step counts in them by its
    ε², so that a long calm stretch does not hide a short stiff one.
    """

    position: np.ndarray  # (d, chains) where the next step starts
    theta: np.ndarray  # (d, chains) the last point that was averaged
    b: np.ndarray  # (d, chains) the drift there
    theta_change: np.ndarray  # (chains,) the sum of |Δθ|²
    b_change: np.ndarray  # (chains,) the sum of |Δb|²
    b_size: np.ndarray  # (chains,) the sum of |b|²
