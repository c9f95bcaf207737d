"""Algorithm 1's defaults. ε and T come from the drift at uniform points: no θ*, no closed form."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from .. import sphere
from ..helpers import work
from ..helpers.errors import NoDirectionError
from ..helpers.streams import stream
from ..models.problem import Drift, Problem, drift_gradients
from ..theory import parity
from .sticking import deepest_well

CHAINS, TOLERANCE = 64, 0.02
MOST_EPS_PER_D = 0.2


def probe_size(d: int, k: int) -> int:
    """Return how many uniform points resolve the drift's average to a few per cent."""
    return int(min(max(2048, 4 * d ** min(k // 2, 16)), 2**16))


def brownian_noise(d: int, order: int) -> float:
    """Return T times the squared noise that tilts one chain's first or second moment."""
    return 4 / (d - 1) if order == 1 else 2 * (d - 1) / (d**2 * (d + 2))


def evaluations(d: int, k: int, T: float | None, dt: float, chains: int, tolerance: float) -> float:
    """Return a run's drift evaluations. For the default T it is a typical count."""
    if T is not None:
        return chains * max(T / dt, 1.0)
    power = min(k - 1, 300 / math.log10(d))  # keeps d^(k−1) within floats
    typical = {1: 44 * d, 2: d**2, 3: 3 * d**2, 4: 0.25 * d**3}.get(k, float(d) ** power)
    return max(typical / tolerance, 100 * chains) / ((d - 1) * dt) + probe_size(d, k)


@dataclass(frozen=True)
class Probe:
    """What the drift at uniform points shows, and the defaults that follow from it.

    Attributes:
        mean_square: E‖b‖².
        signal: returns the size of the drift's average, in the moment that the estimator reads.
            It is a function because it can be dear, and only the default T needs it.
        seconds_per_point: the time of one evaluation of the drift.
    """

    problem: Problem
    k: int
    mean_square: float
    signal: Callable[[], float]
    seconds_per_point: float

    def eps(self) -> float:
        """Return about the largest ε at which the iterate stays on the equator.

        Three things pull it off: the roughness of the whole loss, the well at θ*, whose depth
        the model fixes, and the well along the most extreme sample. Falling into a well costs
        entropy in proportion to d.
        """
        return min(
            self.uncapped_eps(), MOST_EPS_PER_D * self.problem.d / deepest_well(self.problem)
        )

    def uncapped_eps(self) -> float:
        """Return the ε that the roughness alone allows."""
        d, k = self.problem.d, self.k
        # The standard deviation of a spherical harmonic of degree k with this gradient.
        roughness = math.sqrt(self.mean_square / (k * (k + d - 2)))
        return (0.15 if k <= 2 else 0.3) / roughness

    def time(self, eps: float, chains: int, tolerance: float) -> float:
        """Return the T at which Brownian noise tilts the estimate by about √tolerance radians."""
        d = self.problem.d
        if eps == 0:
            raise ValueError("T has no default at eps = 0, where there is nothing to converge to")
        order = parity.moment_order(self.k)
        signal = (2 * eps / (d - 1) if order == 1 else eps / d) * self.signal()
        fifty_relaxation_times = 100 / (d - 1)
        # The square may underflow to 0, and the cap keeps it from overflowing.
        gain = tolerance * min(signal, 1e100) ** 2 * chains
        return max(brownian_noise(d, order) / gain if gain else math.inf, fifty_relaxation_times)


def probe_drift(problem: Problem, k: int, drift: Drift, seed: int) -> Probe:
    """Evaluate the exact drift at uniform points."""
    d = problem.d
    count = int(work.probe_size(probe_size(d, k), drift_gradients(problem)))
    points = sphere.uniform(stream(seed, "probe", d), count, d)
    drifts, seconds_per_point = _timed_drifts(drift, points)
    mean_square = checked_mean_square(drifts)

    def signal() -> float:
        if parity.moment_order(k) == 1:
            return _first_moment_signal(drifts, mean_square)
        return _second_moment_signal(points, drifts, mean_square)

    return Probe(problem, k, mean_square, signal, seconds_per_point)


def _timed_drifts(drift: Drift, points: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the drift at these points, and the seconds that one point takes."""
    drifts, seconds = [], []
    for block in np.split(points, range(256, len(points), 256)):
        began = perf_counter()
        drifts.append(drift(block))
        seconds.append((perf_counter() - began) / len(block))
    return np.concatenate(drifts), float(np.median(seconds))  # a first call may compile


def _first_moment_signal(drifts: np.ndarray, mean_square: float) -> float:
    """Estimate ‖E b‖ less its sampling noise, which is also the floor that bounds T."""
    noise = mean_square / len(drifts)
    return math.sqrt(max(np.sum(drifts.mean(axis=0) ** 2) - noise, noise))


def _second_moment_signal(points: np.ndarray, drifts: np.ndarray, mean_square: float) -> float:
    """Estimate the top eigenvalue of E[zbᵀ + bzᵀ], with its sampling noise as a floor."""
    count, d = points.shape
    halves = [points[i::2].T @ drifts[i::2] for i in (0, 1)]
    value = top_eigenvalue([(half + half.T) * 2 / count for half in halves])
    noise = math.sqrt(2 * mean_square / (d * count))
    return max(value, noise)


def checked_mean_square(drifts: np.ndarray) -> float:
    mean_square = float(np.mean(np.sum(drifts**2, axis=1)))
    if not 0 < mean_square < math.inf:
        error = NoDirectionError if mean_square == 0 else ValueError
        raise error("eps and T have no default: this problem's drift is zero or overflows")
    return mean_square


def top_eigenvalue(halves: Sequence[np.ndarray]) -> float:
    """Estimate it from two estimates of a matrix: each one's vector is measured on the other."""
    first, second = (sphere.leading_direction(half) for half in halves)
    return float(first @ halves[1] @ first + second @ halves[0] @ second) / 2
