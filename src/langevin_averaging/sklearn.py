"""A single-index model as a scikit-learn estimator. It needs the extra `sklearn`."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from . import links, sphere
from .baselines import sir, stationary_limit
from .dynamics.langevin import langevin
from .estimators import estimate
from .helpers import checks
from .helpers.errors import NoDirectionError
from .helpers.threads import one_thread
from .measured.link_fit import fit_line, fit_link, least_squares, refine
from .measured.repeats import clusters, merge_repeats
from .measured.whitening import standardise_what_varies
from .models.single_index import SingleIndex

try:
    from sklearn import base, model_selection, utils
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("this needs scikit-learn 1.6: install langevin-averaging[sklearn]") from error

# The degree of a Hermite link, and the labels' sign. An even link finds a valley, and not a ridge.
_HERMITE = {
    "h_1": (1, 1),
    "h_2": (2, 1),
    "-h_2": (2, -1),
    "h_3": (3, 1),
    "h_4": (4, 1),
    "-h_4": (4, -1),
}
_LINE = "linear regression"
_FOLDS, _ENOUGH_ROWS = 5, 500  # further folds are scored until so many rows have been held out
_MOST_LEVERAGE = 0.4  # a row with more sets a coefficient all but alone

Finder = Callable[..., np.ndarray]  # a direction from X, y and perhaps the rows' counts
Start = Callable[[np.ndarray], np.ndarray]  # a direction from the rows at these places
Splits = Iterator[tuple[np.ndarray, np.ndarray]]


class _White(NamedTuple):
    X: np.ndarray  # (n, rank), without the combinations of columns that are constant
    y: np.ndarray
    to_columns: np.ndarray  # (d, rank), from a direction to coefficients of the columns


class SingleIndexRegressor(
    base.ClassNamePrefixFeaturesOutMixin,
    base.TransformerMixin,
    base.RegressorMixin,
    base.BaseEstimator,
):
    """Fit y ≈ link(x·coef), where both the link and the coefficients are unknown.

    The columns are whitened. Averaging, under each Hermite link up to degree 4, sliced inverse
    regression and linear regression each give a start, which local search refines. The start that
    predicts held-out rows best, refined or not, is then fitted on all rows, if it clearly beats a
    straight line.

    Args:
        start: 'limit' for the closed form that Algorithm 1 converges to, or 'langevin' for
            Algorithm 1 itself, which is slower.
        random_state: of the split, and of Algorithm 1.

    Attributes:
        coef_, intercept_: the index is `X @ coef_ + intercept_`, of mean 0 and variance 1.
        link_: the fitted function of the index.
        start_, refined_: the start that won, and whether it was refined. It does not tell k.
    """

    def __init__(self, *, start: str = "limit", random_state: Any = None) -> None:
        self.start, self.random_state = start, random_state

    @one_thread()
    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Rows that share a value of `groups`, or else repeat a unit, are held out together."""
        checks.one_of("start", self.start, ("limit", "langevin"))
        for column in (y, groups):
            checks.same_rows(X, column)
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        utils.check_consistent_length(X, groups)
        seed = int(utils.check_random_state(self.random_state).randint(2**31))
        together = clusters(X, None if groups is None else np.asarray(groups, str))
        # Equal rows become one with their weight, or a link would take copies for evidence.
        kept, y, counts = merge_repeats(X, y.astype(np.float64), together)
        data = _whitened(X[kept], y)
        self.start_, self.refined_, direction = _LINE, False, np.ones(0)
        if data.X.size and len(X) < 5 * (X.shape[1] + 3):  # too few to tell a curve from chance
            direction = _or_any(_by_least_squares, data.X, data.y, counts)
        elif data.X.size:
            starts = self._starts(X[kept], data, counts, seed)
            direction = self._search(data.X, data.y, counts, starts, together[kept], seed)
        rising = np.cov(data.X @ direction, data.y, ddof=0, fweights=counts)[0, 1] >= 0
        coef = data.to_columns @ (direction if rising else -direction)
        self.coef_ = coef / (np.std(X @ coef) or 1)
        self.intercept_ = -float(np.mean(X @ self.coef_))
        index = X[kept] @ self.coef_ + self.intercept_
        self.link_ = _link(self.start_, self.refined_, index, y, counts)
        self._n_features_out = 1  # scikit-learn's mixin names the index by it
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the index (n, 1)."""
        return self._index(X)[:, None]

    def predict(self, X: Any) -> np.ndarray:
        index = self._index(X)
        return self.link_(index)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R². Unlike scikit-learn's own, refuse a frame and a series in two orders."""
        checks.same_rows(X, y)
        return super().score(X, y, sample_weight)

    def _index(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_

    def _starts(
        self, X: np.ndarray, data: _White, counts: np.ndarray, seed: int
    ) -> dict[str, Start]:
        starts: dict[str, Start] = {
            _LINE: lambda rows: _or_any(_by_least_squares, data.X[rows], data.y[rows], counts[rows])
        }
        # Far values would take over the moments, so only the line and local search see them.
        near = _whitened(_without_far_values(X), data.y)
        to_white = data.X.T @ (X - X.mean(axis=0)) @ near.to_columns

        def start(method: Finder, rows: np.ndarray) -> np.ndarray:
            return sphere.normalise(to_white @ _or_any(method, near.X[rows], near.y[rows]))

        if near.X.shape[1] > 1:
            for name, (k, sign) in _HERMITE.items():
                starts[name] = partial(start, partial(self._averaged, k, sign, seed))
            starts["sir"] = partial(start, _by_slices)
        return starts

    def _search(
        self,
        X: np.ndarray,
        y: np.ndarray,
        counts: np.ndarray,
        starts: dict[str, Start],
        together: np.ndarray,
        seed: int,
    ) -> np.ndarray:
        squares, directions = defaultdict(list), defaultdict(list)
        splits = list(_splits(X, counts, together, seed))
        for used, held_out in splits:
            rows, labels, weights = X[used], y[used], counts[used]
            for name, start in starts.items():
                found = start(used)
                better = refine(rows, labels, weights, found)
                for refined, direction in ((False, found), (True, better)):
                    link = _link(name, refined, rows @ direction, labels, weights)
                    squares[name, refined].append(
                        (link(X[held_out] @ direction) - y[held_out]) ** 2
                    )
                    directions[name, refined].append(direction)
        scored = np.concatenate([held_out for _, held_out in splits])
        shares = counts[scored] / counts[scored].sum()
        # Small errors count by their square and large ones by their size, lest one row decide.
        usual = shares @ np.concatenate(squares[_LINE, False])
        errors = {each: np.sqrt(usual + np.concatenate(squares[each])) for each in squares}
        best = min(errors, key=lambda each: shares @ errors[each])
        # Among so many, one may beat the line by chance: ask for a standard error, by clusters.
        gains = errors[_LINE, False] - errors[best]
        gain = shares @ gains
        if gain <= np.linalg.norm(np.bincount(together[scored], shares * (gains - gain))):
            best = _LINE, False
        self.start_, self.refined_ = best
        # The start on all rows could lie in another basin than those that won.
        finalists = [starts[self.start_](np.arange(len(y))), *directions[best]]
        if self.refined_:
            finalists = [refine(X, y, counts, each) for each in finalists]

        def error(direction: np.ndarray) -> float:
            link = _link(*best, X @ direction, y, counts)
            return counts @ (link(X @ direction) - y) ** 2

        return min(finalists, key=error)

    def _averaged(self, k: int, sign: int, seed: int, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        problem = SingleIndex(X, sign * y, links.hermite(k), check=False)
        if self.start == "limit":
            return stationary_limit(problem)
        return estimate(langevin(problem, seed=seed, tolerance=0.1, batch_size="auto"), k=k)


def _whitened(X: np.ndarray, y: np.ndarray) -> _White:
    data = standardise_what_varies(X, y)
    variances, axes = np.linalg.eigh(data.X.T @ data.X / len(y))
    axes = axes[:, variances > 0.5]  # the others are 0
    return _White(data.X @ axes, data.y, data.to_original(np.eye(X.shape[1])).T @ axes)


def _without_far_values(X: np.ndarray) -> np.ndarray:
    """Put the median for what lies beyond 5 standard deviations, as the bulk of a column has them.

    A level that under a tenth of the rows have is far too.
    """
    lower, middle, upper = np.quantile(X, [0.1, 0.5, 0.9], axis=0, method="nearest")
    return np.where(np.abs(X - middle) <= 2 * (upper - lower), X, middle)


def _splits(white: np.ndarray, counts: np.ndarray, together: np.ndarray, seed: int) -> Splits:
    """Yield the rows to fit on, and those to score on."""
    if (count := len(np.unique(together))) < 2:
        raise ValueError("groups must have at least 2 values, so that one can be held out")
    # The final fit has to bear such a row, and the others could not predict it: never hold it out.
    weighted = np.sqrt(counts)[:, None] * (white - np.average(white, axis=0, weights=counts))
    alone = np.flatnonzero(np.sum(np.linalg.qr(weighted).Q ** 2, axis=1) > _MOST_LEVERAGE)
    folds = model_selection.GroupKFold(min(_FOLDS, count), shuffle=True, random_state=seed)
    scored = -(-_ENOUGH_ROWS * _FOLDS // len(white))
    for used, held_out in islice(folds.split(white, groups=together), scored):
        yield np.union1d(used, alone), np.setdiff1d(held_out, alone)


def _link(
    start: str, refined: bool, index: np.ndarray, y: np.ndarray, counts: np.ndarray
) -> Callable[..., Any]:
    fit = fit_line if start == _LINE and not refined else fit_link
    return fit(index, y, counts)


def _by_least_squares(X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return sphere.leading_direction(least_squares(X, y, counts)[1])


def _by_slices(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return sir(SingleIndex(X, y, "identity", check=False))


def _or_any(method: Finder, X: np.ndarray, *labels: np.ndarray) -> np.ndarray:
    """Constant labels prefer no direction, and then any will do."""
    with suppress(NoDirectionError):
        return method(X, *labels)
    return np.eye(X.shape[1])[0]
