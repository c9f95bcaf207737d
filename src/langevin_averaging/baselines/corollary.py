"""The paper's Corollary 1: Algorithm 1 as a warm start for online SGD."""

import numpy as np

from .. import checks
from ..dynamics.langevin import langevin
from ..estimators import estimate
from ..models.problem import Problem, require
from ..models.sampler import Sampler
from ..models.tensor_pca import TensorPCA
from ..threads import one_thread
from .online import finishing_rate, online_sgd


@one_thread()
def warm_start(
    problem: Problem,
    sampler: Sampler,
    *,
    fresh: int,
    lr: float | None = None,
    tolerance: float = 0.2,
    seed: int = 0,
) -> np.ndarray:
    """Run Algorithm 1 on `problem`, then online SGD from its estimate on `fresh` new samples.

    The method uses the samples of `problem` and `fresh` more.

    Args:
        lr: by default 0.1·d^(-(k+2)/4), which suits a start at overlap d^(-1/4), and 0.1/d for
            k = 1.
        tolerance: as for `langevin`. A warm start need not be precise.
    """
    require(problem)
    require(sampler, Sampler, name="sampler")
    d, k, fresh = problem.d, problem.k, checks.whole("fresh", fresh)
    if (sampler.d, sampler.k) != (d, k):
        raise ValueError(f"sampler must have the problem's d = {d} and k = {k}")
    if (sampler.link is None) != isinstance(problem, TensorPCA):
        raise ValueError("sampler must be of the same model as the problem")
    lr = finishing_rate(d, k) if lr is None else checks.positive("lr", lr)
    start = estimate(langevin(problem, tolerance=tolerance, seed=seed), k=k)
    return online_sgd(sampler, n=fresh, lr=lr, start=start, seed=seed)
