"""Shifted power iteration, and the optimal spectral weights."""

from itertools import combinations_with_replacement, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import langevin_averaging as la
from langevin_averaging.baselines import (
    homotopy,
    label_transform,
    optimal_spectral,
    power_iteration,
)

# Kofidis and Regalia (2002), whose greatest value on the sphere is 0.8893.
ENTRIES = """.2883 -.0031 .1973 -.2485 -.2939 .3847 .2972 .1862 .0919 -.3619 .1241 -.3420 .2127
.2727 -.3054"""


@pytest.fixture
def cycling():
    tensor = np.zeros((3,) * 4)
    for index, value in zip(
        combinations_with_replacement(range(3), 4), ENTRIES.split(), strict=True
    ):
        for order in permutations(index):
            tensor[order] = float(value)
    return la.TensorPCA(tensor)


def test_plain_power_iteration_says_that_it_has_not_converged(cycling):
    with pytest.warns(la.ConvergenceWarning, match="shift='auto'"):
        assert -cycling.loss(power_iteration(cycling)) < 0.88


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shift", [2, "auto"])
def test_a_shift_finds_the_maximum(cycling, shift):
    assert -cycling.loss(power_iteration(cycling, shift=shift)) == pytest.approx(0.8893, abs=1e-4)


def negative_spike():
    u, noise = np.eye(6)[0], np.random.default_rng(0).standard_normal((6,) * 4)
    return la.TensorPCA(1e-3 * noise - np.einsum("i,j,k,l", u, u, u, u))


@pytest.mark.parametrize(
    ("method", "problem"),
    [
        (lambda problem: power_iteration(problem, restarts=1), negative_spike()),
        (lambda problem: power_iteration(problem, restarts=1, shift=1e-3), negative_spike()),
        (power_iteration, la.TensorPCA(np.diag([1.0, -2.0]))),
        (homotopy, negative_spike()),
    ],
)
def test_ending_at_the_maximum_of_the_loss_draws_a_warning(method, problem):
    with pytest.warns(la.ConvergenceWarning, match="flips its sign.*maximum.*shift='auto'"):
        assert problem.loss(method(problem)) > 0.99


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shift", [4, "auto"])
def test_a_minimum_with_a_positive_loss_draws_no_warning(shift):
    problem = la.TensorPCA(-np.diag([1.0, 2.0, 3.0]))
    assert problem.loss(power_iteration(problem, shift=shift)) == pytest.approx(1)


@pytest.mark.filterwarnings("error")
def test_the_automatic_shift_avoids_a_negative_spike():
    problem = negative_spike()
    assert problem.loss(power_iteration(problem, shift="auto", iterations=1000)) < 0


@pytest.mark.filterwarnings("ignore::langevin_averaging.ConvergenceWarning")
@settings(deadline=None, max_examples=25, derandomize=True)
@given(k=st.integers(1, 5), seed=st.integers(0, 999), scale=st.sampled_from([1e-9, 1, 1e9]))
def test_the_automatic_shift_never_raises_the_loss(k, seed, scale):
    problem = la.TensorPCA(scale * np.random.default_rng(seed).standard_normal((4,) * k))
    options = {"restarts": 1, "shift": "auto", "seed": seed}
    ends = [power_iteration(problem, iterations=i, **options) for i in (*range(1, 12), 500)]
    assert np.diff(problem.loss(np.array(ends))).max() <= 1e-12 * scale
    assert np.linalg.norm(problem.drift(ends[-1])) < 1e-3 * scale


@pytest.mark.parametrize("shift", [-1, "yes", np.nan])
def test_a_bad_shift_is_named(cycling, shift):
    with pytest.raises(ValueError, match="shift"):
        power_iteration(cycling, shift=shift)


def test_optimal_weights_for_noiseless_phase_retrieval_are_one_less_the_inverse_square():
    problem, theta_star = la.single_index(20, 400, "abs", seed=0, noise=0)
    weights = 1 - 1 / np.maximum((problem.X @ theta_star) ** 2, 0.01)
    expected = np.linalg.eigh((problem.X.T * weights) @ problem.X)[1][:, -1]
    assert abs(optimal_spectral(problem, noise=0) @ expected) > 0.999


def test_optimal_weights_beat_the_plain_transformation_on_h4():
    cases = [la.single_index(100, 1600, la.links.hermite(4), seed) for seed in range(8)]
    best, plain = (
        np.mean([(method(problem) @ truth) ** 2 for problem, truth in cases])
        for method in (optimal_spectral, label_transform)
    )
    assert best > 0.65 > plain


def test_optimal_weights_give_an_odd_link_its_sign_and_refuse_a_blind_one():
    for seed in range(4):
        problem, theta_star = la.single_index(10, 2000, la.links.hermite(3), seed)
        assert optimal_spectral(problem) @ theta_star > 0.9
    with pytest.raises(ValueError, match="say nothing"):
        optimal_spectral(la.single_index(10, 99, "square_gaussian")[0])
