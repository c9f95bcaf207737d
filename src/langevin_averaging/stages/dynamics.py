"""Run one dynamics on one data set, at each n.

--method takes its name and then any of its keys, as numbers: langevin eps=0.5 T=20 chains=8
"""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..dynamics.run import Run
from ..errors import NoDirectionError
from ..method import METHODS, Supply
from ..store.cells import Call, Cell
from ..store.run_files import to_arrays
from .data import open_data
from .origin import Origin
from .progress import SAVE_SECONDS, Arrays, Progress, logged_warnings


def main(
    origin: Origin, data: Path, method: list[str], output: str, save_seconds: float = SAVE_SECONDS
) -> None:
    name, *words = re.split(r"/(?=\w+=)", "/".join(method))
    call, (model, seed, problems) = Call.from_words(name, words), open_data(data)
    writer = replace(origin, stage=name).writer(cell=Cell(model, (call,), (seed,)).to_record())
    writer.about["draws"] = model.checksum(seed)
    progress = Progress(writer, output, model.sizes, save_seconds)

    def compute(n: int) -> Arrays:
        simulate = METHODS[name].bind(Supply(model, problems, n, seed, progress), call.arguments)
        progress.start_clock()
        with logged_warnings(f"n = {n} of {output}"):
            try:
                run = simulate()
            except NoDirectionError:
                run = _never_started(call, model.d, seed)
        return to_arrays(run, progress.seconds(), end_only=model.is_ladder)

    progress.complete(compute)


def _never_started(call: Call, d: int, seed: int) -> Run:
    """Return a diverged run of no steps, whose arrays stack with those of the other rungs."""
    chains = call.arguments.get("chains", 1)
    vector, matrix = np.full((1, d), np.nan), np.full((1, d, d), np.nan)
    iterates = np.full((1, chains, d), np.nan)
    drift = (vector, matrix) if getattr(METHODS[call.method], "has_drift", False) else (None, None)
    given = {name: value for name, value in call.arguments.items() if value is not None}
    parameters = given | {"method": call.method, "seed": seed}
    notes = {"chain_means": iterates[0], "mean_contrast": vector[0], "second_contrast": matrix[0]}
    steps = np.zeros(1, np.int64)
    return Run(parameters, steps, vector, matrix, iterates, drift[0], drift[1], True, notes)
