"""Time and memory of whole library calls at ten times the usual n, d^k or steps."""

import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

import langevin_averaging as la
from langevin_averaging.models.problem import Problem
from langevin_averaging.sphere import geometric_step

from .. import ours
from ..report import Report, text
from ..sizes import Sizes
from ..timing import Contender, laps_of, race


@dataclass(frozen=True)
class Job:
    """A run of `steps` steps on a problem drawn at one size."""

    size: int  # the n, d^k or steps that grows
    problem: Callable[[], Problem]
    run: Callable[[Problem, int], object]
    steps: int


def measure(sizes: Sizes, report: Report) -> None:
    ours.compile_seconds("sgd")
    ours.compile_seconds("langevin")
    for (work, grown), (usual, larger) in _cases(sizes).items():
        peaks, timers = zip(*map(_prepare, (usual, larger)), strict=True)
        race(timers, min(sizes.repeats, 3), 0.0)
        seconds = [timer.step_seconds for timer in timers]
        factors = [b / a for a, b in ((usual.size, larger.size), seconds, peaks)]
        row = {
            "Work": work,
            "Grown": f"{grown}: {usual.size:,} → {larger.size:,}",
            "Factor": factors[0],
            "Time (s)": " → ".join(map(text, seconds)),
            "Time factor": factors[1],
            "Peak memory (MB)": " → ".join(text(peak / 1e6) for peak in peaks),
            "Memory factor": factors[2],
        }
        report.add("growth", row)


def _prepare(job: Job) -> tuple[int, Contender]:
    """Return the peak of allocated bytes, data included, and a timer that leaves out the draw."""
    tracemalloc.start()  # it sees NumPy's and Numba's arrays, but slows the run it watches
    problem = job.problem()
    job.run(problem, job.steps)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak, Contender("", "", laps_of(lambda: job.run(_uncached(problem), job.steps), 1))


def _uncached(problem: Problem) -> Problem:
    if isinstance(problem, la.TensorPCA):
        return la.TensorPCA(problem.tensor)
    return la.SingleIndex(problem.X, problem.y, problem.link)


def _cases(sizes: Sizes) -> dict[tuple[str, str], list[Job]]:
    d, n, steps, cubic = sizes.d, sizes.n, sizes.growth_steps, la.links.hermite(3)

    def langevin(problem: Problem, steps: int) -> object:
        dt = geometric_step(problem.d)
        return la.langevin(problem, eps=0.02 * problem.d, T=steps * dt, dt=dt, chains=sizes.chains)

    def sgd(problem: Problem, steps: int) -> object:
        return la.sgd(problem, lr=ours.LEARNING_RATE, steps=steps)

    def samples(d: int, n: int, link: la.links.Link | str) -> Callable[[], Problem]:
        return lambda: la.single_index(d, n, link)[0]

    def tensor(d: int, k: int) -> Callable[[], Problem]:
        return lambda: la.tensor_pca(d, k, n=10 * d**2)[0]

    def entries(d: int, k: int) -> list[Job]:
        return [Job(x**k, tensor(x, k), langevin, steps) for x in (d, round(d * 10 ** (1 / k)))]

    half, fourth, sgd_steps = d // 2, sizes.order_four_d, sizes.sgd_steps // 2
    return {
        (f"SGD, h_3, d = {d}", "n"): [
            Job(x, samples(d, x, cubic), sgd, sgd_steps) for x in (n, 10 * n)
        ],
        (f"SGD, h_3, d = {d}", "steps"): [
            Job(x, samples(d, n, cubic), sgd, x) for x in (sgd_steps, 10 * sgd_steps)
        ],
        (f"Algorithm 1, h_3, d = {half}", "n"): [
            Job(x, samples(half, x, cubic), langevin, steps) for x in (10 * half**2, 100 * half**2)
        ],
        (f"Algorithm 1, square_gaussian, d = {d}", "n"): [
            Job(x, samples(d, x, "square_gaussian"), langevin, 1) for x in (n, 10 * n)
        ],
        ("Algorithm 1, tensor k = 3", "d^k"): entries(d, 3),
        ("Algorithm 1, tensor k = 4", "d^k"): entries(fourth, 4),
        (f"Algorithm 1, tensor k = 3, d = {d}", "steps"): [
            Job(x, tensor(d, 3), langevin, x) for x in (steps // 2, 5 * steps)
        ],
    }
