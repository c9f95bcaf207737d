"""Estimates of a job's time, memory and disk, from its sizes.

The rates are those of one core with AVX2. Jobs declare a multiple of the time, so that a slower
machine still finishes.
"""

import math
from dataclasses import dataclass

from ..dynamics import monomials, work
from .cells import Call, Cell, Data

MB = 1e6
MEMORY_MARGIN = 1.1
_FLOPS = 7e10
_NORMAL = 11e-9  # seconds to draw a number, and use it once
# Start-up seconds and bytes of a job, by what it imports. A first Numba job also compiles.
_NUMPY, _TABLES, _NUMBA = (0.3, 120 * MB), (1.0, 400 * MB), (0.6, 550 * MB)
_COMPILED = ("warm_start", "online_sgd", "smoothed_sgd", "averaged_gradient")


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory: float  # bytes at the peak
    disk: float = 0.0

    @property
    def declared_mb(self) -> int:
        return math.ceil(MEMORY_MARGIN * self.memory / MB)

    @property
    def declared_minutes(self) -> int:
        """Four times the estimate, and time to start and compile."""
        return math.ceil(2 + 4 * self.seconds / 60)


def is_stored(data: Data, limit_mb: float) -> bool:
    return _stored_bytes(data) <= limit_mb * MB


def data_job(data: Data, stored: bool) -> Cost:
    size = _stored_bytes(data) if stored else 0
    return Cost(_NUMPY[0] + size / 4 * _NORMAL, _NUMPY[1] + 3 * size, size + 4096)


def run_job(cell: Cell, stored: bool) -> Cost:
    data, d = cell.data, cell.data.d
    compiled = cell.stage != "direct" or any(call.method in _COMPILED for call in cell.calls)
    seconds, memory = _TABLES if cell.calls[0].function else _NUMBA if compiled else _NUMPY
    if any(map(needs_data, cell.calls)):
        seconds += 0 if stored else data.entries * _NORMAL
        # A tensor comes with its noise, the last rung, and two more while it is symmetrised.
        copies = 5 * data.entries if data.link is None else data.entries + 14 * data.high
        memory += 4 * copies + (_stored_bytes(data) if stored else 0)
    work_of = [_call(data, call, n) for call in cell.calls for n in data.sizes]
    seconds += sum(cost.seconds for cost in work_of)
    memory += max(cost.memory for cost in work_of) + 80 * d**2
    disk = 4096 + 8 * d * len(work_of)
    if cell.stage != "direct":
        chains = int(dict(cell.calls[0].options).get("chains", 1))
        checkpoint = (16 if cell.stage == "langevin" else 8) * d**2 + 4 * chains * d
        history = work.checkpoint_count(d) * checkpoint
        disk += 3 * checkpoint * len(data.sizes) + (0 if data.is_ladder else history)
        memory += 4 * history + 3 * disk
    return Cost(seconds, memory, disk)


def estimate_job(cell: Cell, run: Cost) -> Cost:
    data, seeds = cell.data, len(cell.seeds)
    held_out = data.entries if data.link is None else min(data.high / 4, 5e4) * data.d
    if cell.stage == "direct":
        held_out = 0
    directions = run.disk / (8 * data.d) if cell.stage == "direct" else 300
    seconds = seeds * (run.disk * 3e-8 + held_out * len(data.sizes) * 8 * _NORMAL)
    size = 8 * data.d * directions * seeds
    return Cost(_NUMPY[0] + seconds, _NUMPY[1] + 4 * (run.disk + size) + 30 * held_out, size + 4096)


def metrics_job(cell: Cell, run: Cost) -> Cost:
    history = cell.stage != "direct" and not cell.data.is_ladder
    rows = len(cell.seeds) * (300 if history else 6 * len(cell.data.sizes) * len(cell.calls))
    return Cost(0.7 + 4e-5 * rows, _TABLES[1] + 3 * run.disk + 3000 * rows, 8192 + 30 * rows)


def table_job(disk: float) -> Cost:
    """Return the cost of a job that reads or draws tables of this size on disk."""
    return Cost(2 + disk * 1e-6, 1.5 * _TABLES[1] + 100 * disk, disk)


