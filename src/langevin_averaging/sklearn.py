"""A single-index model as a scikit-learn estimator. It needs the extra `sklearn`."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, Self

import numpy as np

from . import checks, links, sphere
from .analysis.link_fit import fit_link, refine
from .baselines import sir, stationary_limit
from .dynamics.langevin import langevin
from .errors import NoDirectionError
from .estimators import estimate
from .models.repeats import clusters
from .models.single_index import SingleIndex
from .models.whitening import standardise_what_varies
from .threads import one_thread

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

Start = Callable[[np.ndarray, np.ndarray], np.ndarray]


class SingleIndexRegressor(
    base.ClassNamePrefixFeaturesOutMixin,
    base.TransformerMixin,
    base.RegressorMixin,
    base.BaseEstimator,
):
    """Fit y ≈ link(x·coef), where both the link and the coefficients are unknown.

    The columns are whitened. Averaging, under each Hermite link up to degree 4, and sliced inverse
    regression each give a start, which local search refines. The start that predicts held-out
    rows best, refined or not, is then fitted on all rows, if it clearly beats a straight line.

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
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows that share a value of `groups`, or are copies, are held out together."""
        checks.one_of("start", self.start, ("limit", "langevin"))
        for column in (y, groups):
            checks.same_rows(X, column)
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        utils.check_consistent_length(X, groups)
        seed = int(utils.check_random_state(self.random_state).randint(2**31))
        data = standardise_what_varies(X, y := y.astype(np.float64))
        variances, axes = np.linalg.eigh(data.X.T @ data.X / len(y))
        axes = axes[:, variances > 0.5]  # the others are 0
        white = data.X @ axes
        self.start_, self.refined_, direction = _LINE, False, np.ones(0)
        if axes.size:
            together = clusters(X, y, None if groups is None else np.asarray(groups, str))
            direction = self._search(white, data.y, together, seed)
        direction = direction if data.y @ white @ direction >= 0 else -direction
        self.coef_ = data.to_original(axes @ direction)
        self.intercept_ = -float(np.mean(X @ self.coef_))
        self.link_ = fit_link(X @ self.coef_ + self.intercept_, y, straight=self.start_ == _LINE)
        self._n_features_out = 1  # scikit-learn's mixin names the index by it
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the index (n, 1)."""
        return self._index(X)[:, None]

    def predict(self, X: Any) -> np.ndarray:
        index = self._index(X)
        return self.link_(index)

    def _index(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_

    def _search(self, X: np.ndarray, y: np.ndarray, together: np.ndarray, seed: int) -> np.ndarray:
        if (count := len(np.unique(together))) < 2:
            raise ValueError("groups must have at least 2 values, so that one can be held out")
        if len(y) < 5 * (X.shape[1] + 3):  # too few rows to tell a curve from chance
            return _or_any(_by_least_squares, X, y)
        starts: dict[str, Start] = {_LINE: _by_least_squares}
        if X.shape[1] == 1:
            starts["none"] = _by_least_squares
        else:
            starts |= {name: partial(self._averaged, *_HERMITE[name], seed) for name in _HERMITE}
            starts["sir"] = _by_slices
        folds = model_selection.GroupKFold(min(_FOLDS, count), shuffle=True, random_state=seed)
        scored = -(-_ENOUGH_ROWS * _FOLDS // len(y))
        tried: dict[tuple[str, bool], list[tuple[np.ndarray, np.ndarray]]] = {}
        for used, held_out in islice(folds.split(X, groups=together), scored):
            rows, labels = X[used], y[used]
            for name, start in starts.items():
                found = _or_any(start, rows, labels)
                for refined in (False,) if start is _by_least_squares else (False, True):
                    found = refine(rows, labels, found) if refined else found
                    link = fit_link(rows @ found, labels, straight=name == _LINE)
                    squares = (link(X[held_out] @ found) - y[held_out]) ** 2
                    tried.setdefault((name, refined), []).append((squares, found))
        errors = {each: np.concatenate([squares for squares, _ in tried[each]]) for each in tried}
        best = min(errors, key=lambda each: errors[each].mean())
        # Among so many, one may beat the line by chance: ask for a standard error.
        gains = errors[_LINE, False] - errors[best]
        if gains.mean() > gains.std() / np.sqrt(len(gains)):
            self.start_, self.refined_ = best
        if not self.refined_:
            return _or_any(starts[self.start_], X, y)
        # The start on all rows could lie in another basin than the one that won.
        return refine(X, y, min(tried[best], key=lambda each: each[0].mean())[1])

    def _averaged(self, k: int, sign: int, seed: int, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        problem = SingleIndex(X, sign * y, links.hermite(k), check=False)
        if self.start == "limit":
            return stationary_limit(problem)
        return estimate(langevin(problem, seed=seed, tolerance=0.1, batch_size="auto"), k=k)


def _by_least_squares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return sphere.leading_direction(np.linalg.lstsq(X - X.mean(axis=0), y - y.mean(), 1e-8)[0])


def _by_slices(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return sir(SingleIndex(X, y, "identity", check=False))


def _or_any(start: Start, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Constant labels prefer no direction, and then any will do."""
    with suppress(NoDirectionError):
        return start(X, y)
    return np.eye(X.shape[1])[0]
