"""A user's own step, with the averages and checkpoints of the built-in dynamics."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import sphere
from ..helpers import checks
from ..helpers.streams import stream
from ..helpers.threads import one_thread
from ..models.problem import Drift
from . import controls, defaults
from .driver import Process, Simulation, Sums, moment_bytes, require_room
from .run import Run

Step = Callable[[np.ndarray, np.random.Generator], np.ndarray]


@one_thread()
def simulate(
    step: Step,
    *,
    d: int,
    steps: int,
    chains: int = defaults.CHAINS,
    seed: int = 0,
    init: ArrayLike | None = None,
    burn_in: int = 0,
    drift: Drift | None = None,
    dt: float | None = None,
    moments: bool = True,
    progress: bool = False,
) -> Run:
    """Repeat `theta = normalise(step(theta, rng))` on (chains, d), and average the results.

    Args:
        step: called once for each step, in order, so it may keep a state of its own. If it
            returns NaN, infinity or a zero vector, the run ends as `diverged`.
        init: the start, (d,) or (chains, d), as for `langevin`. By default uniform.
        burn_in: how many of the `steps` come before the averages start.
        drift: a function like `problem.drift`, to be averaged at the same points.
        dt: the time that a step stands for. It is only recorded.
        moments: whether to average θθᵀ, which the estimator 'average' needs at an even k.
            Without it the run keeps no d × d array.
        progress: whether to show a progress bar on stderr.
    """
    if not callable(step):
        raise ValueError(f"step must be a function of theta (chains, d) and rng, not {step!r:.40}")
    if not (drift is None or callable(drift)):
        raise ValueError(f"drift must be a function of theta (chains, d), not {drift!r:.40}")
    d, steps = checks.count("d", d, least=2), checks.count("steps", steps)
    seed, burn_in = checks.whole("seed", seed, least=0), controls.burn_in_steps(burn_in, steps)
    points, chains = controls.starts(init, d, checks.count("chains", chains))
    parameters: dict[str, Any] = {"method": "simulate", "chains": chains, "seed": seed}
    if dt is not None:
        parameters["dt"] = checks.positive("dt", dt)
    if moments:
        size = moment_bytes(d, has_drift=drift is not None)
        checks.fits(f"without moments=False, a run at d = {d}", size)
    require_room(d, chains, has_moments=False)

    rng = stream(seed, "method", d)
    process = _Steps(step, drift, controls.first_points(rng, chains, d, points))
    simulation = Simulation(process, steps, rng, burn_in, has_moments=moments)
    simulation.complete(progress=progress)
    return simulation.result(parameters | controls.burn_in_record(burn_in, burn_in))


class _Steps(Process):
    """The averages take the iterate that each step ends at."""

    def __init__(self, step: Step, drift: Drift | None, theta: np.ndarray) -> None:
        self.step, self.drift, self.theta = step, drift, theta
        self.has_drift = drift is not None

    def advance(self, rng: np.random.Generator, sums: Sums, done: int, limit: int) -> int:
        steps, shape = min(limit, 32), self.theta.shape
        for _ in range(steps):
            # The user's functions get copies, since they may write to their argument or keep it.
            moved = checks.returned("step", self.step(self.theta.copy(), rng), shape, finite=False)
            self.theta[:] = sphere.normalise(moved.astype(np.float64))
            if not np.isfinite(self.theta).all():
                break  # the user's functions need not cope with NaN
            b = None
            if self.drift is not None:
                b = checks.returned("drift", self.drift(self.theta.copy()), shape)
                b = sphere.project(self.theta, b.astype(np.float64))
            sums.add(self.theta, b)
        return steps
