"""The threshold n* of Algorithm 1's limit at a finite d, with no fitted constant. Beyond the paper.

The limit is a sum over samples, so its overlap follows from a signal and a noise. A tensor's noise
is Gaussian, which gives (d² − 4)/3 at order 3 and d(d + 4)/6 at order 4.

For a link σ, a sample has the weight w = y·g(‖x‖). With u a coordinate of a uniform direction, g(r)
is E[σ′(r u)(1 − u²)] for odd k, and E[σ′(r u) u (1 − u²)]/r for even k. `drawn_sums` has the rest.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import scipy

from .. import links
from ..helpers.threads import one_thread
from ..models.index_sums import limit_weight, trace_weight
from ..models.law import Law
from ..models.model import Model
from . import parity
from .drawn_sums import DrawnSums

_REACH = 12  # of |θ*·x|, beyond which no sample counts
_MOST_D = 10**5  # the signal cancels to d^(−k/2) of its terms, and rounding would soon show


def threshold(d: int, k: int | None = None, *, link: Any = None, noise: float = 1.0) -> float:
    """Return the n at which `stationary_limit` is predicted to reach overlap² ½.

    Give `k` for tensor PCA, or `link` and `noise` for the single-index model. A link's sums are
    drawn from a fixed seed, so every call gives the same answer.
    """
    return of_law(Law.checked(d, k, link, noise))


@cache  # tables ask again for each estimator and setting
@one_thread()
def of_law(law: Law) -> float:
    d, k, link, noise = law
    if link is None:
        return _of_tensor(d, k)
    if d > _MOST_D:
        raise ValueError(f"d must be at most {_MOST_D:,} for a link, not {d:,}")
    return _of_link(d, link, noise, lambda r: limit_weight(r, d, link, parity.moment_order(k)))


def knows(model: Model) -> bool:
    return model.has_law() and model.d <= _MOST_D


@cache  # tables ask again for each estimator and setting
def of_model(model: Model, traced: bool = False) -> float:
    """Return the limit's threshold, or the partial trace's. NaN if the model's law is unknown."""
    if not knows(model):
        return math.nan
    law, d, k = model.sampler_arguments(), model.d, model.k
    if traced and "link" in law:
        link, order = law["link"], parity.moment_order(k)
        sign = np.sign(link.hermite_coefficients[k])
        return _of_link(d, link, law["noise"], lambda r: sign * trace_weight(r, d, k, order))
    return threshold(d, **law)


def _of_link(d: int, link: links.Link, noise: float, weight: Callable[..., np.ndarray]) -> float:
    """Put a sample's law on a grid: its label's noise, t = θ*·x, and x's length across θ*."""
    errors, error_chance = np.polynomial.hermite_e.hermegauss(12 if noise else 1)
    t, t_chance = _panels(-_REACH, _REACH, 96)
    t_chance *= np.exp(-(t**2) / 2)
    # The length of x across θ* is within a few units of √d.
    across, shares = _panels(max(math.sqrt(d) - 7, 0), math.sqrt(d) + 7, 1, nodes=48)
    log_density = scipy.special.xlogy(d - 2, across) - across**2 / 2
    shares *= np.exp(log_density - log_density.max())
    chance = error_chance[:, None, None] * t_chance[:, None] * shares
    t = t[:, None]
    w = (link(t) + noise * errors[:, None, None]) * weight(np.hypot(t, across))
    order = parity.moment_order(link.information_exponent)
    return DrawnSums(d, order, chance / chance.sum(), w / np.abs(w).max(), t, across**2).threshold()


def _panels(low: float, high: float, count: int, nodes: int = 4) -> tuple[np.ndarray, np.ndarray]:
    """Return Gauss–Legendre's nodes on so many equal panels, and their weights up to a factor."""
    roots, weights = np.polynomial.legendre.leggauss(nodes)
    places = (np.arange(count)[:, None] + (roots + 1) / 2).ravel() / count
    return low + (high - low) * places, np.tile(weights, count)


def _of_tensor(d: int, k: int) -> float:
    order = parity.moment_order(k)
    # n times the noise's variance in one entry of the tensor, once traced down to `order` axes.
    steps = range(order + 2, k + 1, 2)
    variance = math.prod((j - order) * (d + j + order - 2) / (j * (j - 1)) for j in steps) / order
    return variance * (d - 2 if order == 1 else 2 * d)
