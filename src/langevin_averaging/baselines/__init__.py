"""The methods that Algorithm 1 is compared with. Each returns a unit vector (d,)."""

from typing import TYPE_CHECKING

from .._lazy import lazy_attributes

if TYPE_CHECKING:
    from .corollary import warm_start
    from .labels import generative_exponent, label_transform
    from .limit import stationary_limit
    from .matrix import unfolding
    from .message_passing import amp
    from .online import online_sgd
    from .power import homotopy, power_iteration
    from .replicas import averaged_gradient
    from .smoothing import smoothed_sgd
    from .traces import partial_trace

__all__ = [
    "amp",
    "averaged_gradient",
    "generative_exponent",
    "homotopy",
    "label_transform",
    "online_sgd",
    "partial_trace",
    "power_iteration",
    "smoothed_sgd",
    "stationary_limit",
    "unfolding",
    "warm_start",
]

# No file shares a name with a function: importing the file would hide the function.
HOMES = {
    "amp": "message_passing",
    "averaged_gradient": "replicas",
    "generative_exponent": "labels",
    "homotopy": "power",
    "label_transform": "labels",
    "online_sgd": "online",
    "partial_trace": "traces",
    "power_iteration": "power",
    "smoothed_sgd": "smoothing",
    "stationary_limit": "limit",
    "unfolding": "matrix",
    "warm_start": "corollary",
}

__getattr__ = lazy_attributes(__name__, HOMES)


def __dir__() -> list[str]:
    return __all__
