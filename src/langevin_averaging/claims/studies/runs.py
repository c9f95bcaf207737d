"""The problems and the runs of Algorithm 1 that the studies share."""

import math
from dataclasses import dataclass

import numpy as np

from ... import links
from ...dynamics.chains import Chains
from ...dynamics.driver import Simulation, fastest_drift
from ...dynamics.langevin import langevin
from ...dynamics.langevin import start as start_chains
from ...models.problem import Problem
from ...models.single_index import SingleIndex, single_index
from ...models.tensor_pca import TensorPCA, tensor_pca
from ...sphere import geometric_step
from ...theory import bounds

BuiltIn = TensorPCA | SingleIndex  # the problems with a k and a closed form for their averages

TENSOR, SINGLE_INDEX = "tensor PCA", "single-index"
BATCHES = 32
_LEAST_BATCH = 20  # relaxation times: shorter batches are too correlated to give an error


def draw(model: str, k: int, d: int, seed: int, factor: int = 10) -> tuple[BuiltIn, np.ndarray]:
    """Return a problem with n = factor · d^⌈k/2⌉, and its θ*. The link is h_k."""
    n = round(factor * d ** bounds.averaging_exponent(k))
    if model == TENSOR:
        return tensor_pca(d, k, n, seed)
    return single_index(d, n, links.hermite(k), seed)


def name(model: str, k: int, d: int) -> str:
    return f"{model}, k={k}, d={d}"


def run_seed(seed: int, index: int) -> int:
    """Return a seed for one of a study's runs, so that their sampling errors are independent."""
    return 1000 * seed + index


def relaxation_time(d: int) -> float:
    return 2 / (d - 1)


def default_step(problem: Problem, eps: float, seed: int) -> float:
    """Return the step that `langevin` settles on, from a short run."""
    pilot = langevin(problem, eps=eps, T=512 * geometric_step(problem.d), chains=16, seed=seed)
    return float(pilot.parameters["dt"])


def start(
    problem: Problem, eps: float, dt: float, steps: int, chains: int, seed: int
) -> tuple[Chains, Simulation]:
    """Return chains at uniform points. Those with one seed share their starts and their noise."""
    drift = fastest_drift(problem, steps * chains)
    return start_chains(drift, problem.d, eps, dt * steps, steps, chains, seed)


@dataclass(frozen=True)
class Batches:
    """Averages of θ (batches, d) and θθᵀ (batches, d, d) over equal parts of a run of time T."""

    means: np.ndarray
    second_moments: np.ndarray
    T: float


def batch_averages(
    problem: Problem, eps: float, T: float, dt: float, chains: int, seed: int, burn_in: bool = False
) -> Batches:
    """Run for at least time T a chain. With `burn_in`, one more batch comes first, unused."""
    steps = math.ceil(max(T / BATCHES, _LEAST_BATCH * relaxation_time(problem.d)) / dt)
    unused = steps if burn_in else 0
    _, simulation = start(problem, eps, dt, unused + steps * BATCHES, chains, seed)
    simulation.advance(unused)
    sums = [simulation.observe()]
    for _ in range(BATCHES):
        simulation.advance(steps)
        sums.append(simulation.observe())
    means, second_moments = (
        np.diff([total[key] for total in sums], axis=0) / (steps * chains)
        for key in ("means", "second_moments")
    )
    return Batches(means, second_moments, steps * BATCHES * dt)
