"""Run minibatch SGD on one data set, at each n."""

from typing import Any

from ..dynamics.sgd import sgd
from ..pipeline.cells import Cell
from .data import open_problems, sampler
from .progress import Progress
from .run_files import to_arrays


def main(spec: dict[str, Any], output: str) -> None:
    cell = Cell.from_json(spec["cell"])
    problems, progress = open_problems(cell), Progress(spec, output, cell.data.sizes)
    arguments, (seed,) = cell.calls[0].arguments, cell.seeds
    sampling = arguments.pop("sampling")

    def compute(n: int) -> dict[str, Any]:
        source: Any = sampler(cell.data, seed) if sampling == "fresh" else problems(n)
        progress.start_clock()
        control = sampling == "sign_control"
        run = sgd(source, **arguments, sign_control=control, seed=seed, journal=progress)
        return to_arrays(run, progress.seconds(), end_only=cell.data.is_ladder)

    progress.complete(compute)
