"""The scikit-learn estimator, the sliced methods, and rows that are not independent."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator
from statsmodels.regression import dimred

import langevin_averaging as la
from langevin_averaging import sklearn as ours
from langevin_averaging.measured.link_fit import fit_link
from langevin_averaging.measured.repeats import clusters
from langevin_averaging.sklearn import SingleIndexRegressor


def measured(link, d, n, seed=0):
    """Return correlated, unscaled columns, the labels, and the best predictions."""
    problem, truth = la.single_index(d, n, link, seed, noise=0.3)
    mixing = np.eye(d) + np.random.default_rng(seed).standard_normal((d, d)) / (2 * d**0.5)
    X = problem.X @ mixing * np.geomspace(1, 1e3, d) + 50
    return X, problem.y.astype(float), problem.link(problem.X @ truth)


def shortfall(model, X, y, best, n):
    """Return how far the held-out R² is below the best possible."""
    return (
        1 - np.mean((y - best)[n:] ** 2) / y[n:].var() - model.fit(X[:n], y[:n]).score(X[n:], y[n:])
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_scikit_learns_checks():
    check_estimator(SingleIndexRegressor())


@pytest.mark.parametrize(
    ("link", "start"),
    [
        ("square_gaussian", "limit"),
        ("abs", "limit"),
        ("-t^3", "limit"),
        ("-abs(t)", "langevin"),
    ],
)
def test_it_comes_near_the_best_possible_fit(link, start):
    model = SingleIndexRegressor(start=start, random_state=0)
    X, y, best = measured(link, 10, 6000)
    assert shortfall(model, X, y, best, 3000) < 0.03
    index = model.transform(X[:3000])
    assert index.shape == (3000, 1) and (index.mean(), index.var()) == pytest.approx(
        (0, 1), abs=1e-9
    )
    assert np.allclose(index[:, 0], X[:3000] @ model.coef_ + model.intercept_)


def test_on_a_linear_truth_it_is_as_good_as_linear_regression():
    for seed in range(3):
        data = measured("identity", 15, 3200, seed)
        models = SingleIndexRegressor(random_state=0), LinearRegression()
        assert np.subtract(*(shortfall(model, *data, 200) for model in models)) < 0.02


def test_a_refinement_that_predicts_worse_is_not_kept(monkeypatch):
    monkeypatch.setattr(ours, "refine", lambda X, y, counts, direction: np.roll(direction, 1))
    X, y, _ = measured("identity", 6, 500)
    model = SingleIndexRegressor(random_state=0).fit(X, y)
    assert not model.refined_ and model.score(X, y) > 0.85


def test_it_takes_an_encoders_constant_and_collinear_columns_in_a_pipeline():
    X, y, _ = measured("abs", 4, 600)
    frame = pd.DataFrame(X).add_prefix("x").assign(site=list("abc") * 200, same=1.5)
    encoder = make_column_transformer((OneHotEncoder(), ["site"]), remainder="passthrough")
    pipeline = make_pipeline(encoder, SingleIndexRegressor(random_state=0))
    assert cross_val_score(pipeline, frame, y, cv=3).min() > 0.7
    assert pipeline.fit(frame, y)[-1].coef_[-1] == 0


def test_a_link_goes_on_as_a_line_and_a_constant_index_gives_the_mean():
    t = np.linspace(-1, 1, 50)
    assert fit_link(t, 3 * t + 1)(np.array([-5, 0.3, 9])) == pytest.approx([-14, 1.9, 28], rel=1e-4)
    assert fit_link(0 * t, t + 2)(t) == pytest.approx(2)


@pytest.mark.parametrize(
    ("method", "theirs", "link"),
    [
        (la.baselines.sir, lambda y, X: dimred.SIR(y, X).fit(slice_n=60), "t^3"),
        (la.baselines.save, lambda y, X: dimred.SAVE(y, X).fit(slice_n=60), "abs"),
    ],
    ids=["sir", "save"],
)
def test_the_sliced_methods_agree_with_statsmodels(method, theirs, link):
    X, y, _ = measured(link, 6, 600)
    expected, problem = theirs(y, X).params.T, la.SingleIndex(X, y, link, check=False)
    assert abs(method(problem) @ expected[0]) == pytest.approx(np.linalg.norm(expected[0]))
    plane = method(problem, rank=2)
    assert np.allclose(expected[:2] @ plane.T @ plane, expected[:2], atol=1e-6)


def test_the_link_picks_their_sign_and_tied_labels_share_a_slice():
    problem, truth = la.single_index(8, 2000, "-t")
    assert la.baselines.sir(problem) @ truth > 0.95
    order = np.argsort(problem.X[:, 0])  # a split of equal labels would find this column
    signs = la.SingleIndex(problem.X[order], np.sign(problem.y[order]), "-t")
    assert la.baselines.sir(signs) @ truth > 0.95


def test_rare_classes_get_slices_of_their_own():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((3000, 5))
    y = (X[:, 0] > 1.75) + 2.0 * (X[:, 0] < -1.75)  # 92%, 4% and 4%. The rare ones cancel in a mean
    assert abs(la.baselines.sir(la.SingleIndex(X, y, "t", check=False))[0]) > 0.99


def test_a_frame_and_a_series_in_two_orders_are_refused_everywhere():
    X, y, _ = measured("identity", 3, 50)
    X, y = pd.DataFrame(X), pd.Series(y)
    for use in (
        la.standardise,
        la.standardise(X, y).transform,
        SingleIndexRegressor().fit,
        SingleIndexRegressor(random_state=0).fit(X, y).score,
        lambda X, y: la.SingleIndex(X, y, "t"),
        lambda X, y: la.signal_test(np.ones(3), X, y),
    ):
        with pytest.raises(ValueError, match="same index in different orders"):
            use(X, y.sort_values())
    assert np.allclose(la.standardise(X, y).transform(X), la.standardise(X, y).X)


def test_equal_inputs_stay_together_unless_groups_are_given():
    X = np.array([[0.0, 1], [2, 3], [-0.0, 1], [4, 5], [6, 7]])
    assert list(clusters(X)) == [0, 1, 0, 2, 3]
    assert list(clusters(X, np.array(list("dbcca")))) == [0, 1, 2, 2, 3]
    assert clusters(np.tile(X, (20, 1))[:, [0, 1, 1]]).max() == 3
    assert clusters(np.tile(np.eye(4), (50, 1))).max() == 3


@pytest.mark.parametrize("decimals", [0, 1, 2, 3])
def test_rows_that_share_some_values_by_chance_stay_apart(decimals):
    X = np.random.default_rng(0).normal(0, 3, (500, 6)).round(decimals)
    assert clusters(X).max() + 1 == len(np.unique(X, axis=0))


def with_visits(units):
    return np.column_stack([np.repeat(units, 6, axis=0), np.tile(range(6), len(units))])


REPEATED = {
    "age and sex": lambda rng: np.repeat(rng.integers([20, 0], [60, 2], (35, 2)), 6, axis=0),
    "rounded": lambda rng: np.repeat(rng.normal(0, 2, (35, 2)).round(), 6, axis=0),
    "visits": lambda rng: with_visits(rng.standard_normal((35, 4))),
    "visits, two columns": lambda rng: with_visits(rng.standard_normal((35, 2))),
}


@pytest.mark.parametrize("draw", REPEATED.values(), ids=REPEATED)
def test_repeated_units_give_no_false_signal(draw):
    rejected = 0
    for seed in range(100):
        X = draw(rng := np.random.default_rng(seed))
        y = np.repeat(rng.standard_normal(35), 6) + 0.1 * rng.standard_normal(210)
        rejected += la.signal_test(rng.standard_normal(X.shape[1]), X, y, permutations=19) <= 0.05
    assert rejected <= 12  # 3 standard deviations above 5


def test_the_visits_of_a_unit_are_held_out_together():
    for seed in range(3):
        units = (rng := np.random.default_rng(seed)).standard_normal((235, 5))
        X, y = with_visits(units), np.repeat(units[:, 0] + 0.5 * rng.standard_normal(235), 6)
        y += 0.05 * rng.standard_normal(len(y))
        models = SingleIndexRegressor(random_state=0), LinearRegression()
        ours, line = (m.fit(X[:210], y[:210]).score(X[210:], y[210:]) for m in models)
        assert ours > line - 0.05


def test_units_that_are_measured_five_times_count_once():
    for seed in range(3):
        X = (rng := np.random.default_rng(seed)).standard_normal((540, 5))
        y, rows = X[:, 0] + 0.5 * rng.standard_normal(540), np.repeat(np.arange(40), 5)
        labels = y[rows] + 0.1 * rng.standard_normal(200)
        models = SingleIndexRegressor(random_state=0), LinearRegression()
        ours, line = (m.fit(X[rows], labels).score(X[40:], y[40:]) for m in models)
        assert ours > line - 0.05


def unevenly_repeated(seed):
    """Return 20 settings measured 100 times and 60 once, then other inputs and their true means."""
    X = (rng := np.random.default_rng(seed)).standard_normal((2080, 10))
    means, rows = X.sum(axis=1) / 10**0.5, np.r_[np.repeat(np.arange(20), 100), 20:80]
    return X[rows], means[rows] + 2 * rng.standard_normal(len(rows)), X[80:], means[80:]


@pytest.mark.parametrize("seed", range(3))
def test_a_setting_weighs_as_much_as_it_was_measured(seed):
    X, y, others, means = unevenly_repeated(seed)
    models = SingleIndexRegressor(random_state=0), LinearRegression()
    ours, line = (model.fit(X, y).score(others, means) for model in models)
    assert ours > line - 0.05


def test_a_link_trusts_a_mean_of_many_rows_more_than_one_row():
    t, counts = np.linspace(-2, 2, 81), np.where(np.arange(81) % 4, 1, 400)
    y = np.tanh(t) + np.random.default_rng(0).normal(0, 1 / np.sqrt(counts))
    assert np.abs(fit_link(t, y, counts)(t) - np.tanh(t)).max() < 0.15  # 3 errors of a mean


def test_a_third_argument_of_fit_is_not_taken_for_groups():
    X, y, _ = measured("identity", 3, 50)
    with pytest.raises(TypeError, match="positional"):
        SingleIndexRegressor().fit(X, y, np.ones(50))


@pytest.mark.parametrize("repeats", [4, 30])
def test_it_fits_a_grid_of_inputs_without_noise(repeats):
    X = np.tile([[a, b] for a in (-1, 0, 1) for b in (-1, 0, 1)], (repeats, 1))
    y = X.sum(axis=1) ** 2
    assert SingleIndexRegressor(random_state=0).fit(X, y).score(X, y) > 0.95


def test_copies_and_tiny_tables_do_not_make_the_link_interpolate():
    for seed in range(3):
        X = (rng := np.random.default_rng(seed)).standard_normal((560, 3))
        y = X[:, 0] + rng.standard_normal(560)
        for rows in (np.tile(np.arange(60), 5), np.arange(14)):
            models = SingleIndexRegressor(random_state=0), LinearRegression()
            ours, line = (m.fit(X[rows], y[rows]).score(X[60:], y[60:]) for m in models)
            assert ours > line - 0.15
