"""Closed-form gradients of −L, written once for NumPy, JAX and torch (the argument `xp`)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import langevin_averaging as la
from langevin_averaging.models.problem import Problem

_BLOCK_ROWS = 1000  # their products with all chains stay in the cache


@dataclass(frozen=True)
class Gradient:
    """The sum of `term(xp, theta, *block)` over the first axis of `arrays`."""

    form: str
    term: Callable[..., Any]
    arrays: tuple[np.ndarray, ...]


def slope(link: la.links.Link) -> tuple[Callable[[Any, Any], Any], float]:
    """Return σ′ as a function of (xp, t), and a constant factor to fold into the labels."""
    if link.name == "h_3":
        return lambda xp, t: t * t - 1, 3 / math.sqrt(6)
    if link.name == "h_4":
        return lambda xp, t: t * (t * t - 3), 4 / math.sqrt(24)
    if link.name == "h_5":
        return lambda xp, t: t * t * (t * t - 6) + 3, 5 / math.sqrt(120)
    if link.name == "square_gaussian":
        return _square_gaussian_slope, 2 / link.scale
    raise ValueError(f"the peers have no closed form for the link {link.name}")


def _square_gaussian_slope(xp: Any, t: Any) -> Any:
    exponent = -t * t
    result = xp.exp(exponent)
    # In place for NumPy and torch; XLA fuses it all anyway.
    exponent += 1
    result *= exponent
    result *= t
    return result


def forms(problem: Problem) -> list[Gradient]:
    """Return the sensible ways to lay out the work. Which is fastest depends on the library."""
    if isinstance(problem, la.SingleIndex):
        return [_data_pass(problem, rows) for rows in (math.gcd(_BLOCK_ROWS, problem.n), problem.n)]
    if problem.k == 1:
        vector = problem.tensor.astype(np.float32)
        return [Gradient("constant", lambda xp, theta, mu: mu + 0 * theta, (vector[None],))]
    return [_matrix_product(problem, axes) for axes in range(max(problem.k - 2, 1), problem.k)]


def _data_pass(problem: la.SingleIndex, rows: int) -> Gradient:
    derivative, factor = slope(problem.link)

    def term(xp: Any, theta: Any, X: Any, y: Any) -> Any:
        weights = derivative(xp, theta @ X.T)
        weights *= y
        return weights @ X

    X = problem.X.reshape(-1, rows, problem.d)
    y = (problem.y * np.float32(factor / problem.n)).reshape(-1, rows)
    form = "pass over the data" + (f", {rows:,} rows at a time" if rows < problem.n else "")
    return Gradient(form, term, (X, y))


def _matrix_product(problem: la.TensorPCA, axes: int) -> Gradient:
    """Contract `axes` axes of the symmetrised tensor in one product, and any other after it."""
    d, k = problem.d, problem.k

    def term(xp: Any, theta: Any, matrix: Any) -> Any:
        power = theta
        for _ in range(axes - 1):
            power = (power[:, :, None] * theta[:, None, :]).reshape(len(theta), -1)
        result = power @ matrix
        return result if axes == k - 1 else (theta[:, None, :] @ result.reshape(-1, d, d))[:, 0]

    matrix = (k * problem.symmetric).astype(np.float32).reshape(d**axes, -1)
    return Gradient(f"tensor as a {len(matrix)} × {matrix.shape[1]} matrix", term, (matrix[None],))
