"""Run methods that return a direction themselves, on one data set, at each n."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..checks import near_one
from ..config import plugins
from ..errors import MethodError, NoDirectionError
from ..method import Supply
from ..store.cells import Call, Cell
from ..streams import checksum
from .data import open_data
from .origin import Origin
from .progress import SAVE_SECONDS, Arrays, Progress


def main(
    origin: Origin,
    data: Path,
    calls: list[str],
    output: str,
    folders: Sequence[str] = (),
    save_seconds: float = SAVE_SECONDS,
) -> None:
    plugins.search_in(map(Path, folders))
    model, seed, problems = open_data(data)
    cell = Cell(model, tuple(map(Call.from_text, calls)), (seed,))
    if cell.calls[0].function:
        sys.dont_write_bytecode = True  # as in `plugins.load`, for what the function imports later
    writer = origin.writer(cell=cell.to_record())
    writer.about["draws"] = checksum(seed, model.d)

    def compute(n: int) -> Arrays:
        directions, seconds = [], []
        for call in cell.calls:
            method = plugins.method_of(call).bind(Supply(model, problems, n, seed), call.arguments)
            started = time.perf_counter()
            try:
                directions.append(_as_direction(method(), call, model.d))
            except NoDirectionError:
                directions.append(np.full(model.d, np.nan))
            seconds.append(time.perf_counter() - started)
        return {"directions": np.stack(directions), "seconds": np.array(seconds)}

    Progress(writer, output, model.sizes, save_seconds).complete(compute)


def _as_direction(result: Any, call: Call, d: int) -> np.ndarray:
    """Normalise a method's result. One that is zero, masked or not finite is NaN: it diverged."""
    vector = np.asarray(result)
    if vector.shape != (d,) or vector.dtype.kind not in "fiu":
        raise MethodError(
            f"{call.function or call.method} must return real numbers of shape ({d},), "
            f"not {vector.dtype} of shape {vector.shape}"
        )
    if np.ma.is_masked(result):
        return np.full(d, np.nan)
    with np.errstate(all="ignore"):
        vector = near_one(vector.astype(np.promote_types(vector.dtype, float))).astype(float)
        return vector / np.linalg.norm(vector)
