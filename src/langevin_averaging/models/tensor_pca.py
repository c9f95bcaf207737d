"""Tensor PCA: T = θ*^⊗k + Z/√n, with Z standard normal and not symmetric."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from .. import checks, sphere
from ..streams import stream
from ..threads import one_thread


class TensorPCA:
    """A tensor (d, …, d) of order k ≥ 1, symmetric or not, with loss −⟨T, θ^⊗k⟩.

    The array is not copied: do not change it.
    """

    def __init__(self, tensor: Any) -> None:
        self.tensor = checks.real_array("tensor", tensor)
        shape = self.tensor.shape
        if len(set(shape)) != 1 or shape[0] < 2:
            raise ValueError(f"tensor must have shape (d, …, d) with d ≥ 2, not {shape}")
        self.d: int = shape[0]
        self.k: int = len(shape)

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
        """Return S(θ, …, θ, ·) for theta (d,) or (chains, d), in the shape of theta."""
        if self.k == 1:
            return np.broadcast_to(self.tensor, theta.shape).astype(np.float64)
        points = np.atleast_2d(theta)
        result = np.empty(points.shape)
        matrix = self.symmetric.reshape(self.d, -1)
        for rows in checks.row_blocks(points, matrix.shape[1] // 16):
            block = points[rows].astype(matrix.dtype)
            partial = block @ matrix
            for _ in range(self.k - 2):
                partial = (block[:, None] @ partial.reshape(len(block), self.d, -1))[:, 0]
            result[rows] = partial
        return result.reshape(theta.shape)

    @one_thread()
    def loss(self, theta: Any) -> Any:
        """Return the loss at theta (d,) or (chains, d), as a number or (chains,)."""
        theta = checks.points("theta", theta, self.d)
        return -np.sum(theta * self.contract(theta), axis=-1)

    @one_thread()
    def drift(self, theta: Any) -> np.ndarray:
        """Return minus the loss's gradient on the sphere, in the shape of theta."""
        theta = checks.points("theta", theta, self.d)
        return sphere.project(theta, self.k * self.contract(theta))

    def __repr__(self) -> str:
        return f"TensorPCA(d={self.d}, k={self.k})"


def tensor_pca(d: int, k: int, n: float, seed: int = 0) -> tuple[TensorPCA, np.ndarray]:
    """Draw a problem and its θ* (d,). With one seed, every n rescales the same float32 Z."""
    d, k, n = checks.whole("d", d, least=2), checks.whole("k", k), checks.positive("n", n)
    theta_star = sphere.hidden_direction(d, seed)
    return plant(theta_star, draw_noise(d, k, stream(seed, "noise", d)), n), theta_star


def draw_noise(d: int, k: int, rng: np.random.Generator) -> np.ndarray:
    return rng.standard_normal((d,) * k, dtype=np.float32)


def plant(theta_star: np.ndarray, noise: np.ndarray, n: float) -> TensorPCA:
    """Return the problem θ*^⊗k + noise/√n."""
    tensor = noise * np.float32(1 / math.sqrt(n))
    face = np.ones((), np.float32)
    for _ in range(noise.ndim - 1):
        face = np.multiply.outer(face, theta_star.astype(np.float32))
    for index, value in enumerate(theta_star.astype(np.float32)):
        tensor[index] += value * face
    return TensorPCA(tensor)
