import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from plain_versions import (
    assert_plateau,
    distance,
    hermite,
    hermite_slope,
    nearest_minimum,
    plateau,
)
from scipy import integrate

import langevin_averaging as la
from langevin_averaging.kernels.slopes import slope_table

GRID = np.linspace(-5, 5, 400)


@pytest.mark.parametrize(
    ("name", "scale", "coefficients", "exponent"),
    [
        ("identity", 1, [0, 1, 0, 0, 0, 0, 0], 1),
        ("relu", 0.70711, [0.56419, 0.70711, 0.39894, 0, -0.11516, 0, 0.06308], 1),
        ("abs", 1, [0.79788, 0, 0.56419, 0, -0.16287, 0, 0.08921], 2),
        ("square", 1.73205, [0.57735, 0, 0.81650, 0, 0, 0, 0], 2),
        ("square_gaussian", 0.23166, [0.83075, 0, 0, 0, -0.22610, 0, 0.27520], 4),
    ],
)
def test_named_links_have_their_known_constants(name, scale, coefficients, exponent):
    link = la.links.get(name)
    assert link.scale == pytest.approx(scale, abs=1e-5)
    assert_allclose(link.hermite_coefficients[:7], coefficients, atol=1e-5)
    assert link.information_exponent == exponent
    assert (link.polynomial is not None) == (name in ("identity", "square"))


@pytest.mark.parametrize("k", [1, 2, 3, 4, 5, 8, 12, 20, 32])
def test_hermite_links_match_scipy(k):
    link = la.links.hermite(k)
    assert link.information_exponent == k
    assert_allclose(link.hermite_coefficients, np.arange(33) == k, atol=1e-9)
    assert_allclose(link(GRID), hermite(k, GRID), atol=1e-8)
    assert_allclose(link.derivative(GRID), hermite_slope(k, GRID), atol=1e-4)


@pytest.mark.parametrize(
    ("text", "function", "exponent"),
    [
        ("tanh(t)^3", lambda t: math.tanh(t) ** 3, 1),
        ("cos(t)", math.cos, 2),
        ("relu(t - 0.3)", lambda t: max(t - 0.3, 0), 1),
        ("3t - t^3", lambda t: 3 * t - t**3, 3),
        ("sin(t) - t * exp(-1/2)", lambda t: math.sin(t) - t * math.exp(-0.5), 3),
    ],
)
def test_own_links_match_adaptive_quadrature(text, function, exponent):
    def expectation(f):
        total = integrate.quad(lambda t: f(t) * math.exp(-t * t / 2), -12, 12, points=[0.3])[0]
        return total / math.sqrt(2 * math.pi)

    scale = math.sqrt(expectation(lambda t: function(t) ** 2))
    expected = [expectation(lambda t, j=j: function(t) * hermite(j, t)) / scale for j in range(6)]
    for link in (la.links.get(text), la.links.get(function)):
        assert link.scale == pytest.approx(scale, rel=1e-5)
        assert_allclose(link.hermite_coefficients[:6], expected, atol=1e-5)
        assert link.information_exponent == exponent


@pytest.mark.parametrize("shift", [0.1, 0.3, 0.77, 1.234])
def test_a_kink_away_from_zero_keeps_a_higher_exponent(shift):
    """E t·relu(t − a) = P(t > a), so taking that much of t away leaves exponent 2."""
    tail = math.erfc(shift / math.sqrt(2)) / 2
    assert la.links.get(lambda t: np.maximum(t - shift, 0) - tail * t).information_exponent == 2


