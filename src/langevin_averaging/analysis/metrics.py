"""How near an estimate is to θ*, and where the iterate spent its time."""

import math

import numpy as np

from ..dynamics.run import Run
from ..theory import equator, parity


def overlap(direction: np.ndarray, theta_star: np.ndarray, k: int) -> float:
    """Return θ̂·θ*: signed for odd k, and absolute for even k, where the sign is unknowable."""
    return parity.credited(float(direction @ theta_star), k)


def iterate_rms(second_moment: np.ndarray, direction: np.ndarray) -> float:
    """Return the root mean square of the iterate's overlap with a unit vector."""
    return math.sqrt(max(direction @ second_moment @ direction, 0.0))


def status(run: Run, theta_star: np.ndarray) -> str:
    """Return 'diverged', 'stuck', 'left_equator' or 'ok'.

    A run is stuck when all chains together, or any one, stay nearer to a single sample than
    the equator allows, and nearer to it than to θ*.
    """
    if run.diverged:
        return "diverged"
    band = equator.band(run.parameters["method"]) / math.sqrt(len(theta_star))
    rms = iterate_rms(run.second_moment, theta_star)
    samples = run.diagnostics.get("nearest_samples")
    if samples is not None and np.isfinite(samples).all():
        chain_means = run.diagnostics["chain_means"]
        along = np.abs(chain_means @ samples[1])
        least = max(equator.STUCK_CHAIN, band)
        one_chain = along > np.maximum(np.abs(chain_means @ theta_star), least)
        if iterate_rms(run.second_moment, samples[0]) > max(band, rms) or one_chain.any():
            return "stuck"
    return "left_equator" if rms > band else "ok"
