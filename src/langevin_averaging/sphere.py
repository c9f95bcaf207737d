"""Geometry of the unit sphere. Points lie along the last axis."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .helpers.checks import fits, near_one, whole
from .helpers.errors import NoDirectionError
from .helpers.streams import stream


def normalise(vectors: np.ndarray) -> np.ndarray:
    """Scale (..., d) to unit length."""
    with np.errstate(over="ignore", under="ignore"):
        lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    if not np.all((lengths > 1e-10) & (lengths < 1e10)):  # the squares may have left their range
        vectors = near_one(vectors)
        lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / lengths


def orthonormal(rows: np.ndarray) -> np.ndarray:
    """Return orthonormal rows (r, d) with the same span and signs, or NaN if there are none."""
    with np.errstate(all="ignore"):
        rows = near_one(rows)
        if len(rows) == 1:
            return rows / np.linalg.norm(rows[0])
    if np.isfinite(rows).all() and np.linalg.matrix_rank(rows) == len(rows):
        basis, triangle = np.linalg.qr(rows.T)
        return (basis * np.sign(np.diag(triangle))).T
    return np.full(rows.shape, np.nan)


def project(theta: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Project `vectors` (..., d) on the tangent space at `theta` (..., d)."""
    return vectors - np.sum(theta * vectors, axis=-1, keepdims=True) * theta


def move(theta: np.ndarray, tangent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return normalise(theta + tangent), and `tangent` turned with the point."""
    square = np.sum(tangent**2, axis=-1, keepdims=True)
    length = np.sqrt(1 + square)
    return (theta + tangent) / length, (tangent - square * theta) / length


def geometric_step(d: int) -> float:
    """Return Algorithm 1's step for a weak drift: a quarter of a Brownian relaxation time."""
    return min(0.5 / (d - 1), 0.03)


def is_too_coarse(dt: float, d: int) -> bool:
    return dt > 4 * geometric_step(d)


def uniform(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Draw uniform points; the last entry of `shape` is d."""
    return normalise(rng.standard_normal(shape))


def hidden_direction(d: int, seed: int) -> np.ndarray:
    """Return θ* (d,) of the generated problems with this seed."""
    fits(f"d = {d}", 16 * d)
    return uniform(stream(seed, "direction", d), d)


def leading_direction(moment: np.ndarray) -> np.ndarray:
    """Return the unit vector along a vector (d,), or a symmetric matrix's top eigenvector."""
    if not moment.any():
        raise NoDirectionError("the data give no direction: the statistic is exactly zero")
    if moment.ndim == 1:
        return normalise(moment)
    return leading_subspace(moment, 1)[0]


def leading_subspace(matrix: np.ndarray, rank: int) -> np.ndarray:
    """Return a symmetric matrix's top eigenvectors (rank, d), from the largest eigenvalue down."""
    return _spectrum(matrix, rank)[1][: int(rank)]


def outlying_subspace(matrix: np.ndarray, rank: int) -> np.ndarray:
    """Return the eigenvectors (rank, d) whose eigenvalues lie farthest from the bulk.

    A hidden direction can push its eigenvalue to either side. The bulk is the d − rank
    neighbouring eigenvalues that lie closest together. The rows go from the largest down.
    """
    values, rows = _spectrum(matrix, rank)
    size = len(values) - int(rank)
    if size < 2:  # one eigenvalue is no bulk
        return rows[: int(rank)]
    start = np.argmin(sliding_window_view(values, size).var(axis=1))
    return np.delete(rows, slice(start, start + size), axis=0)


def _spectrum(matrix: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the eigenvalues from the largest down, and their eigenvectors as rows."""
    if whole("rank", rank) > len(matrix):
        raise ValueError(f"rank must be at most d = {len(matrix)}, not {rank}")
    if not matrix.any():
        raise NoDirectionError("the data give no subspace: the order-2 statistic is exactly zero")
    values, columns = np.linalg.eigh(matrix)
    rows = columns.T[::-1]
    # LAPACK's sign is arbitrary; fixing it keeps results equal across builds.
    largest = rows[np.arange(len(rows)), np.argmax(np.abs(rows), axis=1)]
    return values[::-1], rows * np.sign(largest)[:, None]


def subspace_overlap(a: np.ndarray, b: np.ndarray) -> float:
    """Return the rms cosine of the principal angles between orthonormal rows (r, d) and (s, d).

    It is 1 where one span holds the other. A vector (d,) counts as one row.
    """
    cosines = np.atleast_2d(a) @ np.atleast_2d(b).T  # its singular values are the cosines
    return min(float(np.sqrt(np.sum(cosines**2) / min(cosines.shape))), 1.0)


def traceless(matrix: np.ndarray) -> np.ndarray:
    return matrix - np.trace(matrix) / len(matrix) * np.eye(len(matrix))


def coordinate_quadrature(d: int, nodes: int = 64) -> tuple[np.ndarray, np.ndarray]:
    """Return nodes and weights for the law of one coordinate of a uniform point.

    The rule is Gauss–Legendre in the angle on each side of 0, where links have their kinks.
    """
    roots, weights = np.polynomial.legendre.leggauss(nodes)
    angles = (roots + 1) / 2 * min(np.pi / 2, 12 / np.sqrt(d))
    weights = weights * np.cos(angles) ** (d - 2)
    u = np.sin(angles)
    return np.concatenate([-u, u]), np.tile(weights, 2) / (2 * weights.sum())
