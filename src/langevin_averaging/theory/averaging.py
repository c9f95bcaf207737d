"""The overlap of Algorithm 1's average at a finite ε and time, with no fitted constant.

This is beyond the paper. The estimate is a signal S along θ*, plus two independent noises. Their
squares over S² add up to N, and the overlap follows from N.

- Under the population's loss, the overlap m has the density ∝ exp(2ε Σ c_j² m^j)(1 − m²)^((d−3)/2).
  S is the mean of m at odd k, and of (m² − 1/d)/(1 − 1/d) at even k. S₀ is its part linear in ε.
- The samples add (S₀/S)²·n*/n at odd k and half that at even k, where n* is the limit's threshold.
  The first factor is why a finite ε can beat the limit. It is 1 for k ≤ 2, where the signal and
  the samples' noise are one vector or one matrix, and grow together.
- The Brownian motion adds the error of its own time average, and a finite step enlarges that.
  From a uniform start, the signal takes a relaxation time to build up.
"""

import math
from functools import cache, partial
from typing import Any

import numpy as np
import scipy

from .. import sphere
from ..helpers import checks
from ..helpers.threads import one_thread
from ..models.law import Law
from ..models.model import Model
from . import equator, exact_laws, parity, prediction

_DRAWS, _ROWS = 512, 128  # of tridiagonal matrices. A top eigenvector lies in the first rows
_NOISES = np.geomspace(1e-6, 1e6, 481)


@one_thread()
def squared_overlap(
    d: int,
    n: float,
    k: int | None = None,
    *,
    link: Any = None,
    noise: float = 1.0,
    eps: float,
    T: float,
    chains: int = 64,
    dt: float | None = None,
    burn_in: float = 0,
) -> float:
    """Return the predicted mean of overlap² of the paper's estimator, after a run of `langevin`.

    Give `k` for tensor PCA, or `link` and `noise` for the single-index model. The answer is NaN
    where the iterate is predicted to leave the equator, or the step is too long for the sphere.

    Args:
        n: the samples. It may be `math.inf`, and so may T.
        T: the time for each chain, which includes the burn-in.
        dt: the step, by default `langevin`'s for a weak drift. 0 stands for the exact equation.
    """
    runs = _checked_runs(Law.checked(d, k, link, noise), eps, chains, dt, burn_in)
    if burn_in >= (T := _endless_or_positive("T", T)):
        raise ValueError(f"burn_in must be less than T = {T:.6g}, which includes it")
    return float(runs.squared_overlap(_endless_or_positive("n", n), T))


@one_thread()
def time_needed(
    d: int,
    n: float,
    k: int | None = None,
    *,
    link: Any = None,
    noise: float = 1.0,
    eps: float,
    level: float = 0.5,
    chains: int = 64,
    dt: float | None = None,
) -> float:
    """Return the T at which `squared_overlap`, with the same arguments, reaches `level`.

    It is infinite if n is too small for any T.
    """
    runs = _checked_runs(Law.checked(d, k, link, noise), eps, chains, dt, burn_in=0)
    if not 1 / d < checks.positive("level", level) < 1:
        raise ValueError(f"level is a mean of overlap², between 1/d and 1, and not {level}")
    return runs.time_needed(_endless_or_positive("n", n), level)


def _checked_runs(law: Law, eps: float, chains: int, dt: float | None, burn_in: float) -> "Runs":
    eps, chains = checks.non_negative("eps", eps), checks.count("chains", chains)
    dt = sphere.geometric_step(law.d) if dt is None else checks.non_negative("dt", dt)
    return Runs(_of_law(law), eps, chains, dt, checks.non_negative("burn_in", burn_in))


def _endless_or_positive(name: str, value: float) -> float:
    return value if isinstance(value, float) and value == math.inf else checks.positive(name, value)


def of_model(model: Model) -> "Landscape | None":
    """Return None if the model's law is unknown."""
    if not prediction.knows(model):
        return None
    return _of_law(Law.checked(model.d, **model.sampler_arguments()))


