"""Measure how often the 95% intervals of n* and of its exponent hold the truth.

The truth is what a large pool of seeds gives. Each trial draws a few of the pool's seeds at each d.
Run it as `python -m benchmarks.coverage`, which takes some minutes.
"""

from functools import partial

import numpy as np
import pandas as pd

import langevin_averaging as la

from .__main__ import DOCS

POOL, TRIALS, SEEDS, DIMENSIONS = 600, 400, (4, 12, 24), (8, 12, 18, 27)
# Thresholds vary little between data sets for the first, and a lot for the second.
MODELS = {
    "tensor PCA, k = 3": partial(la.tensor_pca, k=3),
    "single-index, h_4": partial(la.single_index, link=la.links.hermite(4)),
}


def coverage(model, rng: np.random.Generator) -> list[dict]:
    limit = {"limit": la.stationary_limit}
    pool = la.scaling(model, limit, d=DIMENSIONS, seeds=POOL)
    runs, rows = pool.metrics[["d", "seed", "n", "overlap"]], []
    for seeds in SEEDS:
        drawn = pd.MultiIndex.from_product(
            [range(TRIALS), DIMENSIONS, range(seeds)], names=["trial", "d", "place"]
        ).to_frame(index=False)
        drawn = drawn.assign(seed=rng.integers(POOL, size=len(drawn))).merge(runs)
        thresholds, exponents = la.thresholds(drawn.assign(seed=drawn["place"]), by="trial")
        truths = (
            thresholds["d"].map(pool.thresholds.set_index("d")["n_star"]),
            pool.exponents["exponent"].item(),
        )
        row = {"seeds": seeds}
        for name, table, truth in zip(
            ("n\\*", "exponent"), (thresholds, exponents), truths, strict=True
        ):
            missed = (table["low"] > truth) | (table["high"] < truth)
            row[f"{name}: covered"] = f"{1 - missed.mean():.0%}"
            row[f"{name}: open"] = f"{(table['low'] + table['high']).isna().mean():.0%}"
        rows.append(row)
    return rows


def main() -> None:
    rng = np.random.default_rng(0)
    rows = [{"case": name} | row for name in MODELS for row in coverage(MODELS[name], rng)]
    pd.DataFrame(rows).to_csv(DOCS / "data/benchmark_coverage.csv", index=False)
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main()
