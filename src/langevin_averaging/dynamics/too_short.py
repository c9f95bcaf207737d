"""The preview's warning of a run of Algorithm 1 that is predicted to fail for want of time."""

import math
from collections.abc import Iterator

from ..method import Options
from ..models.model import Model
from ..sphere import geometric_step
from ..theory import averaging
from .defaults import MOST_EPS_PER_D

_ENOUGH_DATA = 0.6  # the overlap² that a run without end must reach, for time to be the cause


def remarks(model: Model, options: Options) -> Iterator[str]:
    """Judge a setting at its largest n. The default T suits the data, and is never too short."""
    eps, T, budget = (options.get(name) for name in ("eps", "T", "budget"))
    dt, n = options.get("dt") or geometric_step(model.d), model.high
    if budget and "batch_size" not in options:  # the size of a batch is chosen in the run
        T = budget / (model.drift_gradients(n) * options["chains"]) * dt
    if not T or eps == 0 or isinstance(eps, str) or not (landscape := averaging.of_model(model)):
        return
    greatest_default = MOST_EPS_PER_D * model.d / landscape.depth
    burn_in = options.get("burn_in", 0)
    runs = averaging.Runs(landscape, eps or greatest_default, options["chains"], dt, burn_in)
    reached, best = (runs.squared_overlap(n, time) for time in (T, math.inf))
    if not (reached < 0.5 and best > _ENOUGH_DATA):
        return
    goal = 0.9 * best
    needed = runs.time_needed(n, goal)
    remedy = f"budget = {_rough(budget * needed / T)}" if budget else f"T = {_rough(needed)}"
    strength = f"eps = {eps:g}" if eps else f"an eps of at most {greatest_default:.3g}"
    yield (
        f"langevin on {model.name} at k = {model.k}, d = {model.d:,}, n = {n:,} and {strength} "
        f"is predicted to reach an overlap² of only {reached:.2f}, for want of time. "
        f"{remedy} would give {goal:.2f}, nine tenths of what the data allow"
    )


def _rough(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"
