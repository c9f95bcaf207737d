"""The noise H(x) = ⟨Z, x^⊗k⟩ of a Gaussian tensor, drawn only where it is asked for.

Z's law is the same in every orthonormal basis. So the axes can be laid along the points as they
come, and each new part of Z is drawn given all that earlier answers have shown. Any adaptive
sequence of questions then gets answers of exactly the law that a stored Z gives. Lu's Householder
Dice (arXiv 2101.07464) does this for matrices.

Write c for a point's coordinates on the axes so far, and φ(c) for its monomials of degree k − 1,
each times the root of its multiplicity. The gradient of H has two parts.

- Along the axes it is the gradient of a polynomial in c, all of whose coefficients are drawn.
- Across them it is √k·Gφ(c) for a standard normal matrix G. Of G, only its products with the
  φ so far are drawn.

Monomials are ordered by their highest axis, so a new axis only appends to each list of them.

A new part of a point or of its φ that is too small to tell from rounding draws no noise. It must
then carry no spike either, or the difference of two answers would be the bare spike.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from . import monomials

Linear = Callable[[np.ndarray], np.ndarray]
_NEGLIGIBLE = 1e-13  # of a unit vector, outside a span: safely above the rounding error


class LazyNoise:
    def __init__(self, d: int, k: int, rng: np.random.Generator) -> None:
        self._d, self._k, self._rng = d, k, rng
        self._axes = _Rows(d)
        # Entry j holds the coefficients of the monomials of degree k whose highest axis is j.
        self._coefficients: list[np.ndarray] = []
        # Entry r holds how many entries of a tensor each monomial of degree r < k stands for.
        self._multiplicities = [np.ones(1), *(np.zeros(0) for _ in range(k - 1))]
        self._roots = np.sqrt(self._multiplicities[-1])
        self._seen: list[np.ndarray] = []  # an orthonormal basis of the φ so far
        self._images = _Rows(d)  # G times each vector of that basis

    @property
    def size(self) -> int:
        """The number of different points so far, or d if that is less."""
        return max(len(self._seen), len(self._coefficients))

    def gradient_and_spike(self, x: np.ndarray, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return ∇H and the spike (u·x)^(k−1) u at a unit vector x, with the same parts dropped."""
        c, placed = self._place(x)
        powers = _monomials_of(c, self._k - 1)
        along = self._polynomial_gradient(c, powers)
        axes = self._axes.filled
        if len(axes) == self._d:
            return along @ axes, (x @ u) ** (self._k - 1) * u
        image, dropped = self._image_of(self._roots * powers[-1])
        across = math.sqrt(self._k) * image
        spike = (placed @ u) ** (self._k - 1) * u
        if dropped is not None:
            spike -= self._spike_across(dropped, u)
        return across + (along - axes @ across) @ axes, spike

    def _place(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Add an axis for any part of x that is new. Return c, and the point that c stands for."""
        axes = self._axes.filled
        c, rest, length = _split(x, lambda vector: axes @ vector, lambda weights: weights @ axes)
        if length < _NEGLIGIBLE:
            return c, c @ axes
        self._add_axis(rest / length)
        return np.append(c, length), x

    def _add_axis(self, axis: np.ndarray) -> None:
        earlier = len(self._coefficients)
        for degree in range(1, self._k):
            added = self._with_new_axis(earlier, degree)
            self._multiplicities[degree] = np.concatenate([self._multiplicities[degree], added])
        self._roots = np.sqrt(self._multiplicities[-1])
        sizes = np.sqrt(self._with_new_axis(earlier, self._k))
        self._coefficients.append(sizes * self._new_normals(axis))
        self._axes.append(axis)

    def _new_normals(self, axis: np.ndarray) -> np.ndarray:
        """Draw one for each monomial that holds the new axis, given the earlier answers.

        Those that are linear in it come first. They are the row axisᵀG, which is known already
        along each φ that was seen.
        """
        fresh, known = self._rng.standard_normal(len(self._roots)), self._images.filled @ axis
        return fresh + _combination(known - _products(self._seen, fresh), self._seen, len(fresh))

    def _with_new_axis(self, earlier: int, degree: int) -> np.ndarray:
        """Return the multiplicities of the new axis times each monomial of one degree less."""
        counts = [monomials.count(earlier, degree - power) for power in range(1, degree + 1)]
        powers_of_new_axis = np.repeat(np.arange(1, degree + 1), counts)
        return degree * self._multiplicities[degree - 1] / powers_of_new_axis

    def _polynomial_gradient(self, c: np.ndarray, powers: list[np.ndarray]) -> np.ndarray:
        """Take the chain rule down through the degrees, each of which is c times the one below."""
        gradient, blocks = np.zeros(len(c)), self._coefficients
        for degree in reversed(range(self._k)):
            gradient += _products(blocks, powers[degree])
            if degree:
                lower = _combination(c, blocks, len(powers[degree]))
                blocks = np.split(lower, [monomials.count(j, degree) for j in range(1, len(c))])
        return gradient

    def _image_of(self, phi: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Draw G along any part of φ that is new. Return Gφ, and what was dropped of φ, if any."""
        products = partial(_products, self._seen)
        combination = partial(_combination, vectors=self._seen, length=len(phi))
        weights, rest, length = _split(phi, products, combination)
        if length < _NEGLIGIBLE:
            return weights @ self._images.filled, rest
        self._seen.append(rest / length)
        self._images.append(self._rng.standard_normal(self._d))
        return np.append(weights, length) @ self._images.filled, None

    def _spike_across(self, phi: np.ndarray, u: np.ndarray) -> np.ndarray:
        """Return the spike across the axes. It is linear in φ, as φ(a)·φ(c) = (a·c)^(k−1)."""
        axes = self._axes.filled
        a = axes @ u
        return phi @ (self._roots * _monomials_of(a, self._k - 1)[-1]) * (u - a @ axes)


def needed_bytes(d: int, k: int, points: float) -> float:
    """Return the memory after so many different points."""
    axes = int(min(points, d))
    # The axes and the images each have up to twice the room they need, and a copy as they grow.
    return 8.0 * (2 * monomials.count(axes, k) + 8 * monomials.count(axes, k - 1) + 5 * axes * d)


def needed_seconds(d: int, k: int, points: float) -> float:
    """Return about the time for so many points on one core."""
    axes = int(min(points, d))
    growing = (10 * monomials.count(axes, k + 1) + 4 * axes**2 * d) * 5e-10 + k * axes**2 * 2e-6
    with_all_axes = (3 * monomials.count(axes, k) + 6 * axes * d) * 5e-10 + k * axes * 3e-6
    return growing + (points - axes) * with_all_axes + points * d * 3e-8


def _split(
    unit: np.ndarray, products: Linear, combination: Linear
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return a unit vector's coordinates on an orthonormal basis, the rest, and its length."""
    weights = products(unit)
    rest = unit - combination(weights)
    if np.linalg.norm(rest) < 0.5:  # most of it has cancelled, so the rounding error shows
        error = products(rest)
        weights, rest = weights + error, rest - combination(error)
    return weights, rest, float(np.linalg.norm(rest))


def _monomials_of(c: np.ndarray, most: int) -> list[np.ndarray]:
    """Return them for each degree from 0 to `most`."""
    powers = [np.ones(1)]
    for degree in range(most):
        # Axis j multiplies the monomials that have no higher axis.
        blocks = [c[j] * powers[degree][: monomials.count(j + 1, degree)] for j in range(len(c))]
        powers.append(np.concatenate(blocks))
    return powers


class _Rows:
    """Vectors of one length, in an array that doubles as they are appended."""

    def __init__(self, length: int) -> None:
        self._array = np.empty((0, length))
        self.filled = self._array

    def append(self, row: np.ndarray) -> None:
        count = len(self.filled)
        if count == len(self._array):
            self._array = np.empty((2 * count + 1, len(row)))
            self._array[:count] = self.filled
        self._array[count] = row
        self.filled = self._array[: count + 1]


# The vectors below have any lengths, and each counts as 0 beyond its end. Padded to one matrix,
# they would take k times the memory and the time.


def _products(vectors: Sequence[np.ndarray], other: np.ndarray) -> np.ndarray:
    return np.array([vector @ other[: len(vector)] for vector in vectors])


def _combination(weights: np.ndarray, vectors: Sequence[np.ndarray], length: int) -> np.ndarray:
    total = np.zeros(length)
    for weight, vector in zip(weights, vectors, strict=True):
        total[: len(vector)] += weight * vector
    return total
