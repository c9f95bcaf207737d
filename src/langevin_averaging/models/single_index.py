"""The single-index model: y = σ(θ*·x) + noise, with Gaussian x."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from .. import checks, links, sphere
from ..streams import stream
from ..threads import one_thread


class SingleIndex:
    """Inputs X (n, d), labels y (n,) and a link, with loss 1 − mean(y σ(θ·x)).

    `k` is the link's information exponent. The arrays are not copied: do not change them.
    """

    def __init__(self, X: Any, y: Any, link: links.Link | str | Callable[..., Any]) -> None:
        self.X = checks.real_array("X", X)
        self.y = checks.real_array("y", y)
        if self.X.ndim != 2 or len(self.X) < 1 or self.X.shape[1] < 2:
            raise ValueError(f"X must have shape (n, d) with n ≥ 1 and d ≥ 2, not {self.X.shape}")
        self.n: int = self.X.shape[0]
        self.d: int = self.X.shape[1]
        if self.y.shape != (self.n,):
            raise ValueError(f"y must have shape ({self.n},) to match X, not {self.y.shape}")
        self.link = links.get(link)
        self.k = self.link.information_exponent

    @one_thread()
    def loss(self, theta: Any) -> Any:
        """Return the loss at theta (d,) or (chains, d), as a number or (chains,)."""
        theta = checks.points("theta", theta, self.d)
        blocks = checks.row_blocks(self.X, theta.size // self.d)
        return 1 - sum(self.link(theta @ self.X[rows].T) @ self.y[rows] for rows in blocks) / self.n

    @one_thread()
    def drift(self, theta: Any) -> np.ndarray:
        """Return minus the loss's gradient on the sphere, in the shape of theta."""
        theta = checks.points("theta", theta, self.d)
        total = np.zeros_like(theta)
        for rows in checks.row_blocks(self.X, theta.size // self.d):
            total += (self.link.derivative(theta @ self.X[rows].T) * self.y[rows]) @ self.X[rows]
        return sphere.project(theta, total / self.n)

    @cached_property
    def radii(self) -> np.ndarray:
        """The inputs' lengths (n,)."""
        return np.sqrt(np.einsum("ij,ij->i", self.X, self.X), dtype=np.float64)

    @one_thread()
    def weighted_moment(self, weights: np.ndarray, order: int) -> np.ndarray:
        """Return mean(w x) (d,) for order 1, or mean(w xxᵀ) (d, d) for order 2."""
        total = np.zeros((self.d,) * order)
        for rows in checks.row_blocks(self.X):
            block = self.X[rows].astype(np.float64)
            total += weights[rows] @ block if order == 1 else (block.T * weights[rows]) @ block
        return total / self.n

    def __repr__(self) -> str:
        return f"SingleIndex(d={self.d}, n={self.n}, link={self.link.name})"


def single_index(
    d: int, n: int, link: links.Link | str | Callable[..., Any], seed: int = 0, noise: float = 1.0
) -> tuple[SingleIndex, np.ndarray]:
    """Draw a problem and its θ* (d,). With one seed, a smaller n is a prefix of a larger.

    `noise` is the label noise's standard deviation. The data are float32.
    """
    d, n = checks.whole("d", d, least=2), checks.whole("n", n)
    noise, link = checks.non_negative("noise", noise), links.get(link)
    theta_star = sphere.hidden_direction(d, seed)
    X, y = draw(theta_star, n, link, noise, stream(seed, "inputs", d), stream(seed, "noise", d))
    return SingleIndex(X, y, link), theta_star


def draw(
    theta_star: np.ndarray,
    n: int,
    link: links.Link,
    noise: float,
    input_rng: np.random.Generator,
    noise_rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return X (n, d) and y (n,)."""
    X = np.empty((n, len(theta_star)), dtype=np.float32)
    y = np.empty(n, dtype=np.float32)
    for rows in checks.row_blocks(X):
        block = input_rng.standard_normal(dtype=np.float32, out=X[rows])
        # Unlike BLAS, einsum rounds a row the same way whatever block it falls in.
        index = np.einsum("ij,j->i", block, theta_star.astype(np.float32))
        y[rows] = link(index) + noise * noise_rng.standard_normal(len(block))
    return X, y
