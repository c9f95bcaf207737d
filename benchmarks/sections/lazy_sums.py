"""The limit on a lazy single-index data set, beside the work that no method could avoid."""

import numpy as np

import langevin_averaging as la

from ..report import Report
from ..sizes import Sizes
from ..timing import timed

_ROWS = 2048  # of a block


def measure(sizes: Sizes, report: Report) -> None:
    for k, d, n in sizes.lazy_sums:
        ours, least = (min(work(k, d, n) for _ in range(3)) / n for work in (_limit, _bare))
        row = {"Sum": "vector" if k % 2 else "matrix", "d": d, "Sample (ns)": ours * 1e9}
        report.add("lazy_sums", row | {"Time / bare": ours / least})


def _limit(k: int, d: int, n: int) -> float:
    problem, _ = la.single_index(d, n, la.links.hermite(k), lazy=True)
    return timed(lambda: la.stationary_limit(problem))[1]


def _bare(k: int, d: int, n: int) -> float:
    """Return the seconds of the random numbers alone, and for a matrix of one product too."""
    rng = np.random.Generator(np.random.SFC64(0))

    def block() -> object:
        if k % 2:
            return rng.standard_normal((3, _ROWS)), rng.standard_gamma(d / 2, _ROWS)
        rows = rng.standard_normal((_ROWS, d), dtype=np.float32)
        return rows.T @ rows

    return sum(timed(block)[1] for _ in range(n // _ROWS))
