"""Expectations under the standard normal law."""

from functools import cache

import numpy as np


@cache
def quadrature() -> tuple[np.ndarray, np.ndarray]:
    """Return nodes and weights for E f(t), t ~ N(0, 1).

    Gauss–Hermite converges slowly on a kink. Short Gauss–Legendre panels, with an edge at 0,
    are exact for a kink there and accurate to about 1e-7 for one elsewhere.
    """
    tail = np.arange(6, 24, 1 / 8) + 1 / 8
    edges = np.concatenate([-tail[::-1], np.linspace(-6, 6, 12 * 128 + 1), tail])[:, None]
    width = np.diff(edges, axis=0)
    roots, weights = np.polynomial.legendre.leggauss(6)
    nodes = edges[:-1] + width * (roots + 1) / 2
    density = np.exp(-(nodes**2) / 2) / np.sqrt(2 * np.pi)
    return nodes.ravel(), (density * weights * width / 2).ravel()


def hermite_basis(t: np.ndarray, degree: int) -> np.ndarray:
    """Return h_0(t), …, h_degree(t), where h_k = He_k / √k!, with shape (degree + 1, *t.shape)."""
    basis = [np.ones_like(t), t]
    for k in range(1, degree):
        basis.append((t * basis[k] - np.sqrt(k) * basis[k - 1]) / np.sqrt(k + 1))
    return np.stack(basis[: degree + 1])
