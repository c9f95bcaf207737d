"""Run methods that return a direction themselves, and users' own, on one data set, at each n."""

import time
from pathlib import Path
from typing import Any

import numpy as np

from .. import sphere
from ..checks import near_one
from ..config import plugins
from ..dynamics.run import Run
from ..errors import ConvergenceWarning, MethodError, NoDirectionError
from ..method import Supply
from ..store.cells import Call, Cell
from ..store.run_files import to_arrays
from .data import open_data
from .origin import Origin
from .progress import SAVE_SECONDS, Arrays, Progress, logged_warnings


def main(
    origin: Origin, data: Path, calls: list[str], output: str, save_seconds: float = SAVE_SECONDS
) -> None:
    model, seed, problems = open_data(data)
    cell = Cell(model, tuple(map(Call.from_text, calls)), (seed,))
    writer = origin.writer(cell=cell.to_record())
    writer.about["draws"] = model.checksum(seed)

    def compute(n: int) -> Arrays:
        directions, seconds, unconverged = [], [], []
        for call in cell.calls:
            method = plugins.method_of(call).bind(Supply(model, problems, n, seed), call.arguments)
            name, started = call.function or call.method, time.perf_counter()
            try:
                with logged_warnings(f"n = {n} of {output}") as given:
                    result = method()
            except NoDirectionError:
                result = np.full((call.arguments.get("rank", 1), model.d), np.nan)
            unconverged.append(ConvergenceWarning in given)
            seconds.append(time.perf_counter() - started)
            if isinstance(result, Run):  # a user's method has a job to itself
                if len(result.mean) != model.d:
                    raise MethodError(
                        f"{name} returned a run at d = {len(result.mean)}, not {model.d}"
                    )
                return to_arrays(result, seconds[0], end_only=model.is_ladder)
            directions.append(as_direction(result, name, model.d))
        return {
            "directions": np.stack(directions),
            "seconds": np.array(seconds),
            "not_converged": np.array(unconverged),
        }

    Progress(writer, output, model.sizes, save_seconds).complete(compute)


def as_direction(result: Any, name: str, d: int) -> np.ndarray:
    """Return a unit vector (d,) or orthonormal rows. Zero, masked or not finite gives NaN."""
    rows = np.atleast_2d(np.asarray(result))
    if rows.shape[1:] != (d,) or not 0 < len(rows) < d or rows.dtype.kind not in "fiu":
        raise MethodError(
            f"{name} must return real numbers of shape ({d},), or (rank, {d}) for a subspace, "
            f"not {rows.dtype} of shape {np.shape(result)}"
        )
    with np.errstate(all="ignore"):
        rows = near_one(rows.astype(np.promote_types(rows.dtype, float))).astype(float)
    rows = sphere.orthonormal(rows * np.nan if np.ma.is_masked(result) else rows)
    return rows[0] if len(rows) == 1 else rows
