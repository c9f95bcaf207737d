"""Online SGD's predicted threshold and its best rate, against runs and against closed forms."""

import math

import numpy as np
import pandas as pd
import pytest
import scipy

import langevin_averaging as la
from langevin_averaging.baselines import online_sgd, smoothed_sgd
from langevin_averaging.curves.naming import to_column
from langevin_averaging.curves.predicted import at_settings
from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.sphere import hidden_direction
from langevin_averaging.theory import online_rate, online_threshold
from langevin_averaging.workflow.config import schema
from langevin_averaging.workflow.planning.plan import Plan

H3, H4, H5 = (la.links.hermite(k) for k in (3, 4, 5))


def mean_square(d, law, lr, n, runs=500):
    """Return the mean overlap² of real runs, and its standard error."""
    assert n < 20_000  # a wrong prediction should fail, and not run for hours
    sampler, theta_star = la.Sampler(d, **law, seed=0), hidden_direction(d, 0)
    ends = [online_sgd(sampler, n=round(n), lr=lr, seed=seed) for seed in range(runs)]
    squares = (np.array(ends) @ theta_star) ** 2
    return squares.mean(), scipy.stats.sem(squares)


@pytest.mark.parametrize(
    ("d", "law", "lr"),
    [
        (20, {"k": 3}, 0.022),
        (10, {"k": 5}, "best"),
        (40, {"k": 1}, None),
        (10, {"link": H3, "noise": 0.5}, 0.006),
        (6, {"link": "square_gaussian", "noise": 0}, "best"),
        (3, {"link": "relu", "noise": 2}, 0.02),
        (5, {"link": H4}, None),  # the default rate has begun to fall by then
    ],
)
def test_runs_reach_one_half_at_the_predicted_threshold(d, law, lr):
    mean, error = mean_square(d, law, lr, online_threshold(d, **law, lr=lr))
    assert mean == pytest.approx(0.5, abs=3.5 * error)


def test_a_rate_at_which_jumps_throw_the_iterate_off_has_no_threshold():
    d, law, lr = 10, {"link": H3, "noise": 0.5}, 0.016
    assert online_threshold(d, **law, lr=lr) == math.inf
    for n in (300, 3000):
        mean, error = mean_square(d, law, lr, n, runs=300)
        assert mean + 2 * error < 0.5


@pytest.mark.parametrize(
    ("law", "k"), [({"k": 2}, 2), ({"k": 5}, 5), ({"link": H5}, 5), ({"link": "abs"}, 2)]
)
def test_a_tiny_rate_follows_the_gradient_flow_through_more_steps_than_a_float_counts(law, k):
    d, lr = 65_536, 1e-18
    squares = la.links.get(law["link"]).hermite_coefficients ** 2 if "link" in law else np.eye(6)[k]
    slope = np.polynomial.Polynomial(squares).deriv()
    time = scipy.integrate.quad(lambda m: 1 / ((1 - m**2) * slope(m)), d**-0.5, 0.5**0.5)[0]
    assert online_threshold(d, **law, lr=lr) == pytest.approx(time / lr, rel=0.05)


def test_the_best_rate_is_the_fastest_of_its_grid_away_from_a_cliff():
    rates = 2 ** (np.arange(-44, -24) / 4)
    thresholds = [online_threshold(50, 4, lr=lr) for lr in rates]
    fastest = rates[np.argmin(thresholds)]
    assert online_rate(50, 4) == pytest.approx(fastest, rel=1e-12)
    assert online_threshold(50, 4, lr="best") == pytest.approx(min(thresholds))


def test_the_best_rate_keeps_clear_of_a_cliff():
    d, law = 6, {"link": H4, "noise": 0}
    best, n = online_rate(d, **law), online_threshold(d, **law, lr="best")
    assert online_threshold(d, **law, lr=2**0.25 * best) < n
    mean, error = mean_square(d, law, "best", 2 * n)
    assert mean > max(0.6 - 3 * error, 0.5 + 3 * error)


def test_in_two_dimensions_the_start_is_at_the_threshold_and_the_best_rate_leads_on():
    assert online_threshold(2, 3) == online_threshold(2, 3, lr="best") == 0
    mean, error = mean_square(2, {"k": 3}, "best", 2, runs=300)
    assert mean > 0.5 + 3 * error


def test_a_run_at_the_best_rate_is_one_at_that_number():
    sampler = la.Sampler(10, k=5, seed=3)
    by_name, by_number = (online_sgd(sampler, n=99, lr=lr) for lr in ("best", online_rate(10, 5)))
    assert np.array_equal(by_name, by_number)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"d": 8}, "give link"),
        ({"d": 8, "k": 3, "link": "abs"}, "not both"),
        ({"d": 1, "k": 3}, "d must be"),
        ({"d": 8, "k": 0}, "k must be"),
        ({"d": 8, "k": 3, "noise": 2}, "noise belongs to a link"),
        ({"d": 8, "link": "abs", "noise": -1}, "noise must be"),
        ({"d": 8, "k": 3, "lr": 0}, "lr must be"),
        ({"d": 8, "k": 3, "lr": 1e200}, "lr must be at most"),
        ({"d": 8, "k": 3, "lr": "bset"}, "lr must be a positive number, 'best' or None"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, message):
    with pytest.raises(ValueError, match=message):
        online_threshold(**arguments)


def test_the_library_refuses_the_best_rate_where_it_has_none():
    with pytest.raises(ValueError, match="lr='best' needs a Sampler"):
        online_sgd(la.single_index(8, 50, H3, seed=0)[0], lr="best")
    with pytest.raises(ValueError, match="lr must be"):
        smoothed_sgd(la.Sampler(8, link=H3), n=50, lr="best")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"methods": {"online_sgd": {"lr": "best", "sampling": "fixed", "start": "random"}}},
            "online_sgd.lr: `best` is predicted for fresh samples",
        ),
        (
            {"student": "tanh(t)", "methods": {"online_sgd": {"lr": "best"}}},
            "online_sgd.lr: `best` is predicted for fresh samples",
        ),
        ({"methods": {"smoothed_sgd": {"lr": "best"}}}, "smoothed_sgd.lr"),
    ],
)
def test_a_plan_refuses_the_best_rate_where_it_has_none(keys, message):
    experiment = {"model": "single_index", "k": 3, "d": 8, "n": 100} | keys
    with pytest.raises(ConfigError, match=message):
        Plan(schema.validate({"experiments": {"a": experiment}}))


def predicted(keys, **columns):
    row = {"model": "tensor_pca", "k": 5, "d": 10, "method": "online_sgd", "estimator": "direct"}
    return at_settings(pd.Series(row | {"method_keys": to_column(keys)} | columns))


@pytest.mark.parametrize(
    ("keys", "lr"),
    [({}, None), ({"lr": "best"}, "best"), ({"lr": "0.01"}, 0.01), ({"lr": "k/(5 * d^2)"}, 0.01)],
)
def test_a_table_predicts_a_curve_at_its_own_rate(keys, lr):
    assert predicted(keys) == online_threshold(10, 5, lr=lr) < math.inf


def test_a_table_tells_never_from_no_prediction():
    assert predicted({"lr": "9"}) == math.inf
    for keys in ({"start": "random"}, {"sampling": "fixed"}, {"budget": "n/2"}):
        assert math.isnan(predicted(keys))
    assert math.isnan(predicted({}, model="single_index", link="abs", noise=1, student="t^2"))
