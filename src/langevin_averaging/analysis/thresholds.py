"""The threshold n*(d), where the mean of overlap² over seeds crosses ½, and its exponent in d."""

from typing import Any

import numpy as np
import pandas as pd

from ..streams import stream
from .curves import CASE, CURVE, KEYS, squares, with_keys

RESAMPLES = 2000

# A row of the table, and n* in each bootstrap sample, or None if one seed alone decides it.
_Threshold = tuple[dict[str, Any], np.ndarray | None]


def crossing(sizes: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Return where `means` (..., rungs) first reaches ½, interpolated in log n.

    A ladder that starts above ½ gives 0, and one that never gets there gives infinity.
    """
    above = means >= 0.5
    upper = np.maximum(above.argmax(axis=-1), 1)[..., None] % len(sizes)
    before, after = (np.take_along_axis(means, i, axis=-1)[..., 0] for i in (upper - 1, upper))
    low, high = np.log(sizes[upper[..., 0] - 1]), np.log(sizes[upper[..., 0]])
    with np.errstate(all="ignore"):  # the censored cases are replaced below
        inside = np.exp(low + (0.5 - before) / (after - before) * (high - low))
    return np.where(above[..., 0], 0.0, np.where(above.any(axis=-1), inside, np.inf))


def slope(dimensions: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Fit log n* (..., dimensions) on log d over the uncensored points; NaN with fewer than two."""
    used = np.isfinite(thresholds) & (thresholds > 0)
    x, y = np.log(dimensions), np.log(np.where(used, thresholds, 1.0))
    with np.errstate(all="ignore"):
        centred = used * (x - (used * x).sum(-1, keepdims=True) / used.sum(-1, keepdims=True))
        fitted = (centred * y).sum(-1) / (centred**2).sum(-1)
    return np.where(used.sum(-1) >= 2, fitted, np.nan)


def fit(metrics: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the thresholds and exponents of every curve, with 95% intervals over seeds.

    No run is dropped: one that diverged counts as overlap 0.
    """
    metrics = with_keys(metrics)
    thresholds, exponents, all_limits = [], [], metrics[metrics["method"] == "limit"]
    for key, curve in metrics.groupby(CURVE, dropna=False, sort=False):
        names = dict(zip(CURVE, key, strict=True))
        by_dimension = {int(d): _threshold(rows, int(d)) for d, rows in curve.groupby("d")}
        keys = dict(curve[KEYS].iloc[0])
        limits = curve[["experiment", *CASE, "model_keys"]].head(1).merge(all_limits)
        for d, (row, _) in by_dimension.items():
            own, limit = (rows[rows["d"] == d] for rows in (curve, limits))
            thresholds.append(names | {"d": d} | row | _over_limit(own, limit, d) | keys)
        exponents.append(names | _exponent(by_dimension) | keys)
    text = {"link": "string"}
    return (
        pd.DataFrame(thresholds).astype(text | {"censored_because": "string"}),
        pd.DataFrame(exponents).astype(text),
    )


def _threshold(rows: pd.DataFrame, d: int) -> _Threshold:
    # Two ladders of one curve may differ in seeds and rungs; each rung has the seeds that ran it.
    table = rows.assign(square=squares(rows)).pivot_table(
        index="seed", columns="n", values="square"
    )
    # `auto` also uses held-out samples, and they count.
    counted = rows.groupby("n")["samples"].max() if rows["estimator"].iloc[0] == "auto" else None
    sizes = (table.columns if counted is None else counted[table.columns]).to_numpy(float)
    values, ran = table.fillna(0).to_numpy(), table.notna().to_numpy()
    means = values.sum(axis=0) / ran.sum(axis=0)
    n_star = float(crossing(sizes, means))
    seeds = len(values)
    # Each d has data of its own, so each is resampled on its own.
    counts = stream(0, "bootstrap", d).multinomial(seeds, np.full(seeds, 1 / seeds), RESAMPLES)
    drawn = counts @ ran
    # A sample that draws none of a rung's seeds leaves the rung at its mean.
    resampled = crossing(sizes, np.where(drawn > 0, counts @ values / np.maximum(drawn, 1), means))
    upper = int(np.argmax(means >= 0.5)) if n_star < np.inf else len(sizes) - 1
    varies = ran.sum(axis=0)[max(upper - 1, 0) : upper + 1].min() > 1
    low, high = np.quantile(resampled, [0.025, 0.975], method="nearest")
    reason = {0.0: "starts above", np.inf: "never crosses"}.get(n_star)
    row = {
        "n_star": np.nan if reason else n_star,
        "low": low if 0 < low < np.inf and varies else np.nan,
        "high": high if 0 < high < np.inf and varies else np.nan,
        "censored": reason is not None,
        "censored_because": reason,
        "n_min": sizes[0],
        "n_max": sizes[-1],
        "seeds": seeds,
        "runs": len(rows),
        "flagged": int((rows["status"] != "ok").sum()),
    }
    return row, resampled if varies else None


def _over_limit(own: pd.DataFrame, limits: pd.DataFrame, d: int) -> dict[str, float]:
    """Return n* over the limit's, on the seeds that both ran. The bootstrap keeps them paired."""
    names = ["over_limit", "over_limit_low", "over_limit_high"]
    shared = set(own["seed"]) & set(limits["seed"])
    if own["method"].iloc[0] == "limit" or not shared:
        return dict.fromkeys(names, np.nan)
    (ours, above), (theirs, below) = (
        _threshold(rows[rows["seed"].isin(shared)], d) for rows in (own, limits)
    )
    ends = np.full(2, np.nan)
    if above is not None and below is not None:
        with np.errstate(all="ignore"):
            ratios = above / below
        # A sample in which both are censored could lie on either side, so it widens both ends.
        sides = (np.where(np.isnan(ratios), side, ratios) for side in (0, np.inf))
        ends[:] = [
            np.quantile(side, level, method="nearest")
            for side, level in zip(sides, (0.025, 0.975), strict=True)
        ]
    ends[(ends == 0) | (ends == np.inf)] = np.nan
    return dict(zip(names, [ours["n_star"] / theirs["n_star"], *ends], strict=True))


def _exponent(by_dimension: dict[int, _Threshold]) -> dict[str, Any]:
    rows = [row for row, _ in by_dimension.values()]
    used = {d: pair for d, pair in by_dimension.items() if not pair[0]["censored"]}
    exponent = low = high = np.nan
    if len(used) >= 2:
        dimensions = np.array(list(used), float)
        exponent = float(slope(dimensions, np.array([row["n_star"] for row, _ in used.values()])))
        samples = [resampled for _, resampled in used.values() if resampled is not None]
        if len(samples) == len(used):
            low, high = np.nanquantile(slope(dimensions, np.column_stack(samples)), [0.025, 0.975])
    return {
        "exponent": exponent,
        "low": low,
        "high": high,
        "d_min": float(min(used, default=np.nan)),
        "d_max": float(max(used, default=np.nan)),
        "dimensions": len(used),
        "censored_dimensions": len(rows) - len(used),
        "runs": sum(row["runs"] for row in rows),
        "flagged": sum(row["flagged"] for row in rows),
    }
