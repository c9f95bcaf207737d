"""The threshold n*(d), where the mean of overlap² over seeds crosses a level, and its exponent."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..helpers.streams import stream
from . import flags
from .crossing import crossing, leeway
from .naming import CASE, CURVE, KEYS, LEVEL, squares, with_keys
from .search import clearly_above

RESAMPLES = 2000
_TAILS = (0.025, 0.975)
_FLAT_SPAN, _FLAT_RISE = 3.9, 0.1  # a plateau rises by a tenth at most over two rounded doublings


class _Threshold:
    """One curve at one d. Each rung is averaged over the seeds that ran it.

    Attributes:
        deciding: the seeds that ran the rungs next to the crossing. With one there is no interval.
        leeway: how far down and up log n* may lie from its interpolation between those rungs.
    """

    def __init__(self, rows: pd.DataFrame, d: int, level: float) -> None:
        (seeds, seed), (sizes, rung) = (
            pd.factorize(rows[c], sort=True)[::-1] for c in ("seed", "n")
        )
        values, ran = np.zeros((2, len(seeds), len(sizes)))
        values[seed, rung], ran[seed, rung] = squares(rows), 1
        if "samples" in rows and "estimator" in rows and rows["estimator"].iloc[0] == "auto":
            # Its held-out samples count too.
            sizes = rows["samples"].fillna(rows["n"]).groupby(rows["n"]).max()
        self.rows, self.level, self.sizes = rows, level, np.asarray(sizes, float)
        self.seeds, self.means = len(seeds), values.sum(axis=0) / ran.sum(axis=0)
        self._d = d
        self.n_star = float(crossing(self.sizes, self.means, level))
        self.leeway = leeway(self.sizes, self.means, level)
        upper = int(np.argmax(self.means >= level)) if self.n_star < np.inf else len(sizes) - 1
        self.deciding = ran.sum(axis=0)[max(upper - 1, 0) : upper + 1].min()
        # Each d has data of its own, so each is resampled on its own.
        chances = np.full(self.seeds, 1 / self.seeds)
        counts = stream(0, "bootstrap", d).multinomial(self.seeds, chances, RESAMPLES)
        # A sample that draws none of a rung's seeds leaves the rung at its mean.
        self.shifts = counts @ (values - ran * self.means) / np.maximum(counts @ ran, 1)

    @property
    def uncensored(self) -> float:
        """n*, or NaN if it lies off the ladder."""
        return self.n_star if 0 < self.n_star < np.inf else np.nan

    def bounds(self, freedom: float) -> np.ndarray:
        """Return the least and the greatest log n* (2, samples) that each bootstrap sample allows.

        They differ where a sample is censored, which is then known only to lie off the ladder.
        A plain bootstrap is too narrow on few seeds, so its shifts are widened as Student's t is.
        """
        widening = scipy.special.stdtrit(freedom, _TAILS[1]) / scipy.special.ndtri(_TAILS[1])
        widening *= np.sqrt(self.deciding / (self.deciding - 1))
        found = crossing(self.sizes, self.means + widening * self.shifts, self.level)
        with np.errstate(divide="ignore"):
            return np.log([np.minimum(found, self.sizes[-1]), np.maximum(found, self.sizes[0])])

    def plateau(self) -> float:
        """Return the height at which the curve levels off short of clearing the level, or NaN."""
        (far,) = np.nonzero(self.sizes * _FLAT_SPAN <= self.sizes[-1])
        if not len(far):
            return np.nan
        first = far[-1]
        height, rise = self.means[first:].mean(), self.means[-1] - self.means[first]
        rise_error = np.std(self.shifts[:, -1] - self.shifts[:, first])
        # A random direction's overlap² has the mean 1/d, and a standard deviation near √2/d.
        chance = (1 + 3 * np.sqrt(2 / self.seeds)) / self._d
        is_flat = abs(rise) <= _FLAT_RISE * height + rise_error
        return height if is_flat and chance < height <= clearly_above(self.level) else np.nan

    def row(self) -> dict[str, Any]:
        reason = {0.0: "starts above", np.inf: "never crosses"}.get(self.n_star)
        low = high = np.nan
        if self.deciding > 1:
            ends = _interval([1], [self], self.deciding - 1)
            # That n* lies beyond the ladder's edge says no more than `censored_because` does.
            low, high = np.where(ends == np.log(self.sizes[[-1, 0]]), np.nan, np.exp(ends))
        return {
            "n_star": self.uncensored,
            "low": low,
            "high": high,
            "censored": reason is not None,
            "censored_because": reason,
            "plateau": self.plateau() if reason or np.isnan(high) else np.nan,
            "level": self.level,
            "n_min": self.sizes[0],
            "n_max": self.sizes[-1],
            "seeds": self.seeds,
            **flags.of_runs(self.rows).sum().to_dict(),
        }


def _interval(
    weights: Sequence[float], thresholds: Iterable[_Threshold], freedom: float
) -> np.ndarray:
    """Return the 95% interval of a weighted sum of log n*. An open end is NaN.

    The error of interpolation is a bias, which no resampling of seeds shows. So each bootstrap
    sample counts twice: with the greatest bias downwards, and with the greatest upwards.
    """
    bounds, biases = np.zeros((2, RESAMPLES)), np.zeros(2)
    for weight, each in zip(weights, thresholds, strict=True):
        if abs(weight) > 1e-9:  # zero times an open end would be NaN
            bounds += np.sort(weight * each.bounds(freedom), axis=0)
            biases += np.sort(weight * each.leeway)
    ends = np.array(
        [
            np.quantile(np.add.outer(side, biases), tail, method="nearest")
            for side, tail in zip(bounds, _TAILS, strict=True)
        ]
    )
    return np.where(np.isfinite(ends), ends, np.nan)


def of_curves(
    rows: pd.DataFrame, by: list[str], level: float = LEVEL
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the thresholds and exponents of the curves that `by` names, with 95% intervals.

    No run is dropped: one that diverged counts as overlap 0.
    """
    thresholds, exponents = [], []
    for key, curve in rows.groupby(by, dropna=False, sort=False) if by else [((), rows)]:
        names = dict(zip(by, key, strict=True))
        found = {int(d): _Threshold(part, int(d), level) for d, part in curve.groupby("d")}
        own = [names | {"d": d} | found[d].row() for d in found]
        totals = {name: sum(row[name] for row in own) for name in flags.COUNTS}
        thresholds += own
        levels_off = any(not np.isnan(row["plateau"]) for row in own)
        exponents.append(names | _exponent(found, levels_off) | totals)
    return (
        pd.DataFrame(thresholds).astype({"censored_because": "string"}),
        pd.DataFrame(exponents).astype({"caveat": "string"}),
    )


