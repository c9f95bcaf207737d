"""What a model's data cost, for the preview, the limits and a cluster's requests."""

from typing import ClassVar

from ..helpers.cost import FLOPS, Cost
from .sizes import Sizes


class Priced(Sizes):
    """The costs of n rows of d + 1 numbers. A model overrides those that differ for it."""

    seconds_per_entry: ClassVar[float] = 5e-9  # of one pass over the data in NumPy

    def entries(self, n: int) -> float:
        """Return how many numbers the problem with n samples holds."""
        return n * (self.d + 1)

    @property
    def seconds_per_row_step(self) -> float:
        """What a step of SGD takes beyond a kernel's time."""
        return 0

    def drift_gradients(self, n: int) -> float:
        """Return what one evaluation of the drift takes of a budget."""
        return n

    def stored_bytes(self) -> float:
        return 4 * self.entries(self.high)

    def working_bytes(self) -> float:
        """Return the memory that a job needs to hold the data set and pass over it."""
        return 16 * self.entries(self.high)

    def sum_cost(self, n: int, order: int) -> Cost:
        """Return the cost of one pass that sums the data into a vector (1) or a matrix (2)."""
        return Cost(1e-3 + self.entries(n) * self.seconds_per_entry + 1e-10 * self.d**3)

    def drift_cost(self, n: int, evaluations: float) -> Cost:
        """Return the cost of so many evaluations of the drift, with their set-up."""
        return Cost(evaluations * 40 * self.entries(n) / FLOPS)

    def break_even(self, n: int, evaluations: float) -> float:
        """Return the batch that costs as much as the exact drift, or 0 if it cannot be sampled."""
        return n

    def batch_bytes(self, n: int, batch: float) -> float:
        """Return the memory that a sampled drift needs, beside the data."""
        return 32 * n + 12 * batch * self.d

    def term_variance(self, n: int) -> float:
        """Return a typical E‖b̂ − b‖² for a batch of one."""
        return 1.3 * self.k * self.d

    def slowdown(self, n: int) -> float:
        """Return how much longer than on a tensor Algorithm 1's default run is."""
        return 1.0
