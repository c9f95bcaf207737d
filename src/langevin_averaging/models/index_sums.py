"""What stored and lazy single-index data share: how a sample is drawn, and its weight in a sum."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy

from .. import links, sphere
from ..helpers import checks
from ..helpers.threads import one_thread

Weight = Callable[[np.ndarray], np.ndarray]


class IndexSums(ABC):
    """n samples in d dimensions, with the link that the methods use and its exponent k."""

    d: int
    n: int
    k: int
    link: links.Link

    @one_thread()
    def moment(self, order: int, of_label: Weight, of_radius: Weight = np.ones_like) -> np.ndarray:
        """Return mean(w x) (d,) or mean(w xxᵀ) (d, d), where w = of_label(y)·of_radius(‖x‖).

        `order` is 1 or 2. `of_radius` must be smooth, since lazy data interpolate it.
        """
        return self._moment(checks.count("order", order, most=2), of_label, of_radius)

    @abstractmethod
    def _moment(self, order: int, of_label: Weight, of_radius: Weight) -> np.ndarray: ...

    @abstractmethod
    def loss(self, theta: Any) -> Any:
        """Return 1 − mean(y σ(θ·x)) at theta (d,) or (chains, d)."""

    def traced(self, order: int) -> np.ndarray:
        """Return the partial trace (d,) or (d, d) at the link's k, with θ* as its top direction."""
        sign = np.sign(self.link.hermite_coefficients[self.k])
        return self.traced_hermite(lambda y: sign * y, self.k, order)

    def traced_hermite(self, of_label: Weight, k: int, order: int) -> np.ndarray:
        """Trace mean(of_label(y)·He_k(x)) to `order` axes, up to a factor and a multiple of I."""
        return self.moment(order, of_label, partial(trace_weight, d=self.d, k=k, order=order))

    @one_thread()
    def uniform_average(self, order: int) -> np.ndarray:
        """Return E b(z) (d,) for order 1, or E[zbᵀ + bzᵀ] (d, d) for order 2, with z uniform."""
        if not self.link.hermite_coefficients[order::2].any():  # quadrature would give its error
            return np.zeros((self.d,) * order)
        of_radius = partial(limit_weight, d=self.d, link=self.link, order=order)
        moment = self.moment(order, lambda y: y, of_radius)
        return moment if order == 1 else sphere.traceless(moment)


def limit_weight(radii: np.ndarray, d: int, link: links.Link, order: int) -> np.ndarray:
    """Averaged over the sphere, a sample's drift leaves y x or y xxᵀ times this function of ‖x‖."""
    u, weights = sphere.coordinate_quadrature(d)
    weights = weights * (1 - u**2) * (1 if order == 1 else 2 * u * d / (d - 1))

    def average(radii: np.ndarray) -> np.ndarray:
        return link.derivative(np.multiply.outer(radii, u)) @ weights

    # It is smooth, so a few lengths stand for all.
    domain = [radii.min(), radii.max() + 1e-6]
    values = np.polynomial.Chebyshev.interpolate(average, 48, domain)(radii)
    return values if order == 1 else values / np.where(radii > 0, radii, 1)


def trace_weight(radii: np.ndarray, d: int, k: int, order: int) -> np.ndarray:
    """Tracing He_k(x) j times leaves x or xxᵀ times this Laguerre polynomial in ‖x‖²/2."""
    j = (k - order) // 2
    return (-1) ** j * scipy.special.eval_genlaguerre(j, d / 2 + order - 1, radii**2 / 2)


def draw(
    theta_star: np.ndarray,
    n: int,
    link: links.Link,
    noise: float,
    input_rng: np.random.Generator,
    noise_rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return X (n, d) and y (n,)."""
    checks.fits(f"n = {n} at d = {len(theta_star)}", 4 * n * (len(theta_star) + 1))
    X = np.empty((n, len(theta_star)), dtype=np.float32)
    y = np.empty(n, dtype=np.float32)
    for rows in checks.row_blocks(X):
        block = input_rng.standard_normal(dtype=np.float32, out=X[rows])
        # Unlike BLAS, einsum rounds a row the same way whatever block it falls in.
        index = np.einsum("ij,j->i", block, theta_star.astype(np.float32))
        y[rows] = link(index) + noise * noise_rng.standard_normal(len(block))
    return X, y
