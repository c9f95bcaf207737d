"""Algorithm 1, which is the paper's equation (1) and a time average."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import sphere
from ..helpers import work
from ..helpers.streams import stream
from ..helpers.threads import one_thread
from ..models.problem import Drift, Problem
from . import controls, defaults
from .arguments import checked_arguments
from .chains import Chains, chains_for
from .controls import Schedule
from .driver import Journal, Simulation
from .run import Run
from .settings import Settings, choose_settings
from .step_size import integrate_with_refinement, warn_if_too_large
from .sticking import note_nearest_samples


def step(
    position: np.ndarray, drift: Drift, eps: float, dt: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Take one step of equation (1), and return the new position with the θ and b to average.

        dθ = (−(d−1)/2 · θ + ε b(θ)) dt + P dW

    The scheme is Leimkuhler and Matthews' (2013), carried to the sphere: θ is read half-way
    through the noise. Its stationary law is right to order 2 in flat space, where Euler's is
    right to order 1. Normalising supplies the Itô term, −(d−1)/2 · θ dt. Arrays are (chains, d).
    """
    dW = math.sqrt(dt) * rng.standard_normal(position.shape[::-1]).T
    half_noise = sphere.project(position, dW) / 2
    theta, half_noise = sphere.move(position, half_noise)
    b = drift(theta)
    position = sphere.normalise(theta + eps * b * dt + half_noise)
    return position, theta, b


@one_thread()
def langevin(
    problem: Problem,
    *,
    eps: float | Schedule | None = None,
    T: float | None = None,
    budget: float | None = None,
    seed: int = 0,
    chains: int = defaults.CHAINS,
    dt: float | None = None,
    tolerance: float = defaults.TOLERANCE,
    init: ArrayLike | None = None,
    burn_in: float = 0,
    batch_size: int | Literal["auto", "exact"] | None = None,
    compiled: bool = True,
    progress: bool = False,
    journal: Journal | None = None,
) -> Run:
    """Run Algorithm 1, and average over time and chains.

    Args:
        problem: any object with `d`, `loss` and `drift`. The defaults of eps and T need its `k`.
            A lazy tensor needs eps, T and dt, and the run then keeps no second moment.
        eps: the drift's strength. By default, about the largest that keeps the iterate on the
            equator. That lies beyond the range that the paper proves. A function of the time t
            is a schedule: it is read at each step's midpoint, and needs a given T.
        T: the time for each chain, with the burn-in. By default, long enough for `tolerance`.
        budget: in place of T, the most that the run may spend, with its probes and refined steps.
            It counts gradients of single samples, or whole drifts of a tensor.
        dt: the step. The default shrinks until it suits the drift. A given step that is too
            large draws a `StepSizeWarning`. It is shortened so that whole steps fill T.
        tolerance: the squared angle between the estimate and its T → ∞ value that the default
            T aims for.
        init: the start, (d,) or (chains, d), such as another run's `last`. Its rows replace the
            default number of chains. By default uniform.
        burn_in: the time before the averages start. It is added to the default T.
        batch_size: how many samples, or monomials of a tensor, estimate the drift at each step.
            "auto" takes the least batch whose bias is negligible, or the exact drift if that is
            cheaper, and needs k. A given batch that is too small draws a `BatchSizeWarning`.
            Your own problem needs `row_drift` or `sampled_drift`.
            By default the drift is exact.
        compiled: whether a built-in problem takes the steps in a float32 kernel. Any other
            takes them in NumPy, in float64, on the same random numbers.
        progress: whether to show a progress bar on stderr.
        journal: the workflow's hook for progress and resuming.
    """
    given = checked_arguments(
        problem,
        eps=eps,
        T=T,
        budget=budget,
        seed=seed,
        chains=chains,
        dt=dt,
        tolerance=tolerance,
        init=init,
        burn_in=burn_in,
        batch_size=batch_size,
        compiled=compiled,
    )

    # Start at θ₀, uniform on the sphere.
    rng = stream(given.seed, "method", given.d)
    theta_0 = controls.first_points(rng, given.chains, given.d, given.init)

    # Run equation (1) up to time T, and sum θ and θθᵀ on the way.
    with work.metered(budget) as meter:
        settings = choose_settings(problem, given)
        process, simulation = integrate_with_refinement(
            step, theta_0, rng, settings, journal, progress
        )

    # Average them into θ̂ and M̂. The algorithm's last two lines are in `estimators`.
    run = simulation.result(_parameters(settings, process, simulation, meter))
    note_nearest_samples(run, problem)
    return run


def start(
    drift: Drift, d: int, eps: float, T: float, steps: int, chains: int, seed: int
) -> tuple[Chains, Simulation]:
    """Return chains for a caller to advance, with the starts and noise of `langevin`'s seed."""
    rng = stream(seed, "method", d)
    theta_0 = sphere.uniform(rng, chains, d)
    process = chains_for(drift)(step, drift, theta_0, eps, T / steps)
    return process, Simulation(process, steps, rng)


def _parameters(
    settings: Settings, process: Chains, simulation: Simulation, meter: work.Meter
) -> dict[str, Any]:
    """Return a finished run's `Run.parameters`, and warn if its batch or its step biased it."""
    given = settings.given
    parameters = {
        "method": "langevin",
        "eps": None if callable(settings.eps) else process.eps,
        "T": settings.T or simulation.steps * process.dt,
        "dt": process.dt,
        "chains": given.chains,
        "seed": given.seed,
    }
    in_steps = simulation.done * given.chains * settings.source.gradients
    parameters |= controls.work_record(meter, in_steps)
    parameters |= controls.burn_in_record(given.burn_in, simulation.burn_in)
    if given.batch_size:
        parameters |= settings.source.record(process.eps, process.dt)
    parameters["step_too_large"] = warn_if_too_large(process, given.d, simulation.done)
    return parameters
