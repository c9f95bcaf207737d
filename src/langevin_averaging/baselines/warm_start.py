"""The paper's Corollary 1: Algorithm 1 as a warm start for online SGD."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..dynamics.langevin import langevin
from ..dynamics.langevin_method import Langevin
from ..estimators import estimate
from ..helpers import checks
from ..helpers.cost import Cost
from ..helpers.keys import POSITIVE, POSITIVE_OR_AUTO, Key, Value, Values
from ..helpers.threads import one_thread
from ..method import JobInputs, Method, Options
from ..models.index_sums import IndexSums
from ..models.model import Model
from ..models.problem import require
from ..models.sampler import Sampler, require_sampler
from ..models.single_index import SingleIndex
from ..models.tensor import Tensor
from ..models.tensor_pca import TensorPCA
from ..theory import bounds
from .limit import Limit, stationary_limit
from .online_sgd import OnlineSgd, finishing_rate, online_sgd

_FIRST = ("langevin", "limit")


@one_thread()
def warm_start(
    problem: Any,
    sampler: Sampler,
    *,
    fresh: int,
    first: str = "langevin",
    lr: float | None = None,
    tolerance: float = 0.2,
    seed: int = 0,
) -> np.ndarray:
    """Run Algorithm 1 on `problem`, then online SGD from its estimate on `fresh` new samples.

    The method uses the samples of `problem` and `fresh` more.

    Args:
        first: 'langevin', or 'limit' for `stationary_limit` in place of a run. That is beyond
            the paper, and is the only first stage that a lazy problem allows.
        lr: by default c·d^(-(k+2)/4), which suits a start at overlap d^(-1/4), and c/d for k = 1.
            c is 0.1 for a link. For a tensor it is 1, and 0.4 below order 3. In a long run the
            default falls as 1/fresh.
        tolerance: as for `langevin`. A warm start need not be precise.
    """
    # Online SGD follows the model's own loss, so Algorithm 1 may not follow an overridden one.
    if checks.one_of("first", first, _FIRST) == "limit":
        require(problem, IndexSums | Tensor, "warm_start")
    else:
        require(problem, SingleIndex | TensorPCA, "warm_start, unless first='limit'")
    require_sampler(sampler)
    d, k, fresh = problem.d, problem.k, checks.count("fresh", fresh)
    if (sampler.d, sampler.k) != (d, k):
        raise ValueError(f"sampler must have the problem's d = {d} and k = {k}")
    if isinstance(problem, Tensor) != issubclass(sampler.kind, Tensor):
        raise ValueError("sampler must be of the same model as the problem")
    lr = finishing_rate(sampler, fresh) if lr is None else checks.positive("lr", lr)
    if first == "limit":
        start = stationary_limit(problem)
    else:
        start = estimate(langevin(problem, tolerance=tolerance, seed=seed), k=k)
    return online_sgd(sampler, n=fresh, lr=lr, start=start, seed=seed)


class WarmStart(Method):
    name = "warm_start"
    function = staticmethod(warm_start)
    summary = "the paper's Corollary 1: Algorithm 1 on half the samples, and then online SGD"
    keys = (
        Key(
            "first",
            Values("word", _FIRST),
            "what gets the first half of n: a run of Algorithm 1, or its closed-form limit",
        ),
        Key("lr", POSITIVE_OR_AUTO, "the rate of the online SGD that gets the second half of n"),
        Key("tolerance", POSITIVE, "as for `langevin`"),
    )
    problem = IndexSums | Tensor
    shares_job = False
    compiled = True
    least_samples = 2

    def settle(self, options: dict[str, Value]) -> dict[str, Value]:
        unused = "tolerance" if options["first"] == "limit" else "first"
        return {name: value for name, value in options.items() if name != unused}

    def queries(self, model: Model, options: Options) -> float | None:
        return 0 if options.get("first") == "limit" else None

    def sum_order(self, model: Model, options: Options) -> int | None:
        return Limit().sum_order(model, {}) if options.get("first") == "limit" else None

    def bind(self, given: JobInputs, options: Options) -> Callable[[], Any]:
        half = given.n // 2
        split = {"problem": given.problems(half), "fresh": given.n - half}
        return super().bind(given, {**options, **split})

    def exponent(self, model: Model) -> float:
        return bounds.optimal_exponent(model.k)

    def cost(self, model: Model, n: int, options: Options) -> Cost:
        stage = Limit() if options.get("first") == "limit" else Langevin()
        first, online = stage.cost(model, n // 2, options), OnlineSgd().cost(model, n // 2, {})
        return Cost(first.seconds + online.seconds, first.memory)