def _exponent(found: dict[int, _Threshold], levels_off: bool) -> dict[str, Any]:
    """Fit log n* on log d over the uncensored d."""
    used = {d: each for d, each in found.items() if not np.isnan(each.uncensored)}
    exponent = low = high = np.nan
    if len(used) >= 2:
        centred = np.log(list(used)) - np.log(list(used)).mean()
        weights = centred / np.sum(centred**2)
        exponent = weights @ np.log([each.n_star for each in used.values()])
        if (freedoms := np.array([each.deciding - 1 for each in used.values()])).all():
            freedom = np.sum(weights**2) ** 2 / np.sum(weights**4 / freedoms)  # Satterthwaite's
            low, high = _interval(weights, used.values(), freedom)
    censored = len(found) - len(used)
    caveats = {
        "no fit": len(used) < 2,
        "plateau at some d": levels_off,
        "two points only": len(used) == 2,
        "censored at most d": censored > len(used),
        "censored at some d": censored > 0,
        "no closed interval": np.isnan(low + high),
    }
    return {
        "exponent": exponent,
        "low": low,
        "high": high,
        "d_min": float(min(used, default=np.nan)),
        "d_max": float(max(used, default=np.nan)),
        "dimensions": len(used),
        "censored_dimensions": censored,
        "caveat": next((text for text, applies in caveats.items() if applies), None),
    }


def fit(metrics: pd.DataFrame, level: float = LEVEL) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Do so for the workflow's metrics, and hold each threshold against that of `limit`."""
    metrics = with_keys(metrics)
    thresholds, exponents = of_curves(metrics, [*CURVE, *KEYS], level)
    data_set, limits = ["experiment", *CASE, "model_keys", "d"], metrics.query("method == 'limit'")
    limits = limits[limits["function"].isna()] if "function" in limits else limits
    ratios = [
        _over_limit(part, part[data_set].head(1).merge(limits), int(d), level)
        for _, curve in metrics.groupby([*CURVE, *KEYS], dropna=False, sort=False)
        for d, part in curve.groupby("d")
    ]
    thresholds[["over_limit", "over_limit_low", "over_limit_high"]] = ratios
    thresholds, exponents = (
        table[[*table.columns.drop(KEYS), *KEYS]].astype({"link": "string"})
        for table in (thresholds, exponents)
    )
    return thresholds, exponents


def _over_limit(own: pd.DataFrame, limits: pd.DataFrame, d: int, level: float) -> list[float]:
    """Return n* over the limit's, on the seeds that both ran. The bootstrap keeps them paired."""
    shared = set(own["seed"]) & set(limits["seed"])
    lazy = "lazy" in own and own["lazy"].any()  # each run then has a tensor of its own
    if own["method"].iloc[0] == "limit" or lazy or not shared:
        return [np.nan] * 3
    pair = [_Threshold(rows[rows["seed"].isin(shared)], d, level) for rows in (own, limits)]
    ends = np.full(2, np.nan)
    if freedom := min(each.deciding for each in pair) - 1:
        ends = _interval([1, -1], pair, freedom)
    return [pair[0].uncensored / pair[1].uncensored, *np.exp(ends)]
