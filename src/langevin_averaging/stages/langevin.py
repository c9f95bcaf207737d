"""Run Algorithm 1 on one data set, at each n."""

import logging
import warnings
from typing import Any

from ..dynamics.langevin import langevin
from ..dynamics.run import StepSizeWarning
from ..pipeline.cells import Cell
from .data import open_problems
from .progress import Progress
from .run_files import to_arrays

logger = logging.getLogger(__name__)


def main(spec: dict[str, Any], output: str) -> None:
    cell = Cell.from_json(spec["cell"])
    problems, progress = open_problems(cell), Progress(spec, output, cell.data.sizes)

    def compute(n: int) -> dict[str, Any]:
        problem = problems(n)
        progress.start_clock()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", StepSizeWarning)
            run = langevin(problem, **cell.calls[0].arguments, seed=cell.seeds[0], journal=progress)
        for warning in caught:
            logger.warning(f"Warning: {warning.message} (n = {n} of {output})")
        return to_arrays(run, progress.seconds(), end_only=cell.data.is_ladder)

    progress.complete(compute)
