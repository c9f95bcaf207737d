"""Langevin dynamics with iterate averaging, for tensor PCA and single-index models.

The names in `__all__` are the public interface. Submodules that it does not list are internal.
"""

from typing import TYPE_CHECKING

from ._lazy import lazy_attributes

if TYPE_CHECKING:
    from . import baselines, links
    from .baselines.limit import stationary_limit
    from .dynamics.langevin import langevin
    from .dynamics.run import Run, StepSizeWarning
    from .dynamics.sgd import sgd
    from .estimators import agreement, estimate
    from .models.sampler import Sampler
    from .models.single_index import SingleIndex, single_index
    from .models.tensor_pca import TensorPCA, tensor_pca

__version__ = "0.1.0"

__all__ = [
    "Run",
    "Sampler",
    "SingleIndex",
    "StepSizeWarning",
    "TensorPCA",
    "agreement",
    "baselines",
    "estimate",
    "langevin",
    "links",
    "sgd",
    "single_index",
    "stationary_limit",
    "tensor_pca",
]

__getattr__ = lazy_attributes(
    __name__,
    {
        "Run": "dynamics.run",
        "Sampler": "models.sampler",
        "SingleIndex": "models.single_index",
        "StepSizeWarning": "dynamics.run",
        "TensorPCA": "models.tensor_pca",
        "agreement": "estimators",
        "baselines": "baselines",
        "estimate": "estimators",
        "langevin": "dynamics.langevin",
        "links": "links",
        "sgd": "dynamics.sgd",
        "single_index": "models.single_index",
        "stationary_limit": "baselines.limit",
        "tensor_pca": "models.tensor_pca",
    },
)


def __dir__() -> list[str]:
    return __all__
