"""The minibatch SGD of the paper's §5.2: θ ← normalise(θ + η · mean(y σ′(θ·x) P x))."""

import math
from collections.abc import Callable

import numpy as np

from .. import checks, sphere
from ..links.table import slope_table
from ..models.problem import require
from ..models.sampler import Sampler
from ..models.single_index import SingleIndex
from ..streams import stream
from ..threads import one_thread
from . import sgd_kernels
from .compiler import as_float32
from .lanes import WIDTH
from .products import aligned_zeros
from .run import Run
from .simulation import Journal, Simulation, State
from .sticking import nearest_samples

# Draws `count` samples as X, y and the rows of them to use, in order.
Source = Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray, np.ndarray]]

_UNTHINNED_STEPS = 10**6


@one_thread()
def sgd(
    problem: SingleIndex | Sampler,
    *,
    lr: float,
    steps: int,
    seed: int = 0,
    batch_size: int = 1,
    thin: int = 32,
    sign_control: bool = False,
    journal: Journal | None = None,
) -> Run:
    """Run SGD from a uniform start, and average its iterates.

    Args:
        problem: a fixed data set, sampled with replacement, or a `Sampler` for fresh data.
        thin: the second moment takes every iterate at first, and every j-th after j million
            steps, up to j = `thin`. The mean takes every iterate.
        sign_control: draw samples in proportion to |y|, and label them sign(y)·mean|y|. The
            mean gradient stays the same, but a step's size no longer depends on y.
        journal: the workflow's hook for progress and resuming.
    """
    require(problem, SingleIndex, Sampler)
    if problem.link is None:
        raise ValueError("problem must be a single-index model: a tensor has no minibatches")
    lr, steps = checks.positive("lr", lr), checks.whole("steps", steps)
    batch_size, thin = checks.whole("batch_size", batch_size), checks.whole("thin", thin)
    if isinstance(problem, Sampler):
        if sign_control:
            raise ValueError("sign_control needs a fixed data set, not a Sampler")
        source, reach = _fresh(problem), 16.0
    else:
        source = _by_label_size(problem) if sign_control else _uniformly(problem)
        reach = problem.radii.max()

    table = slope_table(problem.link, reach)
    process = _Descent(source, table, problem.d, lr, steps, batch_size, thin, seed)
    if journal and (saved := journal.restore()):
        process.resume(saved)
    process.complete(journal)

    diverged = process.should_stop()
    means, second_moments = process.averages("mean"), process.averages("second")
    diagnostics = {
        "chain_means": means[-1:],
        "mean_contrast": process.time_contrast(means),
        "second_contrast": process.time_contrast(second_moments),
    }
    if isinstance(problem, SingleIndex) and not diverged:
        diagnostics["nearest_samples"] = nearest_samples(problem, second_moments[-1], means[-1:])
    return Run(
        parameters={"method": "sgd", "lr": lr, "batch_size": batch_size, "seed": int(seed)},
        steps=process.checkpoints,
        means=means,
        second_moments=second_moments,
        iterates=process.state["history_theta"][:, None].astype(np.float64),
        diverged=diverged,
        diagnostics=diagnostics,
    )


class _Descent(Simulation):
    def __init__(
        self,
        source: Source,
        table: tuple[np.ndarray, float],
        d: int,
        lr: float,
        steps: int,
        batch_size: int,
        thin: int,
        seed: int,
    ) -> None:
        self.source, self.table = source, table
        self.lr, self.batch_size, self.thin = lr, batch_size, thin
        self.kept = np.empty((max(2**18 // d, 64), d), np.float32)
        rng = stream(seed, "method", d)
        theta = as_float32(sphere.uniform(rng, d))
        state = {"theta": theta, "mean": np.zeros(d), "second": np.zeros((d, d))}
        super().__init__(steps, d, rng, state)

    def advance(self, limit: int) -> int:
        stride = min(max(int(self.state["step"]) // _UNTHINNED_STEPS, 1), self.thin)
        steps = min(limit, max(len(self.kept) * min(stride, 32) // self.batch_size, 1))
        kept = self.kept[: math.ceil(steps / stride)]
        samples = self.source(self.rng, steps * self.batch_size)
        arguments = (*samples, *self.table, self.lr, stride)
        scratch = _scratch(kept.shape[1])
        outputs = (self.state["theta"], self.state["mean"], kept, scratch)
        if self.batch_size == 1:
            sgd_kernels.single_samples(*arguments, *outputs)
        else:
            sgd_kernels.batches(*arguments, *outputs, self.batch_size)
        with np.errstate(all="ignore"):  # a diverged run is reported, not warned about
            self.state["second"] += (kept.T @ kept).astype(np.float64) * (steps / len(kept))
        return steps

    def observe(self) -> State:
        return {name: self.state[name] for name in ("theta", "mean", "second")}

    def should_stop(self) -> bool:
        return not abs(np.sum(self.state["theta"] ** 2) - 1) < 0.01


def _scratch(d: int) -> np.ndarray:
    """Return two rows of zeros that start on cache lines: a store across two lines is slow."""
    return aligned_zeros.py_func(2, d // WIDTH + 1).reshape(2, -1)


def _uniformly(problem: SingleIndex) -> Source:
    X, y = as_float32(problem.X), as_float32(problem.y)
    return lambda rng, count: (X, y, rng.integers(problem.n, size=count, dtype=np.uint32))


def _by_label_size(problem: SingleIndex) -> Source:
    edges = np.cumsum(np.abs(problem.y), dtype=np.float64)
    X, y = as_float32(problem.X), as_float32(np.sign(problem.y) * edges[-1] / problem.n)
    return lambda rng, count: (
        X,
        y,
        np.searchsorted(edges, rng.random(count) * edges[-1]).astype(np.uint32),
    )


def _fresh(sampler: Sampler) -> Source:
    def draw(rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        batch = sampler.draw(count, rng)
        assert isinstance(batch, SingleIndex)
        return batch.X, batch.y, np.arange(count, dtype=np.uint32)

    return draw
