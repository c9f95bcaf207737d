"""Estimates of a job's time, memory and disk, from what its model and its methods say."""

import math

from ...claims import LONG_STUDIES
from ...dynamics.defaults import CHAINS
from ...dynamics.driver import checkpoint_count
from ...helpers.cost import MB, NORMAL, Cost
from ...models.model import Model
from ..store.cells import Call, Cell

MEMORY_MARGIN = 1.1
# What a job costs to start, by what it imports. A first Numba job also compiles.
_NUMPY, _TABLES, _NUMBA = Cost(0.3, 150 * MB), Cost(1.0, 400 * MB), Cost(1.0, 550 * MB)
LEAST_RUN_BYTES = 1.5 * _NUMBA.memory  # what to leave a run beside its method's own needs
_SEARCHED_RUNGS = 5  # a factor of 2 apart
_WRITE, _READ = 3e-9, 1e-9  # seconds for a byte of an NPZ file, with its checksum


def declared_mb(cost: Cost) -> int:
    return math.ceil(MEMORY_MARGIN * cost.memory / MB)


def declared_minutes(cost: Cost) -> int:
    """Return four times the estimate, for a slower machine, and time to start and compile."""
    return math.ceil(2 + 4 * cost.seconds / 60)


def truth_job(d: int, seeds: int) -> Cost:
    size = 8 * d * seeds
    return Cost(_NUMPY.seconds, _NUMPY.memory + 3 * size, 4096 + size)


def data_job(model: Model, stored: bool) -> Cost:
    size = model.stored_bytes() if stored else 0
    parsed = 4 / 3 * model.entries(model.high)  # a file's entries, with those that are held out
    reading = Cost(1 + 5e-7 * parsed, 4e8 + 50 * parsed) if model.is_file else Cost(0)
    drawing = model.working_bytes() if stored or not model.planted else 0
    drawing += 0 if model.planted else _TABLES.memory
    seconds = _NUMPY.seconds + reading.seconds + size * (NORMAL / 4 + _WRITE)
    copies = 0 if model.views_arrays else 3 * size
    return Cost(seconds, _NUMPY.memory + max(reading.memory, drawing) + copies, size + 4096)


def own_truth_job(model: Model, seeds: int) -> Cost:
    once, kept = data_job(model, stored=False), _held_out_bytes(model, seeds)
    return Cost(once.seconds * (1 + seeds / 4), once.memory + 3 * kept, 4096 + kept)


def _held_out_bytes(model: Model, seeds: int) -> float:
    return seeds * model.stored_bytes() if model.is_file else 0


def _sizes(model: Model) -> list[int]:
    """Return its rungs. Those of a search are unknown, so it is priced at its dearest ladder."""
    if not model.is_searched:
        return model.sizes
    return [model.high // 2**step for step in range(_SEARCHED_RUNGS)]


def _start(cell: Cell) -> Cost:
    compiled = any(call.described.compiled for call in cell.calls)
    return _NUMBA if compiled or cell.functions or not cell.model.planted else _NUMPY


def _matrix_entries(model: Model) -> int:
    """On lazy data, a method that forms a matrix has it in its own cost."""
    return model.d**2 if model.abilities.holds_data else 0


def _call_cost(call: Call, model: Model, n: int) -> Cost:
    method, options = call.described, call.arguments_at(n)
    if not model.abilities.many_queries and (queries := method.queries(model, options)):
        return model.drift_cost(n, queries)
    return method.cost(model, n, options)


def run_job(cell: Cell, stored: bool) -> Cost:
    model, d = cell.model, cell.model.d
    calls = [(call.described, call.arguments) for call in cell.calls]
    start = _start(cell)
    seconds, memory = start.seconds, start.memory
    if any(method.needs_data(options) for method, options in calls):
        seconds += model.stored_bytes() * _READ if stored else model.entries(model.high) * NORMAL
        copy = model.stored_bytes() if stored and not model.views_arrays else 0
        memory += model.working_bytes() + copy
    work = [_call_cost(call, model, n) for call in cell.calls for n in _sizes(model)]
    seconds += sum(cost.seconds for cost in work)
    memory += max(cost.memory for cost in work) + 80 * _matrix_entries(model)
    disk = 4096 + 8 * d * len(work)
    if cell.may_be_runs:
        chains = cell.calls[0].arguments.get("chains", 1) if cell.dynamics else CHAINS
        matrices = 1 if cell.dynamics and not cell.dynamics.has_drift else 2
        checkpoint = 8 * matrices * (_matrix_entries(model) + d) + 4 * chains * d
        history = checkpoint_count(d) * checkpoint
        disk += 3 * checkpoint * len(_sizes(model)) + (0 if model.is_ladder else history)
        memory += 4 * history + 3 * disk
    return Cost(seconds, memory, disk)


def estimate_job(cell: Cell, run: Cost) -> Cost:
    model, seeds = cell.model, len(cell.seeds)
    held_out = model.entries(model.held_out_size(model.high)) if cell.may_be_runs else 0
    has_history = cell.may_be_runs and model.abilities.many_queries
    directions = 300 if has_history else run.disk / (8 * model.d)
    seconds = seeds * (run.disk * 3e-8 + held_out * len(_sizes(model)) * 8 * NORMAL)
    size = 8 * model.d * directions * seeds
    memory = _NUMPY.memory + 4 * (run.disk + size) + 30 * held_out
    return Cost(_NUMPY.seconds + seconds, memory, size + 4096)


def metrics_job(cell: Cell, run: Cost) -> Cost:
    history = cell.may_be_runs and not cell.model.is_ladder
    rows = len(cell.seeds) * (300 if history else 6 * len(_sizes(cell.model)) * len(cell.calls))
    held_out = _held_out_bytes(cell.model, len(cell.seeds))
    memory = _TABLES.memory + 3 * (run.disk + held_out) + 3000 * rows
    return Cost(0.7 + 4e-5 * rows, memory, 8192 + 30 * rows)


def block_job(cell: Cell, run: Cost) -> Cost:
    """Return the cost of a block, or of a pilot, which runs about one ladder for each seed."""
    start, seeds = _start(cell), len(cell.seeds)
    estimate, metrics = estimate_job(cell, run), metrics_job(cell, run)
    seconds = start.seconds + metrics.seconds + seeds * (run.seconds - start.seconds + 0.05)
    return Cost(seconds, max(run.memory, estimate.memory) + metrics.memory, seeds * run.disk)


def table_job(disk: float) -> Cost:
    """Return the cost of a job that reads or draws tables of this size on disk."""
    return Cost(2 + disk * 1e-6, 1.5 * _TABLES.memory + 100 * disk, disk)


def study_job(study: str, effort: float) -> Cost:
    seconds, megabytes = LONG_STUDIES.get(study, (18, 700))
    return Cost(2 + seconds * effort, megabytes * MB, 5e4)
