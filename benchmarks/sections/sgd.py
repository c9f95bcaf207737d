"""An SGD step with its averages: against the peers, and with the data out of the cache."""

from typing import Any

import numpy as np

import langevin_averaging as la

from .. import agreement, ours
from ..peers import jax_scan, numpy_loop
from ..report import Report, text
from ..sizes import Sizes
from ..timing import Contender, fastest_forms, laps_of, race

_BLOCK = 2048  # a peer's steps between two updates of its second moment
_TARGETS = {"JAX": 10, "NumPy": 50}
_MOST_SLOWDOWN = 3


def measure(sizes: Sizes, report: Report) -> None:
    problem, _ = la.single_index(sizes.d, sizes.n, la.links.hermite(3))
    large, _ = la.single_index(sizes.d, sizes.out_of_cache_n, la.links.hermite(5))
    ours.compile_seconds("sgd")
    agreement.check_sgd_path(problem, lambda start, lr, steps: _peers(problem, start, lr, 1, steps))
    start = agreement.uniform_points(1, sizes.d)[0]

    # A short run puts every iterate in the second moment; a long one ends up thinning them.
    for thin in (1, sizes.thin):
        forms = _peers(problem, start, ours.LEARNING_RATE, thin, _BLOCK)
        peers = fastest_forms([_contender(form, problem.n) for form in forms], sizes.lap_seconds)
        cached, uncached = (ours.sgd(data, sizes.sgd_steps, thin) for data in (problem, large))
        race([cached, uncached, *peers], sizes.repeats, sizes.lap_seconds)

        recorded = "θθᵀ every step" if thin == 1 else f"θθᵀ every {thin} steps"
        work = f"SGD step, h_3, n = {problem.n:,}, {recorded}"
        report.add_steps(work, [cached, *peers])
        for peer in peers:
            report.add_speed_up(work, cached, peer, _TARGETS[peer.name])
        work = f"SGD step, h_5, n = {large.n:,}, {recorded}"
        report.add_steps(work, [uncached])
        slowdown = uncached.step_seconds / cached.step_seconds
        target = f"within {_MOST_SLOWDOWN}× of the step at n = {problem.n:,}"
        report.add_target(work, target, f"{text(slowdown)}×", slowdown <= _MOST_SLOWDOWN)


def _peers(
    problem: la.SingleIndex, start: np.ndarray, lr: float, thin: int, steps: int
) -> list[Any]:
    scans = [jax_scan.Descent(problem, start, lr, thin, steps, unroll) for unroll in (1, 4)]
    return [*scans, numpy_loop.Descent(problem, start, lr, thin)]


def _contender(peer: Any, n: int) -> Contender:
    rng = np.random.Generator(np.random.SFC64(0))
    lap = laps_of(lambda: peer(rng.integers(n, size=_BLOCK, dtype=np.uint32)), _BLOCK)
    return Contender(peer.name, peer.form, lap, peer.compile_seconds)
