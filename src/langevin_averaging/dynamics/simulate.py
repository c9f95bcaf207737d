"""A user's own step, with the averages and checkpoints of the built-in dynamics."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks, sphere
from ..models.problem import Drift
from ..streams import stream
from ..threads import one_thread
from . import controls, defaults
from .driver import Process, Simulation, Sums, require_room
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
    require_room(d, chains)

    rng = stream(seed, "method", d)
    process = _Steps(step, drift, controls.first_points(rng, chains, d, points))
    simulation = Simulation(process, steps, rng, burn_in)
    simulation.complete(progress=progress)
    return simulation.result(parameters | controls.burn_in_record(burn_in, burn_in))


class _Steps(Process):
    """The averages take the iterate that each step ends at."""

    def __init__(self, step: Step, drift: Drift | None, theta: np.ndarray) -> None:
        self.step, self.drift, self.theta = step, drift, theta
        self.has_drift = drift is not None

    def advance(self, rng: np.random.Generator, sums: Sums, done: int, limit: int) -> int:
        steps = min(limit, 32)
        for _ in range(steps):
            self.theta[:] = sphere.normalise(self._call("step", self.step, rng))
            if not np.isfinite(self.theta).all():
                break  # the user's functions need not cope with NaN
            sums.add(self.theta, None if self.drift is None else self._tangent(self.drift))
        return steps

    def _tangent(self, drift: Drift) -> np.ndarray:
        b = self._call("drift", drift)
        if not np.isfinite(b).all():
            raise ValueError("drift must return finite numbers, not NaN or infinity")
        return sphere.project(self.theta, b)

    def _call(self, name: str, function: Callable[..., Any], *rest: Any) -> np.ndarray:
        # A copy, since the function may write to its argument or keep it.
        result = checks.unmasked(f"the value of {name}", function(self.theta.copy(), *rest))
        wanted = f"{name} must return real numbers of shape (chains, d) = {self.theta.shape}"
        try:
            array = np.asarray(result)
        except ValueError:
            raise ValueError(f"{wanted}, not a ragged {type(result).__name__}") from None
        if array.shape != self.theta.shape or array.dtype.kind not in "fiu":
            found = "None" if result is None else f"{array.dtype} of shape {array.shape}"
            raise ValueError(f"{wanted}, not {found}")
        return array.astype(np.float64, copy=False)
