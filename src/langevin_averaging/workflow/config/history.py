"""Whether a user's estimator reads a run's earlier checkpoints, which a ladder does not keep.

Its code cannot tell us, so it is tried on a run of a few steps, whole and cut to its end.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...dynamics.langevin import langevin
from ...dynamics.run import Run, at_checkpoints
from ...models.tensor_pca import tensor_pca

Estimator = Callable[[Run], Any]


def reads_history(estimator: Estimator, keys: Mapping[str, Any], rank: int) -> bool:
    """`keys` are those of its method, which it may look up among the run's parameters."""
    whole = _tiny_run(d=rank + 3)
    whole = replace(whole, parameters={**keys, **whole.parameters})
    first, again = _result(estimator, whole), _result(estimator, whole)
    if first is None or not np.array_equal(first, again):
        return False  # it needs a real run, or is random, so the trial shows nothing
    return not np.array_equal(first, _result(estimator, at_checkpoints(whole, slice(-1, None))))


def _tiny_run(d: int) -> Run:
    return langevin(tensor_pca(d, 1, 1)[0], eps=0.1, T=0.5, chains=8, compiled=False)


def _result(estimator: Estimator, run: Run) -> Any:
    """Return None if it fails. Where that is its own fault, its job will say so."""
    try:
        with np.errstate(all="ignore"):
            return estimator(run)
    except Exception:
        return None
