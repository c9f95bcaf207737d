"""The bias of a sampled drift, against the exact drift on the same noise.

Three runs share their Brownian noise: one at ε = 0, one with the exact drift and one with the
sampled. They stay close, so a run's average less that at ε = 0 is its *signal*, with little noise.
"""

import math
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ... import links, sphere
from ...dynamics import batches
from ...dynamics.batch_choice import Batch
from ...dynamics.batch_probe import probe_batches
from ...dynamics.driver import fastest_drift
from ...dynamics.langevin import start
from ...models.single_index import single_index
from ...models.tensor_pca import tensor_pca
from ...sphere import geometric_step
from ...theory import parity
from . import runs
from .statistics import Row, as_frame

# Each with its link, k, d, and an n near its threshold.
CASES: dict[str, tuple[Any, int, int, int]] = {
    "h₃": (links.hermite(3), 3, 64, 4000),
    "h₄": (links.hermite(4), 4, 32, 3000),
    "h₅": (links.hermite(5), 5, 16, 4000),
    "t²·exp(−t²)": ("square_gaussian", 4, 20, 3000),
    "tensor, k=3": (None, 3, 64, 1500),
    "tensor, k=4": (None, 4, 32, 250),
}
SIZES = {"near": 1, "well above": 10}  # multiples of that n
SHARES = (1 / 16, 1 / 4, 1)  # of the batch that `auto` picks
_DATA_SETS, _TOLERANCE = 6, 0.2
_CHAINS = 16  # chains share a batch, so for the same work a few of them see more batches


def measure(seed: int, effort: float) -> pd.DataFrame:
    rows: list[Row] = []
    for case, size, index in product(CASES, SIZES, range(_DATA_SETS)):
        link, k, d, n = CASES[case]
        n, own = n * SIZES[size], runs.run_seed(seed, index)
        problem = (single_index(d, n, link, own) if link else tensor_pca(d, k, n, own))[0]
        about = {"case": f"{case}, d={d}", "size": size, "n": n, "seed": own}
        rows += [about | row for row in _compare(problem, own, _TOLERANCE / effort)]
    return as_frame(rows)


def _compare(problem: Any, seed: int, tolerance: float) -> list[Row]:
    """Take the rule's batch even where `auto` would not, because the exact drift is cheaper."""
    d, k, chains, terms = problem.d, problem.k, _CHAINS, batches.terms_of(problem, True)
    pilot_size = terms.rounded(512)
    probe = probe_batches(terms, k, pilot_size, seed)
    default = probe.for_defaults(pilot_size)
    eps, dt = default.eps(), geometric_step(d)
    steps = math.ceil(default.time(eps, chains, tolerance) / dt)
    exact_drift = fastest_drift(problem, steps * chains)

    def average(drift: Any, eps: float) -> np.ndarray:
        simulation = start(drift, d, eps, steps * dt, steps, chains, seed)[1]
        simulation.advance(steps)
        return simulation.observe()["means" if parity.moment_order(k) == 1 else "second_moments"]

    noise = average(Batch(probe, terms.unit).drift(), 0)  # at ε = 0 the cheapest drift will do
    exact, rows = average(exact_drift, eps) - noise, []
    for share in SHARES:
        batch = Batch(probe, terms.rounded(math.ceil(share * probe.least_batch(eps, dt))))
        ratio, cosine = _likeness(average(batch.drift(), eps) - noise, exact)
        rows.append(
            {"eps": eps, "share": float(share), "batch_size": batch.size}
            | {"batch_noise": probe.added_noise(eps, dt, batch.size)}
            | {"ratio": ratio, "cosine": cosine}
        )
    return rows


def _likeness(sampled: np.ndarray, exact: np.ndarray) -> tuple[float, float]:
    """Return the ratio of two signals along the exact one's direction, and their cosine."""
    if exact.ndim == 1:
        along = sphere.normalise(exact)
        return float(sampled @ along / (exact @ along)), float(sphere.normalise(sampled) @ along)
    along = sphere.leading_direction(exact)
    ratio = (along @ sampled @ along) / (along @ exact @ along)
    return float(ratio), abs(float(sphere.leading_direction(sampled) @ along))
