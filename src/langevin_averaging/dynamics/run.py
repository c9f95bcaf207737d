"""What a run of any dynamics returns."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

# The fields whose first axis runs over checkpoints.
HISTORY = ("steps", "means", "second_moments", "iterates", "drift_means", "drift_moments")


class StepSizeWarning(UserWarning):
    """The step is too large for the drift, so the averages are biased."""


class BatchSizeWarning(UserWarning):
    """The batch is too small for the sampled drift to stand in for the exact one."""


@dataclass(frozen=True, repr=False)
class Run:
    """Iterates and running averages from time 0 or the end of a burn-in, pooled over chains.

    The first axis of the plural fields runs over checkpoints, spaced evenly in log time. The
    singular properties give their values at the end.

    Attributes:
        parameters: what the run used, with defaults resolved.
        steps: (checkpoints,) steps taken by each chain, with those of a burn-in.
        means: (checkpoints, d) averages of θ.
        second_moments: (checkpoints, d, d) averages of θθᵀ. None on a lazy tensor, and for
            `simulate` with `moments=False`.
        iterates: (checkpoints, chains, d).
        drift_means: (checkpoints, d) averages of b. None for a run without a drift, as SGD's.
        drift_moments: (checkpoints, d, d) averages of θbᵀ + bθᵀ. None in either case.
        diverged: whether the iterate stopped being finite. The averages are then NaN.
        diagnostics: arrays behind `agreement` and the `stuck` status. Internal.
    """

    parameters: dict[str, Any]
    steps: np.ndarray
    means: np.ndarray
    second_moments: np.ndarray | None
    iterates: np.ndarray
    drift_means: np.ndarray | None = None
    drift_moments: np.ndarray | None = None
    diverged: bool = False
    diagnostics: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def mean(self) -> np.ndarray:
        """The time average of θ (d,)."""
        return self.means[-1]

    @property
    def second_moment(self) -> np.ndarray:
        """The time average of θθᵀ (d, d)."""
        if self.second_moments is None:
            raise ValueError(
                "a run on a lazy tensor, or with moments=False, keeps no second moment, which is a "
                "d × d array: take the estimator 'last'"
            )
        return self.second_moments[-1]

    @property
    def last(self) -> np.ndarray:
        """The last iterates (chains, d)."""
        return self.iterates[-1]

    def __repr__(self) -> str:
        settings = ", ".join(f"{key}={value}" for key, value in self.parameters.items())
        return f"Run({settings}{', diverged' if self.diverged else ''})"


def at_checkpoints(run: Run, kept: slice) -> Run:
    """Return the run with some of its checkpoints only."""
    history = {name: getattr(run, name) for name in HISTORY}
    return replace(run, **{name: part[kept] for name, part in history.items() if part is not None})
