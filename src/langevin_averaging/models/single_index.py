"""The single-index model: y = σ(θ*·x) + noise, with Gaussian x."""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar

import numpy as np

from .. import links, sphere
from ..helpers import checks, work
from ..helpers.cost import FLOPS, NORMAL, Cost
from ..helpers.keys import NON_NEGATIVE, Key, Values, match, plain
from ..helpers.streams import stream
from ..helpers.threads import one_thread
from . import monomials
from .data_checks import DataWarning, complaint
from .index_sums import IndexSums, Weight, draw
from .lazy_single_index import LEAST_BLOCK_ROWS, LazySingleIndex
from .model import LAZY, Model, Problems
from .problem import built_in

_MOST_PACKED_ENTRIES = 2**26  # 0.8 GB while the moment tensors are being built
_DRAWN_ROW = 1.25  # what a row of a batch costs, with its draw and copy, over a row of a pass
_SECONDS_PER_LAZY_SAMPLE = 8e-8
_MOST_HELD_OUT = 50_000  # plenty to tell two directions apart


@built_in
class SingleIndex(IndexSums):
    """Inputs X (n, d), labels y (n,) and a link, with loss 1 − mean(y σ(θ·x)).

    `k` is the link's information exponent. The arrays are not copied: do not change them.
    Data far from the model draw a `DataWarning`, unless `check` is false: see `standardise`.
    """

    def __init__(
        self, X: Any, y: Any, link: links.Link | str | Callable[..., Any], *, check: bool = True
    ) -> None:
        checks.same_rows(X, y)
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
        if check and (message := complaint(self.X, self.y, self.link)):
            warnings.warn(message, DataWarning, stacklevel=2)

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
        work.spend(theta.size // self.d * self.n)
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

    def _moment(self, order: int, of_label: Weight, of_radius: Weight) -> np.ndarray:
        return self.weighted_moment(of_label(self.y) * of_radius(self.radii), order)

    def __repr__(self) -> str:
        return f"SingleIndex(d={self.d}, n={self.n}, link={self.link.name})"


def single_index(
    d: int,
    n: int,
    link: links.Link | str | Callable[..., Any],
    seed: int = 0,
    noise: float = 1.0,
    *,
    lazy: bool = False,
) -> tuple[Any, np.ndarray]:
    """Draw a problem and its θ* (d,). With one seed, a smaller n is a prefix of a larger.

    `noise` is the label noise's standard deviation. The data are float32.

    A `lazy` data set holds no rows, so n and d may be far larger. It serves the methods that need
    only a weighted sum of the samples, such as `stationary_limit`.
    """
    d, n = checks.count("d", d, least=2), checks.count("n", n)
    noise, link = checks.non_negative("noise", noise, checks.MOST_NOISE), links.get(link)
    theta_star = sphere.hidden_direction(d, seed)
    if checks.switch("lazy", lazy):
        return LazySingleIndex(d, n, link, seed, noise, link), theta_star
    X, y = draw(theta_star, n, link, noise, stream(seed, "inputs", d), stream(seed, "noise", d))
    return SingleIndex(X, y, link, check=False), theta_star


def packed_entries(d: int, n: int, link: links.Link, evaluations: float) -> int:
    """Return the size of the link's moment tensors, or 0 if passes over the data cost less."""
    if link.polynomial is None:
        return 0
    entries = d * sum(monomials.count(d, int(j)) for j in np.flatnonzero(link.polynomial[1:]))
    if entries > _MOST_PACKED_ENTRIES:
        return 0
    packed = monomials.packed_flops(d, entries) * (n + evaluations)
    return entries if packed < _pass_flops(d, n, link) * evaluations else 0


def break_even(d: int, n: int, link: links.Link, evaluations: float) -> float:
    """Return the batch that costs as much as the exact drift in its cheaper form."""
    rows: float = n
    if packed := packed_entries(d, n, link, evaluations):
        rows = monomials.packed_flops(d, packed) * (n / evaluations + 1) / _pass_flops(d, 1, link)
    return rows / _DRAWN_ROW


def _pass_flops(d: int, n: int, link: links.Link) -> float:
    """Return the cost of one pass over the data, with the link counted at what it takes."""
    return n * (4 * d + (60 if link.polynomial is None else 20))


class _Links(Values):
    def text(self, value: Any) -> str:
        if not isinstance(value, str):
            raise ValueError("expected a name or a formula in t")
        if plain(value) in self.words or (value.strip().isidentifier() and plain(value) != "t"):
            return match(value, self.words)
        return links.get(value).name

    def resolve(self, text: str, **variables: float) -> str:
        return text

    def description(self) -> str:
        return f"{super().description()} or a formula in t"


_LINKS = _Links("word", ("hermite", *links.NAMED))
LINK = Key("link", _LINKS, "σ. `hermite` is h_k, and any other fixes k itself", default="hermite")


@dataclass(frozen=True, kw_only=True)
class LinkedModel(Model):
    """A model whose problems are `SingleIndex`, however it comes by its data."""

    problem: ClassVar[type] = SingleIndex
    stores_arrays = True

    link: str

    @property
    def sigma(self) -> links.Link:
        """The link that the methods are given."""
        return _link(self.link, self.k)

    @classmethod
    def fixed_order(cls, options: Mapping[str, Any]) -> int | None:
        link = options["link"]
        return None if link == "hermite" else links.get(link).information_exponent

    def remarks(self) -> list[str]:
        if caveat := self.sigma.caveat:
            return [f"Warning: {caveat}."]
        return [] if self.link == "hermite" else [f"The link {self.link} has k = {self.k}."]

    def to_arrays(self, problems: Any) -> dict[str, Any]:
        return {"X": problems(self.high).X, "y": problems(self.high).y}

    def from_arrays(self, arrays: Mapping[str, np.ndarray], seed: int) -> Problems:
        return lru_cache(maxsize=1)(lambda n: self._problem(arrays["X"][:n], arrays["y"][:n]))

    def _problem(self, X: np.ndarray, y: np.ndarray) -> SingleIndex:
        problem = SingleIndex(X, y, self.sigma, check=False)
        problem.k = self.k  # a student's own exponent is not where the signal is
        return problem

    def working_bytes(self) -> float:
        return 4 * (self.entries(self.high) + 14 * self.high)

    def drift_cost(self, n: int, evaluations: float) -> Cost:
        if packed := packed_entries(self.d, n, self.sigma, evaluations):
            flops = (n + evaluations) * monomials.packed_flops(self.d, packed)
            return Cost(flops / FLOPS, 20 * packed)
        return Cost(evaluations * _pass_flops(self.d, n, self.sigma) / FLOPS)

    def break_even(self, n: int, evaluations: float) -> float:
        return break_even(self.d, n, self.sigma, evaluations)

    def slowdown(self, n: int) -> float:
        # The default ε falls where single samples are heavy, and T grows as the signal weakens.
        k, coefficients = self.k, self.sigma.hermite_coefficients
        heavy = self.sigma.polynomial is not None and k > 2
        depth = 1 - coefficients[0] ** 2
        weak = max(depth**2 / max(abs(coefficients[k]), 1e-3) ** 4, 1) ** 0.6
        return weak * (min(1 + 6 * self.d ** math.ceil(k / 2) / n, 3) if heavy else 1)


@dataclass(frozen=True, kw_only=True)
class SingleIndexModel(LinkedModel):
    """The rungs of a ladder are prefixes of one data set."""

    name = "single_index"
    views_arrays = True
    keys = (
        LINK,
        Key("noise", NON_NEGATIVE, "the label noise's standard deviation", default=1),
        Key(
            "student",
            _LINKS,
            "the link that the methods use, if not the one that makes the labels. k is then the "
            "least order that the two share",
            default=None,
            always_named=True,
        ),
        LAZY,
    )

    noise: float
    student: str | None = None
    lazy: bool | None = None

    @classmethod
    def kind_with(cls, options: Mapping[str, Any]) -> type[Model]:
        return LazySingleIndexModel if options.get("lazy") else SingleIndexModel

    @property
    def teacher(self) -> links.Link:
        return _link(self.link, self.k)

    @property
    def sigma(self) -> links.Link:
        return _link(self.student or self.link, self.k)

    @classmethod
    def fixed_order(cls, options: Mapping[str, Any]) -> int | None:
        k, student = super().fixed_order(options), options.get("student", "hermite")
        if k is None or student == "hermite":
            return k
        both = [links.get(text).hermite_coefficients for text in (options["link"], student)]
        return next((j for j in range(k, len(both[0])) if min(abs(c[j]) for c in both) > 1e-6), k)

    def remarks(self) -> list[str]:
        shared = self.teacher.hermite_coefficients[1:] * self.sigma.hermite_coefficients[1:]
        if np.abs(shared).max() < 1e-12:
            pair = f"the link {self.link} and the student {self.student}"
            return [f"Warning: {pair} share no Hermite order, so the loss holds no signal."]
        return super().remarks()

    def draw(self, seed: int) -> Problems:
        whole = single_index(self.d, self.high, self.teacher, seed, self.noise)[0]
        return self.from_arrays({"X": whole.X, "y": whole.y}, seed)

    def held_out_size(self, n: int) -> int:
        return min(math.ceil(n / 4), _MOST_HELD_OUT)

    def held_out(self, n: int, seed: int) -> SingleIndex:
        theta_star, rng = sphere.hidden_direction(self.d, seed), stream(seed, "held_out", self.d)
        size = self.held_out_size(n)
        return self._problem(*draw(theta_star, size, self.teacher, self.noise, rng, rng))

    def has_law(self) -> bool:
        return self.student is None  # a sampler has one link for both

    def sampler_arguments(self) -> dict[str, Any]:
        return {"link": self.sigma, "noise": self.noise}


@dataclass(frozen=True, kw_only=True)
class LazySingleIndexModel(SingleIndexModel):
    """Nothing is drawn until a method asks for its sum, and so each method pays for its own."""

    problem = LazySingleIndex
    stores_arrays = views_arrays = False

    def draw(self, seed: int) -> Any:
        def with_size(n: int) -> LazySingleIndex:
            problem = LazySingleIndex(self.d, n, self.teacher, seed, self.noise, self.sigma)
            problem.k = self.k  # as for stored data
            return problem

        return with_size

    def held_out_size(self, n: int) -> int:
        return 0

    def entries(self, n: int) -> float:
        return 16 * self.d

    def working_bytes(self) -> float:
        return 8 * self.entries(self.high)

    def sum_cost(self, n: int, order: int) -> Cost:
        d = self.d
        if order == 1:
            return Cost(0.01 + n * _SECONDS_PER_LAZY_SAMPLE)
        seconds = n * (_SECONDS_PER_LAZY_SAMPLE + d * NORMAL + d**2 / FLOPS) + 1e-10 * d**3
        return Cost(0.01 + seconds, 80 * d**2 + 12 * LEAST_BLOCK_ROWS * d)


def _link(text: str, k: int) -> links.Link:
    return links.hermite(k) if text == "hermite" else links.get(text)
