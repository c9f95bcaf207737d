"""Hold `SingleIndexRegressor` against SIR, SAVE and boosted trees, by held-out R².

Run it as `python -m benchmarks.regression`, which takes some minutes.
"""

import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from threadpoolctl import threadpool_limits

import langevin_averaging as la
from langevin_averaging.measured.link_fit import fit_link
from langevin_averaging.sklearn import SingleIndexRegressor

from .__main__ import DOCS

SEEDS, HELD_OUT, NOISE = 5, 10_000, 0.3


def single_index(link, d: int, rows: int, seed: int):
    """Return correlated and unscaled columns, the labels, and the labels without their noise."""
    problem, truth = la.single_index(d, rows, link, seed, NOISE)
    mixing = np.eye(d) + np.random.default_rng(seed).standard_normal((d, d)) / (2 * d**0.5)
    X = problem.X @ mixing * np.geomspace(1, 1e3, d) + 50
    return X, problem.y.astype(float), problem.link(problem.X @ truth)


def friedman(d: int, rows: int, seed: int):
    (X, y), (_, clean) = (make_friedman1(rows, d, noise=s, random_state=seed) for s in (1, 0))
    return X, y, clean


CASES = [
    ("t²·exp(−t²)", partial(single_index, "square_gaussian"), 60, 20_000),
    ("t²·exp(−t²)", partial(single_index, "square_gaussian"), 20, 4_000),
    ("h_3", partial(single_index, la.links.hermite(3)), 30, 4_000),
    ("abs", partial(single_index, "abs"), 30, 1_000),
    ("linear", partial(single_index, "identity"), 20, 200),
    ("Friedman's first, no single index", friedman, 10, 4_000),
]


def scores(draw, d: int, n: int, seed: int) -> dict[str, float]:
    X, y, clean = draw(d, n + HELD_OUT, seed)
    started = time.process_time()
    ours = SingleIndexRegressor(random_state=seed).fit(X[:n], y[:n])
    seconds = time.process_time() - started
    predicted = {"best possible": clean[n:], "ours": ours.predict(X[n:])}
    problem = la.SingleIndex(X[:n], y[:n], "identity", check=False)
    for name, method in (("SIR", la.baselines.sir), ("SAVE", la.baselines.save)):
        index = X @ method(problem)
        predicted[name] = fit_link(index[:n], y[:n])(index[n:])
    trees = HistGradientBoostingRegressor(max_iter=500, early_stopping=True, random_state=seed)
    for name, model in (("boosted trees", trees), ("linear", LinearRegression())):
        predicted[name] = model.fit(X[:n], y[:n]).predict(X[n:])
    found = {name: r2_score(y[n:], values) for name, values in predicted.items()}
    return found | {"gap": found["best possible"] - found["ours"], "seconds": seconds}


def sliced_runs() -> pd.DataFrame:
    """Return the overlaps of the limit, SIR and SAVE around their thresholds, with noise 1."""
    methods = {"limit": la.stationary_limit, "sir": la.baselines.sir, "save": la.baselines.save}
    named = {name: la.links.get(name) for name in ("identity", "abs", "square_gaussian")}
    runs = []
    for name, link in (named | {f"h_{k}": la.links.hermite(k) for k in (3, 4, 5)}).items():
        with warnings.catch_warnings(action="ignore"):  # the table shows what is censored
            study = la.scaling(partial(la.single_index, link=link), methods, d=[96], most_n=2**17)
        runs.append(study.metrics[["method", "d", "n", "seed", "overlap"]].assign(link=name))
    return pd.concat(runs).assign(version=la.__version__)


def main() -> None:
    sliced_runs().to_parquet(DOCS / "data/runs/benchmark_sliced.parquet", index=False)
    rows = []
    for name, draw, d, n in CASES:
        with threadpool_limits(1):
            runs = pd.DataFrame(scores(draw, d, n, seed) for seed in range(SEEDS))
        row = {"link": name, "d": d, "n": f"{n:,}"}
        row |= (runs.iloc[:, :-2].mean().round(2) + 0).map("{:.2f}".format).to_dict()
        row["our worst gap to the best"] = f"{runs['gap'].max():.3f}"
        rows.append(row | {"our fit (s)": f"{runs['seconds'].median():.1f}"})
    pd.DataFrame(rows).assign(version=la.__version__).to_csv(
        DOCS / "data/benchmark_regression.csv", index=False
    )
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main()