def study_job(effort: float) -> Cost:
    return Cost(2 + 18 * effort, 700 * MB, 5e4)


def needs_data(call: Call) -> bool:
    fresh = ("sampling", "fresh") in call.options and call.function is None
    return not fresh and call.method not in ("online_sgd", "smoothed_sgd")


def _stored_bytes(data: Data) -> float:
    return 4 * data.entries * (len(data.sizes) if data.link is None else 1)


def _call(data: Data, call: Call, n: int) -> Cost:
    """Return the cost of one method at one rung, beyond that of holding the data."""
    d, k, given = data.d, data.k, call.arguments
    entries = data.entries if data.link is None else n * d
    match call.method:
        case "langevin":
            return _langevin(data, n, **given)
        case "warm_start":
            return _langevin(data, n // 2, tolerance=given["tolerance"])
        case "sgd":
            samples = given["steps"] * given["batch_size"]
            each = (20 + 0.3 * d) * 1e-9 * (2 if entries > 2e7 else 1)
            each += {"fresh": d * _NORMAL, "sign_control": 1.2e-7}.get(given["sampling"], 0)
            kept = min(given["steps"], 4e6 + given["steps"] / given["thin"])
            batch = given["batch_size"] * (d if given["sampling"] == "fresh" else 6)
            return Cost(samples * each + kept * d**2 / _FLOPS, 8 * batch)
        case "online_sgd" | "smoothed_sgd":
            return Cost(n * (7e-8 if call.method == "online_sgd" else 1.2e-7), 0)
        case "averaged_gradient":
            first = given["replicas"] or work.probe_size(d, k)
            cost = _drifts(data, n, first + (given["replicas"] or 256) * given["steps"])
            return Cost(cost.seconds, cost.memory + 48 * first * d)
        case "power_iteration" | "amp" | "homotopy":
            passes = given["iterations"] * (1 + given.get("restarts", 0) / 5)
            return Cost(passes * (4e-5 + entries * 2e-10) + entries * k * 4e-9, 0)
        case "unfolding":
            return Cost(entries * 2e-8, 0)
    return Cost(1e-3 + entries * (1e-9 if data.link is None else 5e-9) + 1e-10 * d**3, 0)


def _langevin(
    data: Data,
    n: int,
    eps: float | None = None,
    T: float | None = None,
    chains: int = 64,
    dt: float | None = None,
    tolerance: float = 0.02,
) -> Cost:
    d, k = data.d, data.k
    step = dt or work.geometric_step(d)
    evaluations = work.evaluations(d, k, T, step, chains, tolerance)
    if T is None and eps:
        evaluations *= max(1, (0.2 * d / eps) ** 2)
    elif T is None and data.link is not None:
        link = data.link_function()
        # The default ε falls where single samples are heavy, and T grows as the signal weakens.
        heavy = 1 + 6 * d ** math.ceil(k / 2) / n if link.polynomial is not None and k > 2 else 1
        depth = 1 - link.hermite_coefficients[0] ** 2
        evaluations *= min(heavy, 3) * max(depth**2 / link.hermite_coefficients[k] ** 4, 1) ** 0.6
    if dt is None and eps:
        evaluations *= max(1, 2 * eps / d)  # the default step shrinks for a strong drift
    cost = _drifts(data, n, evaluations * max(1, 8 / chains))
    return Cost(cost.seconds, cost.memory + 120 * chains * d + 48 * work.probe_size(d, k) * d)


def _drifts(data: Data, n: int, evaluations: float) -> Cost:
    d = data.d
    if data.link is None:
        entries = d * monomials.count(d, data.k - 1)
        flops, set_up = work.packed_flops(d, entries), data.entries * data.k * 4e-9
    elif work.prefers_moments(d, n, data.link_function(), evaluations):
        entries = int(work.packed_entries(d, data.link_function()))
        flops = work.packed_flops(d, entries)
        set_up = n * flops / _FLOPS
    else:
        entries, flops, set_up = 0, work.pass_flops(d, n, data.link_function()), 0
    each = (flops + 6 * d**2) / _FLOPS + d * _NORMAL
    return Cost(set_up + evaluations * each, 20 * entries)
