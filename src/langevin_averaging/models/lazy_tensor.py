"""Tensor PCA at any d, on a tensor that is drawn only where a method looks. Beyond the paper."""

import math
import os
import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np
import scipy

from .. import sphere
from ..helpers import checks, work
from ..helpers.streams import stream
from ..helpers.threads import one_thread
from . import lazy_noise
from .abilities import Abilities
from .tensor import Tensor

MOST_N = 2**60  # a search's cap, which is just above 10¹⁸ and fits a table's whole numbers
_NOT_BOTH = (
    "a lazy tensor serves queries or its limit, never both, since the limit is drawn without "
    "regard to what the queries show"
)
_NO_COPY = (
    "a lazy tensor cannot be copied, pickled or shared with another process: it is drawn as it is "
    "asked, so each copy would become another function. Pass on its d, k, n and seed, and draw a "
    "tensor for each run"
)


class LazyTensor(Tensor):
    """θ*^⊗k + Z/√n, of which a method can ask for the loss and the drift, or else for the limit.

    A *query* is one point at which it is asked. Any run of queries has exactly the law that it
    has on a stored tensor, and a point that is asked for again gets the same answer. Time and
    memory grow with the number t of different points as t^k, and not with n.

    Each answer depends on the queries before it. So threads take turns, and it cannot be copied.
    """

    abilities = Abilities(
        holds_data=False,
        many_queries=False,
        second_moment=False,
        unchanged_by_use=False,
        cost_follows_n=False,
    )

    def __init__(self, d: int, k: int, n: float, seed: int) -> None:
        self.d, self.k, self.n = d, k, n
        self._theta_star, self._rng = sphere.hidden_direction(d, seed), stream(seed, "noise", d)
        self._noise = lazy_noise.LazyNoise(d, k, self._rng)
        self._traced: np.ndarray | None = None
        self._lock, self._process = threading.Lock(), os.getpid()

    @one_thread()
    def contract(self, theta: np.ndarray) -> np.ndarray:
        points = np.atleast_2d(checks.points("theta", theta, self.d))
        with self._drawing():
            if self._traced is not None:
                raise ValueError(f"{_NOT_BOTH}. This one has given its limit: draw another")
            self.require_room(len(points) - 1)  # a run that just fits may ask for its end again
            work.spend(len(points))
            return np.array([self._contracted(point) for point in points]).reshape(np.shape(theta))

    def noise_variance(self) -> float:
        return 1 / self.n

    def require_room(self, queries: float) -> None:
        """Refuse so many more queries if they would not fit in this machine's memory."""
        asked, memory = self._noise.size, checks.memory_bytes()
        if lazy_noise.needed_bytes(self.d, self.k, asked + queries) > memory:
            raise ValueError(
                f"{asked + queries:,.0f} queries of a lazy tensor need more than this machine's "
                f"{memory / 1e9:.3g} GB of memory. {how_many_fit(self.d, self.k, memory)}"
            )

    @one_thread()
    def traced_direction(self) -> np.ndarray:
        """Return the direction of the partial trace and of the limit, from its exact law."""
        with self._drawing():
            if self._noise.size:
                raise ValueError(f"{_NOT_BOTH}. This one has answered queries: draw another")
            if self._traced is None:
                self._traced = self._traced_vector() if self.k % 2 else self._top_of_traced_matrix()
            return self._traced.copy()

    def __repr__(self) -> str:
        return f"LazyTensor(d={self.d}, k={self.k})"

    def __getstate__(self) -> NoReturn:
        raise TypeError(_NO_COPY)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Open a pickle of release 0.4.0, which still wrote them."""
        vars(self).update(state, _lock=threading.Lock(), _process=os.getpid())

    @contextmanager
    def _drawing(self) -> Iterator[None]:
        if os.getpid() != self._process:  # a fork copies it without asking
            raise ValueError(_NO_COPY)
        with self._lock:
            yield

    def _contracted(self, point: np.ndarray) -> np.ndarray:
        length = np.linalg.norm(point)
        unit = point / length if length else np.eye(1, self.d)[0]  # any will do at 0
        gradient, spike = self._noise.gradient_and_spike(unit, self._theta_star)
        noise = gradient / (self.k * math.sqrt(self.n))
        return length ** (self.k - 1) * (spike + noise)

    def _traced_noise(self, order: int) -> float:
        """Return the noise's size in one entry, off the diagonal, once traced to `order` axes."""
        d, traces = self.d, (self.k - order) // 2
        product = math.prod(2 * (i + 1) * (d + 2 * order + 2 * i) for i in range(traces))
        return math.sqrt(product / math.factorial(self.k) / self.n)

    def _traced_vector(self) -> np.ndarray:
        noise = self._traced_noise(1) * self._rng.standard_normal(self.d)
        return sphere.normalise(self._theta_star + noise)

    def _top_of_traced_matrix(self) -> np.ndarray:
        """With θ* as its first axis, the traced matrix has the law of a tridiagonal one.

        That gives the overlap of its top eigenvector, whose other part is uniform.
        """
        size, rng, last = self._traced_noise(2), self._rng, self.d - 1
        diagonal = math.sqrt(2) * rng.standard_normal(self.d)
        diagonal[0] += 1 / size
        beside = np.sqrt(rng.chisquare(np.arange(last, 0, -1)))
        top = scipy.linalg.eigh_tridiagonal(diagonal, beside, select="i", select_range=(last, last))
        overlap, across = top[1][0, 0], np.linalg.norm(top[1][1:])
        other = sphere.normalise(sphere.project(self._theta_star, rng.standard_normal(self.d)))
        found = overlap * self._theta_star + across * other
        return found * np.sign(found[np.argmax(np.abs(found))])  # as for a stored tensor


def how_many_fit(d: int, k: int, memory: float) -> str:
    most = bisect_right(range(1, d + 1), memory, key=lambda t: lazy_noise.needed_bytes(d, k, t))
    return (
        f"At d = {d:,} and k = {k}, at most {most:,} queries fit. Each step of each chain or "
        "restart is one"
    )
