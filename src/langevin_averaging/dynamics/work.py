"""Counts of a run's work, shared by the simulation and the preview."""

import math

import numpy as np

from ..links import Link
from . import monomials

MAX_PACKED_ENTRIES = 2**26  # 0.8 GB while the moment tensors are being built


def packed_entries(d: int, link: Link) -> float:
    """Return the size of a link's packed moment tensors: infinite unless it is a polynomial."""
    if link.polynomial is None:
        return math.inf
    return d * sum(monomials.count(d, int(j)) for j in np.flatnonzero(link.polynomial[1:]))


def pass_flops(d: int, n: int, link: Link) -> float:
    """Return the cost of one pass over the data, with the link counted at what it takes."""
    return n * (4 * d + (60 if link.polynomial is None else 20))


def prefers_moments(d: int, n: int, link: Link, evaluations: float) -> bool:
    """Tell whether building the moment tensors pays off over this many evaluations."""
    entries = packed_entries(d, link)
    if entries > MAX_PACKED_ENTRIES:
        return False
    return packed_flops(d, entries) * (n + evaluations) < pass_flops(d, n, link) * evaluations


def packed_flops(d: int, entries: float) -> float:
    """Return the cost of one packed evaluation; forming a monomial takes about 10 flops' time."""
    return entries * (2 + 10 / d)


def probe_size(d: int, k: int) -> int:
    """Return how many uniform points resolve the drift's average to a few per cent."""
    return int(min(max(2048, 4 * d ** (k // 2)), 2**16))


def checkpoint_count(d: int) -> int:
    """Return how many checkpoints a run keeps. Each holds d² numbers, so large d gets fewer."""
    return min(max(2**22 // d**2, 4), 48)


def geometric_step(d: int) -> float:
    """Return the default step where the drift is weak: a quarter of the relaxation time."""
    return min(0.5 / (d - 1), 0.03)


def evaluations(d: int, k: int, T: float | None, dt: float, chains: int, tolerance: float) -> float:
    """Return a run's drift evaluations. For the default T it is a typical count."""
    if T is not None:
        return chains * max(T / dt, 1.0)
    typical = {1: 44 * d, 2: d**2, 3: 3 * d**2, 4: 0.25 * d**3}.get(k, float(d) ** (k - 1))
    return max(typical / tolerance, 100 * chains) / ((d - 1) * dt) + probe_size(d, k)
