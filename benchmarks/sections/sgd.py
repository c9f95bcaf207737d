"""An SGD step with its averages: against the peers, and with the data out of the cache."""

import itertools
from typing import Any

import numba
import numpy as np

import langevin_averaging as la

from .. import agreement, ours
from ..peers import jax_scan, numpy_loop
from ..report import Report
from ..sizes import Sizes
from ..timing import Contender, fastest_forms, laps_of, race

_BLOCK = 2048  # a peer's steps between two updates of its second moment
_FEW_SAMPLES = 500  # that fit in the second-level cache


def measure(sizes: Sizes, report: Report) -> None:
    problem, _ = la.single_index(sizes.d, sizes.n, la.links.hermite(3))
    large, _ = la.single_index(sizes.d, sizes.out_of_cache_n, la.links.hermite(5))
    small, _ = la.single_index(sizes.d, _FEW_SAMPLES, problem.link)
    ours.compile_seconds("sgd")
    agreement.check_sgd_path(problem, lambda start, lr, steps: _peers(problem, start, lr, 1, steps))
    start = agreement.uniform_points(1, sizes.d)[0]

    # A short run puts every iterate in the second moment; a long one ends up thinning them.
    for thin in (1, sizes.thin):
        forms = _peers(problem, start, ours.LEARNING_RATE, thin, _BLOCK)
        peers = fastest_forms([_contender(form, problem.n) for form in forms], sizes.lap_seconds)
        cached, uncached = (ours.sgd(data, sizes.sgd_steps, thin) for data in (problem, large))
        bounds = _bounds(problem, ours.sgd(small, sizes.sgd_steps, thin), thin)
        race([cached, uncached, *peers, *bounds], sizes.repeats, sizes.lap_seconds)

        recorded = "θθᵀ every step" if thin == 1 else f"θθᵀ every {thin} steps"
        work = f"SGD step, h_3, n = {problem.n:,}, {recorded}"
        report.add_steps(work, [cached, *peers])
        row = {"Second moment": recorded, "Our step": cached.step_seconds * 1e9}
        row |= {bound.name: bound.step_seconds * 1e9 for bound in bounds}
        report.add("sgd_bounds", row)
        work = f"SGD step, h_5, n = {large.n:,}, {recorded}"
        report.add_steps(work, [uncached])


def _bounds(problem: la.SingleIndex, on_few_samples: Contender, thin: int) -> list[Contender]:
    """Return the parts of a step that any implementation needs, and our step without the first."""
    rng = np.random.Generator(np.random.SFC64(0))
    orders = itertools.cycle(rng.integers(problem.n, size=(1024, _BLOCK)))
    path = problem.X[:_BLOCK].copy()
    _read_rows(problem.X, next(orders))
    fetch = laps_of(lambda: _read_rows(problem.X, next(orders)), _BLOCK)
    return [
        Contender("Reading a random sample", "", fetch),
        Contender("θθᵀ by BLAS", "", laps_of(lambda: path.T @ path, len(path) * thin)),
        Contender(f"Our step at n = {_FEW_SAMPLES}", "", on_few_samples.lap),
    ]


@numba.njit(fastmath=True)
def _read_rows(X: np.ndarray, order: np.ndarray) -> float:
    """Touch each cache line of each row. No load waits for another."""
    total = np.float32(0.0)
    for row in order:
        part = X[row, -1]
        for column in range(0, X.shape[1], 16):
            part += X[row, column]
        total += part
    return total


def _peers(
    problem: la.SingleIndex, start: np.ndarray, lr: float, thin: int, steps: int
) -> list[Any]:
    scans = [jax_scan.Descent(problem, start, lr, thin, steps, unroll) for unroll in (1, 4)]
    return [*scans, numpy_loop.Descent(problem, start, lr, thin)]


def _contender(peer: Any, n: int) -> Contender:
    rng = np.random.Generator(np.random.SFC64(0))
    lap = laps_of(lambda: peer(rng.integers(n, size=_BLOCK, dtype=np.uint32)), _BLOCK)
    return Contender(peer.name, peer.form, lap, peer.compile_seconds)
