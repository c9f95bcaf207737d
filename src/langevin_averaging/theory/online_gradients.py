"""The law of one fresh gradient at each overlap m, as a list of weighted points."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from ..links import Link

_REACH = 10  # of a standard normal number. One in 1e23 lies beyond it
_BINS_PER_OCTAVE = 2
# Smaller values share a bin. The gain's is a share of its root mean square.
_LEAST_U, _LEAST_GAIN = 0.25, 2.0**-8


class Gradients(NamedTuple):
    """Each point has its overlap's index, its chance there, its part towards θ* and its norm².

    `mean` is the exact mean of that part, at each overlap.
    """

    row: np.ndarray
    chance: np.ndarray
    towards: np.ndarray
    square: np.ndarray
    mean: np.ndarray


def of_tensor(overlaps: np.ndarray, d: int, k: int) -> Gradients:
    """The gradient is k m^(k−1) √(1 − m²) towards θ*, plus N(0, k) in each tangent direction."""
    z, chance = _normal_rule(64)
    signal = k * overlaps ** (k - 1) * np.sqrt(1 - overlaps**2)
    towards = (signal[:, None] + math.sqrt(k) * z).ravel()
    row = np.repeat(np.arange(len(overlaps)), len(z))
    points = _with_rest(d, row, np.tile(chance, len(overlaps)), towards, np.full(len(row), k))
    return Gradients(*points, mean=signal)


def of_link(overlaps: np.ndarray, d: int, link: Link, noise: float) -> Gradients:
    """The gradient is x's tangent part times the gain (σ(m a + √(1 − m²) u) + e) σ′(a).

    Here a = θ·x, u is x's part towards θ*, and e is the label's noise.
    """
    (u, u_chance), (a, a_chance) = _normal_rule(64), _normal_rule(96)
    errors, error_chance = np.polynomial.hermite_e.hermegauss(4 if noise else 1)
    joint = u_chance[:, None, None] * a_chance[:, None] * error_chance / error_chance.sum()
    slopes = link.derivative(a)[:, None]
    sines = np.sqrt(1 - overlaps**2)
    signal = sines * np.polynomial.Polynomial(link.hermite_coefficients**2).deriv()(overlaps)
    rows = []
    for row, m in enumerate(overlaps):
        labels = link(m * a + sines[row] * u[:, None])[..., None] + noise * errors
        chance, towards, variance = _merged(joint, labels * slopes, u[:, None, None])
        # The mean is only m^(k−1) of its terms, which is far below the error of any quadrature.
        # So the chances are tilted to give its closed form, √(1 − m²) Σ j c_j² m^(j−1).
        tilt = (signal[row] - chance @ towards) / (chance @ np.abs(towards))
        chance *= 1 + tilt * np.sign(towards)
        rows.append((np.full(len(chance), row), chance, towards, variance))
    return Gradients(*_with_rest(d, *map(np.concatenate, zip(*rows, strict=True))), mean=signal)


def _merged(
    chance: np.ndarray, gain: np.ndarray, u: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Merge the points that are alike in |gain|, in |u| and in the sign of their product.

    Return each bin's chance, its gain·u and its gain², which keep their mean squares. Every rate
    then has far fewer points to move.
    """
    energy = chance * gain**2
    u_level = _level(u / _LEAST_U)
    gain_level = _level(gain / (_LEAST_GAIN * math.sqrt(energy.sum())))
    bins = (2 * (gain_level * (u_level.max() + 1) + u_level) + (gain * u < 0)).ravel()
    chances, energies, along = (
        np.bincount(bins, part.ravel()) for part in (chance, energy, energy * u**2)
    )
    (kept,) = np.nonzero(chances)
    chances = chances[kept]
    return chances, (-1.0) ** kept * np.sqrt(along[kept] / chances), energies[kept] / chances


def _level(size: np.ndarray) -> np.ndarray:
    return (_BINS_PER_OCTAVE * np.log2(np.maximum(np.abs(size), 1))).astype(int)


def _with_rest(
    d: int, row: np.ndarray, chance: np.ndarray, towards: np.ndarray, variance: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Add the part orthogonal to θ and θ*, which has this variance in each of d − 2 directions."""
    if d == 2:
        return row, chance, towards, towards**2
    z, shares = np.polynomial.hermite_e.hermegauss(3)
    shares /= shares.sum()
    rest = scipy.special.chdtri(d - 2, scipy.special.ndtr(z))
    rest *= (d - 2) / (shares @ rest)
    return (
        np.repeat(row, len(rest)),
        np.outer(chance, shares).ravel(),
        np.repeat(towards, len(rest)),
        (towards[:, None] ** 2 + np.outer(variance, rest)).ravel(),
    )


def _normal_rule(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return nodes and chances for N(0, 1). Unlike Gauss–Hermite's, they are dense near 0.

    That is where a link bends. An even count puts a kink at 0 between two cells.
    """
    z = np.linspace(-1, 1, count) * math.asinh(_REACH / 2)
    nodes = 2 * np.sinh(z)
    chance = np.cosh(z) * np.exp(-(nodes**2) / 2)
    return nodes, chance / chance.sum()
