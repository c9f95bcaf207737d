"""Tensor PCA: T = θ*^⊗k + Z/√n, with Z standard normal and not symmetric."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar

import numpy as np

from .. import sphere
from ..helpers import checks, work
from ..helpers.cost import FLOPS, Cost
from ..helpers.streams import stream
from ..helpers.threads import one_thread
from . import lazy_noise, monomials
from .lazy_tensor import LazyTensor
from .model import LAZY, Model, Problems
from .problem import built_in
from .tensor import Tensor


@built_in
class TensorPCA(Tensor):
    """A tensor (d, …, d) of order k ≥ 1, symmetric or not, with loss −⟨T, θ^⊗k⟩.

    The array is not copied: do not change it.
    """

    def __init__(self, tensor: Any) -> None:
        self.tensor = checks.real_array("tensor", tensor)
        shape = self.tensor.shape
        if len(set(shape)) != 1 or shape[0] < 2:
            raise ValueError(f"tensor must have shape (d, …, d) with d ≥ 2, not {shape}")
        self.d = shape[0]
        self.k = len(shape)

    @cached_property
    def symmetric(self) -> np.ndarray:
        """S, the tensor averaged over all orders of its axes."""
        result = self.tensor
        # Symmetric in the first `axis` axes already, it needs `axis` swaps and not all k!.
        for axis in range(1, self.k):
            total = result.copy()
            for other in range(axis):
                total += result.swapaxes(other, axis)
            total /= axis + 1
            result = total
        return result

    @one_thread()
    def contract(self, theta: np.ndarray) -> np.ndarray:
        checks.unmasked("theta", theta)
        work.spend(theta.size // self.d)
        if self.k == 1:
            return np.broadcast_to(self.tensor, theta.shape).astype(np.float64)
        points = np.atleast_2d(theta)
        result = np.empty(points.shape)
        matrix = self.symmetric.reshape(self.d, -1)
        # Each block reads the whole tensor, so it has at least d/4 points.
        for rows in checks.row_blocks(points, matrix.shape[1] // 16, max(self.d // 4, 1)):
            block = points[rows].astype(matrix.dtype)
            partial = block @ matrix
            for _ in range(self.k - 2):
                partial = (block[:, None] @ partial.reshape(len(block), self.d, -1))[:, 0]
            result[rows] = partial
        return result.reshape(theta.shape)

    def require_room(self, queries: float) -> None:
        """A stored tensor does not grow."""

    def noise_variance(self) -> float:
        # The spike adds 1 to the squared norm, and symmetrised noise 1/n for each distinct entry.
        entries = self.symmetric.ravel()
        square = np.einsum("i,i", entries, entries, dtype=np.float64)
        return max(square - 1, 0) / monomials.count(self.d, self.k)

    def traced(self, order: int) -> np.ndarray:
        """Trace S down to (d,) or (d, d), as `order` says, without forming it."""
        tensor = self.tensor
        while tensor.ndim > order:
            pairs = list(combinations(range(tensor.ndim), 2))
            traces = [np.trace(tensor, axis1=i, axis2=j, dtype=np.float64) for i, j in pairs]
            tensor = np.mean(traces, axis=0)
        return (tensor + tensor.T).astype(np.float64) / 2

    def uniform_average(self, order: int) -> np.ndarray:
        """Return E b(z) (d,) for order 1, or E[zbᵀ + bzᵀ] (d, d) for order 2, with z uniform."""
        d, k = self.d, self.k
        if (k - order) % 2:
            return np.zeros((d,) * order)
        if order == 1:
            return (d - 1) * math.prod(j / (d + j - 1) for j in range(1, k + 1, 2)) * self.traced(1)
        ratio = math.prod(j / (d + j + 1) for j in range(1, k, 2))
        return sphere.traceless(2 * k * ratio * self.traced(2))

    def __repr__(self) -> str:
        return f"TensorPCA(d={self.d}, k={self.k})"


def monomial_weights(problem: TensorPCA) -> tuple[np.ndarray, np.ndarray]:
    """Return the monomials of degree k − 1 and their weights (count, d) in k S(θ, …, θ, ·)."""
    rows = monomials.indices(problem.d, problem.k - 1)
    entries = problem.symmetric[tuple(rows.T)].reshape(len(rows), problem.d)
    return rows, entries * (problem.k * monomials.multiplicities(rows)).astype(np.float32)[:, None]


def tensor_pca(
    d: int, k: int, n: float, seed: int = 0, *, lazy: bool = False
) -> tuple[Any, np.ndarray]:
    """Draw a problem and its θ* (d,). With one seed, every n rescales the same float32 Z.

    A `lazy` tensor is drawn only where a method looks, and so d may be far larger. It has the
    same θ* and the same law, but not the same Z.
    """
    d, k, n = checks.count("d", d, least=2), checks.count("k", k), checks.positive("n", n)
    theta_star = sphere.hidden_direction(d, seed)
    if checks.switch("lazy", lazy):
        return LazyTensor(d, k, n, seed), theta_star
    return plant(theta_star, draw_noise(d, k, stream(seed, "noise", d)), n), theta_star


def draw_noise(d: int, k: int, rng: np.random.Generator) -> np.ndarray:
    checks.fits(f"a tensor with d = {d} and k = {k}", 8 * d ** min(k, 64))  # with its noise
    return rng.standard_normal((d,) * k, dtype=np.float32)


def plant(theta_star: np.ndarray, noise: np.ndarray, n: float) -> TensorPCA:
    """Return the problem θ*^⊗k + noise/√n."""
    if n < checks.MOST_NOISE**-2:
        raise ValueError(f"n must be at least {checks.MOST_NOISE**-2:g}, or the tensor overflows")
    tensor = noise * np.float32(1 / math.sqrt(n))
    face = np.ones((), np.float32)
    for _ in range(noise.ndim - 1):
        face = np.multiply.outer(face, theta_star.astype(np.float32))
    for index, value in enumerate(theta_star.astype(np.float32)):
        tensor[index] += value * face
    return TensorPCA(tensor)


@dataclass(frozen=True, kw_only=True)
class TensorModel(Model):
    """The rungs of a ladder rescale one noise tensor."""

    name = "tensor_pca"
    problem: ClassVar[type] = TensorPCA
    stores_arrays = True
    seconds_per_entry = 1e-9
    keys = (LAZY,)

    lazy: bool | None = None

    @classmethod
    def kind_with(cls, options: Mapping[str, Any]) -> type[Model]:
        return LazyTensorModel if options.get("lazy") else TensorModel

    def draw(self, seed: int) -> Problems:
        noise = draw_noise(self.d, self.k, stream(seed, "noise", self.d))
        return lambda n: plant(sphere.hidden_direction(self.d, seed), noise, n)

    def held_out_size(self, n: int) -> int:
        return math.ceil(n / 4)

    def held_out(self, n: int, seed: int) -> TensorPCA:
        noise = draw_noise(self.d, self.k, stream(seed, "held_out", self.d))
        return plant(sphere.hidden_direction(self.d, seed), noise, self.held_out_size(n))

    def has_law(self) -> bool:
        return True

    def sampler_arguments(self) -> dict[str, Any]:
        return {"k": self.k}

    def to_arrays(self, problems: Any) -> dict[str, Any]:
        return {"tensors": [problems(n).tensor for n in self.sizes]}

    def from_arrays(self, arrays: Mapping[str, np.ndarray], seed: int) -> Problems:
        stored = dict(zip(self.sizes, arrays["tensors"], strict=True))
        # A warm start takes half of a rung, which is not stored.
        return lambda n: TensorPCA(stored[n]) if n in stored else self.draw(seed)(n)

    def entries(self, n: int) -> float:
        return self.d**self.k

    def drift_gradients(self, n: int) -> float:
        return 1

    def stored_bytes(self) -> float:
        return 4 * self.entries(self.high) * self.points

    def working_bytes(self) -> float:
        # A tensor comes with its noise, the last rung, and two more while it is symmetrised.
        return 20 * self.entries(self.high)

    def drift_cost(self, n: int, evaluations: float) -> Cost:
        packed = self.d * monomials.count(self.d, self.k - 1)
        seconds = evaluations * monomials.packed_flops(self.d, packed) / FLOPS
        return Cost(seconds + self.entries(n) * self.k * 4e-9, 20 * packed)

    def break_even(self, n: int, evaluations: float) -> float:
        return monomials.count(self.d, self.k - 1)

    def batch_bytes(self, n: int, batch: float) -> float:
        return 1.5 * self.drift_cost(n, 0).memory

    def term_variance(self, n: int) -> float:
        return self.k * self.d * self.break_even(n, 1) / n


@dataclass(frozen=True, kw_only=True)
class LazyTensorModel(TensorModel):
    """Each problem is a new tensor, so what one run asks has no effect on another."""

    problem = LazyTensor
    stores_arrays = False

    def draw(self, seed: int) -> Problems:
        return lambda n: LazyTensor(self.d, self.k, n, seed)

    def held_out_size(self, n: int) -> int:
        return 0

    def entries(self, n: int) -> float:
        return 16 * self.d  # the few vectors of its limit. Queries are priced by `drift_cost`

    def sum_cost(self, n: int, order: int) -> Cost:
        return Cost(1e-3 + 1e-6 * self.d)

    def drift_cost(self, n: int, evaluations: float) -> Cost:
        sizes = self.d, self.k, evaluations
        return Cost(lazy_noise.needed_seconds(*sizes), lazy_noise.needed_bytes(*sizes))

    def break_even(self, n: int, evaluations: float) -> float:
        return 0
