"""Online SGD's threshold n* at a finite d, and its best rate, with no fitted constant.

Both are beyond the paper. They follow from the law of the overlap, which `online_chain` computes.
"""

import math
from functools import cache, lru_cache
from typing import Any

import scipy

from ..helpers import checks
from ..helpers.threads import one_thread
from ..models.law import Law
from . import online_defaults, online_gradients
from .online_chain import MOST_STEPS, OverlapChain, overlap_grid

_LEVEL, _CLEAR_LEVEL = 0.5, 0.6
_MOST_RATE = 1e30  # as in a config
# Square roots round alike on every processor, and powers need not.
_ROOT = math.sqrt(math.sqrt(2))
_QUARTER_OCTAVES = (1.0, _ROOT, math.sqrt(2), math.sqrt(2) * _ROOT)


@one_thread()
def online_threshold(
    d: int,
    k: int | None = None,
    *,
    link: Any = None,
    noise: float = 1.0,
    lr: float | str | None = None,
) -> float:
    """Return the n at which `online_sgd` is predicted to first reach a mean overlap² of ½.

    Give `k` for tensor PCA, or `link` and `noise` for the single-index model. The run takes fresh
    samples and starts at overlap d^(−1/2), so at d = 2 the answer is 0. It is infinite if the run
    never gets there, or not within 1e100 steps.

    Args:
        lr: a constant rate, 'best' for that of `online_rate`, or by default the rate that
            `online_sgd` takes at each n.
    """
    law = Law.checked(d, k, link, noise)
    if lr is None:
        return _at_default_rate(law)
    if isinstance(lr, str):
        if lr != "best":
            raise ValueError(f"lr must be a positive number, 'best' or None, not {lr!r}")
        best = _best_rate(law)
        return math.inf if best is None else _at_rate(law, best)
    return _at_rate(law, checks.non_negative("lr", checks.positive("lr", lr), _MOST_RATE))


@one_thread()
def online_rate(d: int, k: int | None = None, *, link: Any = None, noise: float = 1.0) -> float:
    """Return the constant rate 2^(j/4), for a whole j, with the least `online_threshold`.

    Near the fastest rate the mean overlap² may only touch ½, or level off there, and runs then show
    no threshold. So a rate is judged by the least n such that the mean reaches ½ within n steps
    and 0.6 within 2n. The arguments are those of `online_threshold`.
    """
    best = _best_rate(Law.checked(d, k, link, noise))
    if best is None:
        raise ValueError(f"no rate finds θ* within {MOST_STEPS:g} steps: lower d, k or the noise")
    return best


@lru_cache(maxsize=1)  # it takes tens of megabytes, and one law's rates are asked for together
def _chain(law: Law) -> OverlapChain:
    overlaps, start = overlap_grid(law.d)
    if law.link is None:
        gradients = online_gradients.of_tensor(overlaps, law.d, law.k)
    else:
        gradients = online_gradients.of_link(overlaps, law.d, law.link, law.noise)
    return OverlapChain(overlaps, start, gradients)


@lru_cache(maxsize=4096)  # tables ask again for each row
def _at_rate(law: Law, lr: float) -> float:
    return 0.0 if law.d == 2 else _chain(law).steps_to(lr, [_LEVEL])[0]


@lru_cache(maxsize=1024)
def _at_default_rate(law: Law) -> float:
    """A link's default rate falls as 1/n beyond some n, so each such n has a chain of its own."""
    lr = online_defaults.full_rate(law.d, law.k, tensor=law.link is None)
    at_full_rate = _at_rate(law, lr)
    if law.link is None:
        return at_full_rate
    longest = online_defaults.longest_time(law.d, law.k, law.link.hermite_coefficients[law.k])
    if at_full_rate <= longest / lr:
        return at_full_rate

    @cache
    def excess(log_n: float) -> float:
        n = math.exp(log_n)
        return _chain(law).mean_square(longest / n, n) - _LEVEL

    low, width, most = math.log(longest / lr), 0.5, math.log(MOST_STEPS)
    while low < most:
        high = min(low + width, most)
        if excess(high) >= 0:
            return math.exp(scipy.optimize.brentq(excess, low, high, xtol=2e-3))
        low, width = high, 2 * width
    return math.inf


@lru_cache(maxsize=1024)  # a job asks again for each seed and rung
def _best_rate(law: Law) -> float | None:
    """Search the rates 2^(j/4): down to one that succeeds, and then in ever shorter strides."""
    chain = _chain(law)

    @cache
    def cost(j: int) -> float:
        to_level, to_clear_level = chain.steps_to(_grid_rate(j), [_LEVEL, _CLEAR_LEVEL])
        return max(to_level, to_clear_level / 2)

    guess = max(chain.balanced_rate(_CLEAR_LEVEL), 1 / MOST_STEPS)
    j, stride = round(4 * math.log2(guess)), 4
    while cost(j) == math.inf:
        if _grid_rate(j) < 1 / MOST_STEPS:
            return None
        j, stride = j - stride, 2 * stride
    while stride:
        better = next((i for i in (j + stride, j - stride) if cost(i) < cost(j)), None)
        j, stride = (j, stride // 2) if better is None else (better, stride)
    return _grid_rate(j)


def _grid_rate(j: int) -> float:
    return math.ldexp(_QUARTER_OCTAVES[j % 4], j // 4)