def test_a_function_that_overwrites_its_argument_harms_nothing():
    def doubled(t):
        t *= 2
        return np.tanh(t)

    t = GRID.copy()
    assert_allclose(la.links.get(doubled)(t), la.links.get(lambda t: np.tanh(2 * t))(GRID))
    assert_allclose(t, GRID)
    assert la.links.get(lambda t: t).scale == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "slope"),
    [
        ("relu", lambda t: 1.0 * (t > 0)),
        ("abs", np.sign),
        ("square_gaussian", lambda t: 2 * t * (1 - t**2) * np.exp(-(t**2))),
        ("tanh(t)", lambda t: np.cosh(t) ** -2),
        ("t^3 + t^2", lambda t: 3 * t**2 + 2 * t),
    ],
)
def test_derivatives_and_slope_tables_match_calculus(text, slope):
    link, t = la.links.get(text), np.linspace(-11, 11, 4000)
    expected = slope(t) / link.scale
    assert_allclose(link.derivative(t), expected, atol=1e-7)
    table, radius = slope_table(link, 11.0)
    cell, position = np.zeros(len(t)), t
    if len(table) > 1:
        cell, position = np.divmod((t + radius) * len(table) / (2 * radius), 1)
    values = np.polynomial.polynomial.polyval(position, table[cell.astype(int)].T, tensor=False)
    assert_allclose(values, expected, atol=1e-5, rtol=1e-6)


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ("sign(t)", "jumps at t = 0"),
        ("t + sign(t - 0.4)", "jumps at t = 0.4"),
        ("3", "constant"),
        ("0 * t", "constant"),
        ("log(t)", "not finite"),
        ("exp(t^2/3)", "grows too fast"),
        ("rleu", "did you mean 'relu'"),
        ("hermite", "needs an order"),
        ("tanh(x)", "unknown name 'x'"),
        (3, "link must be"),
        (math.log, "link log"),
        (lambda t: math.exp(t**4), "link <lambda>"),
        (lambda t: np.exp(1j * t), "link <lambda>"),
        (lambda t: np.zeros(3), "link <lambda>"),
    ],
)
def test_unusable_links_are_refused(link, message):
    with pytest.raises(ValueError, match=message):
        la.links.get(link)


@pytest.mark.parametrize("k", [0, 2.5, 33, "3", True])
def test_bad_hermite_orders_are_refused(k):
    with pytest.raises(ValueError, match=r"^k must"):
        la.links.hermite(k)


def scalar_only(t):
    return math.tanh(t) if t > 0 else t


@pytest.mark.parametrize(
    "link",
    ["tanh(t)^3", "cos(t)", "-t^2", lambda t: -np.tanh(t), scalar_only],
    ids=["odd formula", "even formula", "polynomial", "function", "scalar function"],
)
def test_own_links_run_through_every_method(link):
    problem, star = la.single_index(6, 4000, link, noise=0.3)
    sampler, k = la.Sampler(6, link=problem.link, noise=0.3), problem.k
    methods = la.baselines
    estimates = {
        "langevin": la.estimate(la.langevin(problem, chains=16), k=k),
        "sgd": la.estimate(la.sgd(problem, lr=0.02, steps=50_000), k=k),
        "fresh sgd": la.estimate(la.sgd(sampler, lr=0.02, steps=20_000), k=k),
        "limit": la.stationary_limit(problem),
        "partial_trace": methods.partial_trace(problem),
        "averaged_gradient": methods.averaged_gradient(problem),
        "label_transform": methods.label_transform(problem, noise=0.3),
        "warm_start": methods.warm_start(problem, sampler, fresh=5000),
    }
    for name, theta in estimates.items():
        assert np.linalg.norm(theta) == pytest.approx(1), name
        assert (theta @ star if k % 2 else abs(theta @ star)) > 0.85, name
    # The final descent ends at the loss's minimum, give or take two of its last steps of 0.01.
    assert distance(estimates["averaged_gradient"], nearest_minimum(problem, star), k) < 0.02

    # These return a last iterate, whose jitter is set by the rate: by default 0.1/d for k ≤ 2.
    found = [methods.online_sgd(sampler, n=4000, seed=seed) @ star for seed in range(100)]
    assert_plateau(found, plateau(problem.link, 6, lr=0.1 / 6, noise=0.3), k)
    # Stages that double in length leave a rate under 4/t in the last whole one, after t = n/2.
    found = np.array([methods.smoothed_sgd(sampler, n=4000, seed=s) @ star for s in range(40)])
    assert k % 2 == 0 or np.all(found > 0)
    assert np.mean(1 - found**2) < plateau(problem.link, 6, lr=4 / 2000, noise=0.3)
