"""Run methods that return a direction themselves, on one data set, at each n."""

import inspect
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .. import baselines
from ..pipeline import plugins
from ..pipeline.cells import Call, Cell
from ..pipeline.errors import MethodError
from .data import Problems, open_problems, sampler
from .progress import Progress


def main(spec: dict[str, Any], output: str) -> None:
    cell = Cell.from_json(spec["cell"])
    problems = open_problems(cell)

    def compute(n: int) -> dict[str, Any]:
        directions, seconds = [], []
        for call in cell.calls:
            method = _bind(call, cell, problems, n)
            started = time.perf_counter()
            directions.append(_as_direction(method(), call, cell.data.d))
            seconds.append(time.perf_counter() - started)
        return {"directions": np.stack(directions), "seconds": np.array(seconds)}

    Progress(spec, output, cell.data.sizes).complete(compute)


def _bind(call: Call, cell: Cell, problems: Problems, n: int) -> Callable[[], Any]:
    """Give a method what its signature asks for, within a budget of n samples."""
    (seed,) = cell.seeds
    if call.function:
        function = plugins.load(call.function)
        seeded = plugins.seed_argument(function, seed)
        return partial(function, problems(n), **seeded, **call.arguments)
    function = getattr(baselines, "stationary_limit" if call.method == "limit" else call.method)
    wanted = inspect.signature(function).parameters
    fresh = n - n // 2 if "fresh" in wanted else 0
    offered = {"seed": seed, "n": n, "fresh": fresh, "noise": cell.data.noise}
    arguments: dict[str, Any] = {name: value for name, value in offered.items() if name in wanted}
    if "sampler" in wanted:
        arguments["sampler"] = sampler(cell.data, seed)
    if "problem" in wanted:
        arguments["problem"] = problems(n - fresh)
    return partial(function, **arguments, **call.arguments)


def _as_direction(result: Any, call: Call, d: int) -> np.ndarray:
    """Normalise a method's result. One that is zero or not finite becomes NaN: it diverged."""
    vector = np.asarray(result)
    if vector.shape != (d,) or vector.dtype.kind not in "fiu":
        raise MethodError(
            f"{call.function or call.method} must return real numbers of shape ({d},), "
            f"not {vector.dtype} of shape {vector.shape}"
        )
    vector = vector.astype(np.float64)
    with np.errstate(all="ignore"):
        return vector / np.linalg.norm(vector)
