"""The single-index model at any n, on a data set that is never stored. Beyond the paper.

It gives only sums Σ w x and Σ w xxᵀ, whose weight w depends on a sample's label and length.

- A matrix is summed over blocks of the stored model's own rows, and so takes n·d² operations.
- A vector has an exact law in O(n). Its part along θ* is Σ w t, where t = θ*·x. Across θ*, each x
  has a uniform direction, so only the length of the sum so far matters. A sample has a Gaussian
  part along that sum and a χ² square beside it, which give its weight and the new length.
"""

import math
from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np

from .. import links, sphere
from ..helpers import checks, progress
from ..helpers.streams import stream
from ..helpers.threads import one_thread
from .abilities import Abilities
from .index_sums import IndexSums, Weight, draw

_LANES = 2**13  # sums that grow side by side, and are merged at the end. They fit a core's cache
_BLOCK_ENTRIES, LEAST_BLOCK_ROWS = 2**18, 2**11  # fewer rows would keep BLAS from its speed
_TABLE_POINTS, _TABLE_REACH = 2**14, 8  # of ‖x‖ around √d, which is 11 standard deviations
_ONE_VECTOR = (
    "a lazy data set gives one vector or any matrices and losses, and this one has been used. "
    "Draw a data set for each method"
)


class LazySingleIndex(IndexSums):
    """n samples of the single-index model, of which a method gets only weighted sums.

    `teacher` makes the labels, and `link` is the one that the methods use.
    """

    abilities = Abilities(holds_data=False, has_drift=False, unchanged_by_use=False)

    def __init__(
        self, d: int, n: int, teacher: links.Link, seed: int, noise: float, link: links.Link
    ) -> None:
        self.d, self.n, self.link, self.k = d, n, link, link.information_exponent
        self._teacher, self._seed, self._noise = teacher, seed, noise
        self._theta_star = sphere.hidden_direction(d, seed)
        self._given: set[object] = set()

    def _moment(self, order: int, of_label: Weight, of_radius: Weight) -> np.ndarray:
        summed = self._vector if order == 1 else self._matrix
        return summed(of_label, _tabulated(of_radius, self.d)) / self.n

    @one_thread()
    def loss(self, theta: Any) -> Any:
        """Return the loss at theta (d,) or (chains, d), from one pass over the matrices' rows."""
        theta = checks.points("theta", theta, self.d)
        return 1 - sum(self.link(theta @ X.T) @ y for X, y in self._blocks()) / self.n

    def __repr__(self) -> str:
        return f"LazySingleIndex(d={self.d}, n={self.n}, link={self.link.name})"

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"a lazy data set has no {name}. It holds no rows, and gives sums by `moment`: for "
            "more, draw it without lazy=True"
        )

    def __getstate__(self) -> NoReturn:
        raise TypeError("a lazy data set cannot be copied or pickled: draw one for each method")

    def _vector(self, of_label: Weight, of_radius: Weight) -> np.ndarray:
        rng = stream(self._seed, "lazy_sums", self.d)
        along, lengths = 0.0, np.zeros(_LANES)
        for count in progress.blocks(self.n, _LANES):
            # Whole blocks are drawn, so that a smaller n is a prefix of a larger.
            t, error = rng.standard_normal((2, _LANES))[:, :count]
            ahead, beside = _across(rng, self.d, _LANES)[:, :count]
            y = self._teacher(t) + self._noise * error
            w = of_label(y) * of_radius(np.sqrt(t**2 + ahead**2 + beside))
            along += w @ t
            lengths[:count] = _length_with(lengths[:count], w, ahead, beside)
        length = _merged(lengths, rng, self.d)
        # The vectors of two weights would share their direction across θ*, and so give θ* away.
        self._give((along, length))
        across = sphere.normalise(sphere.project(self._theta_star, rng.standard_normal(self.d)))
        return along * self._theta_star + length * across

    def _matrix(self, of_label: Weight, of_radius: Weight) -> np.ndarray:
        checks.fits(f"a matrix at d = {self.d}", 24 * self.d**2)
        total = np.zeros((self.d, self.d))
        for X, y in self._blocks():
            w = of_label(y) * of_radius(np.sqrt(np.einsum("ij,ij->i", X, X), dtype=np.float64))
            largest = np.abs(w).max() or 1.0  # the weights themselves may not fit float32
            X *= np.sqrt(np.abs(w) / largest).astype(np.float32)[:, None]
            # BLAS takes half the time for a product of rows with themselves.
            rising, falling = X[w > 0], X[w < 0]
            total += np.float64(largest) * (rising.T @ rising - falling.T @ falling)
        return total

    def _blocks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        self._give("rows")
        streams = stream(self._seed, "inputs", self.d), stream(self._seed, "noise", self.d)
        for count in progress.blocks(self.n, max(_BLOCK_ENTRIES // self.d, LEAST_BLOCK_ROWS)):
            yield draw(self._theta_star, count, self._teacher, self._noise, *streams)

    def _give(self, what: object) -> None:
        if self._given - {what}:
            raise ValueError(_ONE_VECTOR)
        self._given.add(what)


def _across(rng: np.random.Generator, d: int, count: int) -> np.ndarray:
    """Draw Gaussians across θ*: their parts along a given direction, and the other squares."""
    return np.array([rng.standard_normal(count), 2 * rng.standard_gamma((d - 2) / 2, count)])


def _length_with(
    lengths: np.ndarray, w: np.ndarray, ahead: np.ndarray, beside: np.ndarray
) -> np.ndarray:
    """Return the lengths of sums, once each has gained w times such a Gaussian."""
    return np.sqrt((lengths + w * ahead) ** 2 + w**2 * beside)


def _merged(lengths: np.ndarray, rng: np.random.Generator, d: int) -> float:
    """Return the length of a sum of vectors whose directions are independent and uniform."""
    while len(lengths) > 1:
        first, second = np.split(lengths, 2)
        ahead, beside = _across(rng, d, len(first))
        lengths = _length_with(first, second / np.sqrt(ahead**2 + beside), ahead, beside)
    return float(lengths[0])


def _tabulated(of_radius: Weight, d: int) -> Weight:
    """Interpolate a smooth function of ‖x‖ linearly. `np.interp` would search for each place."""
    low, high = max(math.sqrt(d) - _TABLE_REACH, 0), math.sqrt(d) + _TABLE_REACH
    radii, spacing = np.linspace(low, high, _TABLE_POINTS, retstep=True)
    values = np.broadcast_to(of_radius(radii), radii.shape)
    rises = np.diff(values)

    def looked_up(radii: np.ndarray) -> np.ndarray:
        places = (radii - low) / spacing
        below = places.astype(np.intp)
        return values.take(below, mode="clip") + (places - below) * rises.take(below, mode="clip")

    return looked_up