class Landscape:
    """The population's loss along the overlap. A tensor's only coefficient is c_k = 1."""

    def __init__(self, law: Law) -> None:
        d, k, link, _ = law
        self.d, self.k, self.order = d, k, parity.moment_order(k)
        self.limit = partial(prediction.of_law, law)
        powers = np.ones(1) if link is None else link.hermite_coefficients[k:] ** 2
        self.depth = float(powers.sum())  # of the well at θ*
        # Even steps in the angle leave no singular end, and some ten points in each 1/√d.
        count = 400 + 30 * math.isqrt(d)
        angles = math.pi * ((np.arange(count) + 0.5) / count - 0.5)
        self._m, self._log_uniform = np.sin(angles), (d - 2) * np.log(np.cos(angles))
        self._correlation = self._m**k * np.polynomial.polynomial.polyval(self._m, powers)

    def width(self, eps: float) -> float:
        """Return the iterate's rms overlap times √d, which is 1 on the equator."""
        chances = scipy.special.softmax(self._log_uniform + 2 * eps * self._correlation)
        return math.sqrt(self.d * chances @ self._m**2)

    def signals(self, eps: float) -> tuple[float, float]:
        """Return S and S₀."""
        d, m, uniform = self.d, self._m, scipy.special.softmax(self._log_uniform)
        along = m if self.order == 1 else (m**2 - 1 / d) / (1 - 1 / d)
        tilt = 2 * eps * self._correlation
        # S may be far below the rounding of a plain mean. On the equator the cap touches no mass.
        excess = uniform * np.expm1(np.minimum(tilt, 700))
        return along @ excess / (1 + excess.sum()), along @ (uniform * tilt)

    def square_at(self, noise: Any) -> Any:
        """Return the mean of overlap² at this N."""
        if self.order == 1:
            return np.maximum(1 / (1 + noise), 1 / self.d)
        return np.interp(noise, _NOISES, _of_top_eigenvector(self.d))

    def noise_at(self, square: float) -> float:
        """Return the N at which the mean of overlap² has this value."""
        if self.order == 1:
            return 1 / square - 1
        return float(np.interp(-square, -_of_top_eigenvector(self.d), _NOISES))


_of_law = cache(Landscape)


class Runs:
    """Algorithm 1 at one ε, with any n and T. Where it is not predicted, answers are NaN."""

    def __init__(
        self, landscape: Landscape, eps: float, chains: int, dt: float, burn_in: float
    ) -> None:
        self._landscape, self._chains, self._dt, self._burn_in = landscape, chains, dt, burn_in
        self.width = landscape.width(eps)
        self._signal = self._linear_signal = math.nan
        if self.width <= equator.WIDTH and not sphere.is_too_coarse(dt, landscape.d):
            # At ε = 0, S/S₀ is taken as its limit.
            self._signal, self._linear_signal = landscape.signals(max(eps, 1e-30))

    def squared_overlap(self, n: Any, T: Any) -> Any:
        return self._landscape.square_at(self.of_samples(n) + self.of_motion(T))

    def threshold(self, T: float) -> float:
        """Return the n that gives overlap² ½. It is infinite where T is too short for any."""
        room = self._landscape.noise_at(0.5) - self.of_motion(T)
        return math.inf if room <= 0 else float(self.of_samples(1) / room)

    def time_needed(self, n: float, square: float = 0.5) -> float:
        """Return the T that gives this overlap². It is infinite where n is too small for any."""
        room = self._landscape.noise_at(square) - self.of_samples(n)
        if not room > 0:
            return math.inf if room <= 0 else math.nan
        times = self._burn_in + np.geomspace(1e-3 / self._landscape.d, 1e30, 1000)
        return math.exp(np.interp(-math.log(room), -np.log(self.of_motion(times)), np.log(times)))

    def of_samples(self, n: Any) -> Any:
        """Return the samples' part of N."""
        landscape = self._landscape
        gain = self._signal / self._linear_signal if landscape.k > landscape.order else 1
        return landscape.limit() / (landscape.order * n * gain**2)

    def of_motion(self, T: Any) -> Any:
        """Return the Brownian motion's part of N."""
        d, order = self._landscape.d, self._landscape.order
        averaged = np.where(self._burn_in < T, T - self._burn_in, math.nan)
        share = exact_laws.brownian_share(d, averaged, order, self._dt) / self._chains
        rate = exact_laws.relaxation_rate(d, order)
        built_up = 1 - math.exp(-rate * self._burn_in) * scipy.special.exprel(-rate * averaged)
        across = (d - 1) / d if order == 1 else (d - 1) / (d * (d + 2))
        return share * across / (built_up * self._signal) ** 2


@cache
@one_thread()
def _of_top_eigenvector(d: int) -> np.ndarray:
    """Return the mean overlap² at each of `_NOISES`, for a unit spike in a Gaussian matrix.

    The entries have the variance N/(d − 1). With θ* as its first axis, the noise has the law of a
    tridiagonal matrix. If that has the eigenvalues λ, whose vectors have the overlaps² w, then a
    spike of 1/Σ w/(x − λ) gives the top eigenvalue x, and the overlap² (Σ w/(x − λ))²/Σ w/(x − λ)².
    """
    rng, rows = np.random.default_rng(0), min(d, _ROWS)
    gaps, total = np.geomspace(1e-9, 1e4, 160), np.zeros(len(_NOISES))
    for _ in range(_DRAWS):
        diagonal = math.sqrt(2) * rng.standard_normal(rows)
        beside = np.sqrt(rng.chisquare(d - np.arange(1, rows)))
        values, vectors = scipy.linalg.eigh_tridiagonal(diagonal, beside)
        inverses = 1 / (gaps[:, None] + (values[-1] - values) / math.sqrt(d - 1))
        first, second = inverses @ vectors[0] ** 2, inverses**2 @ vectors[0] ** 2
        # Against noise of unit size, the spike is 1/√N. So N is the first sum's square.
        total += np.interp(np.log(_NOISES), 2 * np.log(first[::-1]), (first**2 / second)[::-1])
    return total / _DRAWS
