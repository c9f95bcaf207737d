"""The table of methods. A new one needs a file in `baselines/` and a row here."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from . import options

SINGLE_INDEX, TENSOR_PCA = "single_index", "tensor_pca"
MODELS = (SINGLE_INDEX, TENSOR_PCA)


@dataclass(frozen=True)
class Method:
    """What the config needs to know about a method.

    Attributes:
        exponent: of d in the samples that theory says it needs, from k. For `label_transform`
            it is given the generative exponent.
        shares_job: whether it is cheap enough to run in one job with others on the same data.
    """

    summary: str
    options: type[options.Options]
    exponent: Callable[[int], float]
    models: tuple[str, ...] = MODELS
    shares_job: bool = True


def _traced(k: int) -> float:
    return math.ceil(k / 2)


def _optimal(k: int) -> float:
    return max(1, k / 2)


def _local(k: int) -> float:
    return max(1, k - 1)


METHODS = {
    "langevin": Method("Algorithm 1", options.LangevinOptions, _traced, shares_job=False),
    "sgd": Method(
        "the minibatch SGD of §5.2", options.SgdOptions, _traced, (SINGLE_INDEX,), shares_job=False
    ),
    "limit": Method("the closed form that Algorithm 1 converges to", options.Options, _traced),
    "warm_start": Method("Corollary 1", options.WarmStartOptions, _optimal, shares_job=False),
    "online_sgd": Method("SGD on n fresh samples", options.OnlineOptions, _local),
    "smoothed_sgd": Method(
        "online SGD on a smoothed loss", options.SmoothedOptions, _optimal, (SINGLE_INDEX,)
    ),
    "partial_trace": Method("the traced tensor or Hermite moment", options.Options, _traced),
    "unfolding": Method(
        "the unfolded tensor's top vector", options.Options, _optimal, (TENSOR_PCA,)
    ),
    "power_iteration": Method("from random starts", options.RestartOptions, _local, (TENSOR_PCA,)),
    "amp": Method("approximate message passing", options.IterationOptions, _local, (TENSOR_PCA,)),
    "homotopy": Method(
        "power iteration from the partial trace", options.IterationOptions, _optimal, (TENSOR_PCA,)
    ),
    "averaged_gradient": Method(
        "the drift averaged over replicas", options.ReplicaOptions, _optimal
    ),
    "label_transform": Method(
        "the partial trace on transformed labels", options.Options, _traced, (SINGLE_INDEX,)
    ),
}
OWN_METHOD = Method("your own function", options.OwnOptions, lambda k: math.nan, shares_job=False)


def theory_exponent(method: str, estimator: str, k: int) -> float:
    """Return the exponent that theory gives a curve, or NaN where it gives none."""
    if estimator == "last":
        return _local(k)
    if estimator == ("second_order" if k % 2 else "first_order"):
        return math.nan
    return float(METHODS.get(method, OWN_METHOD).exponent(k))
