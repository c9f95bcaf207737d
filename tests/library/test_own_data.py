"""Measured data: the warning, whitening, and the test for a signal."""

import dataclasses
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
from numpy.testing import assert_allclose

import langevin_averaging as la

pytestmark = pytest.mark.filterwarnings("error")

H2, H3 = la.links.hermite(2), la.links.hermite(3)
LINKS = ["identity", "relu", "abs", "exp(2*t)", "relu(t - 2)", H3, la.links.hermite(12)]
PROBLEM, THETA = la.single_index(8, 6000, H3, seed=0)
X, Y = PROBLEM.X.astype(float), PROBLEM.y.astype(float)


def raw(n=500, d=5):
    """Return correlated columns in very different units, and a label that is even in an index."""
    rng = np.random.default_rng(0)
    white = rng.standard_normal((n, d))
    mixed = (white @ (np.eye(d) + 0.5) + 7) * np.geomspace(1e-6, 1e6, d)
    label = 50 + 9 * (white[:, 0] ** 2 + rng.standard_normal(n))
    return pd.DataFrame(mixed, columns=[f"c{j}" for j in range(d)]), label


@pytest.mark.parametrize(
    "inputs, labels, causes",
    [
        (0.3 * X, Y, ["unit scale"]),
        (0.3 * X[:12], Y[:12], ["unit scale"]),
        (1e200 * X, Y, ["unit scale"]),
        (X * (np.arange(8) != 3), Y, ["column 3 has standard deviation 0"]),
        (X + np.eye(8)[2], Y, ["not centred (column 2"]),
        (X[:, [0, 1, 2, 2]], Y, ["correlated"]),
        (X, 0.001 * Y, ["far smaller"]),
        (X[:10], 0.001 * Y[:10], ["far smaller"]),
        (X, Y + 3, ["y has mean"]),
        (*raw(), ["not centred", "unit scale", "correlated", "y has mean"]),
    ],
)
def test_one_warning_names_each_cause_and_points_at_the_caller(inputs, labels, causes):
    with pytest.warns(la.DataWarning, match="la.standardise") as caught:
        la.SingleIndex(inputs, labels, H3)
    (warning,) = caught
    assert warning.filename == __file__
    found = str(warning.message).split("; ")
    assert len(found) == len(causes) and all(c in f for c, f in zip(causes, found, strict=True))
    la.SingleIndex(inputs, labels, H3, check=False)


def test_data_that_fit_the_model_do_not_warn():
    rng = np.random.default_rng(0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for seed in range(500):
            n, d = rng.choice([1, 2, 3, 5, 10, 30, 200, 5000]), rng.choice([2, 3, 10, 80])
            link, noise = LINKS[seed % len(LINKS)], rng.choice([0, 0.01, 1, 100])
            problem, _ = la.single_index(d, n, link, seed, noise)
            la.SingleIndex(problem.X, problem.y, link)
    assert len(caught) <= 1


@pytest.mark.parametrize("n", [4, 50, 20_000])
def test_standardised_data_never_warn(n):
    rng = np.random.default_rng(0)
    rare = np.arange(n) == 1  # a sample of the rows misses it
    inputs = np.column_stack([rare, rng.standard_cauchy(n), np.arange(n)])
    for labels in (rare, np.arange(n) == 0, np.arange(n) % 5, rng.lognormal(0, 4, n)):
        data = la.standardise(inputs, labels)
        for link in LINKS:
            la.SingleIndex(data.X, data.y, link)


def test_standardise_whitens_and_keeps_the_index():
    frame, label = raw()
    data = la.standardise(frame, label)
    assert data.columns == tuple(frame) and la.standardise(X, Y).columns == tuple(range(8))
    assert_allclose(data.X.mean(axis=0), 0, atol=1e-12)
    assert_allclose(data.X.T @ data.X / 500, np.eye(5), atol=1e-12)
    assert_allclose(data.y, (label - label.mean()) / label.std(), atol=1e-12)
    centred = (frame - frame.mean()).to_numpy()
    for direction in (np.arange(5.0), np.eye(5)[:2]):
        assert_allclose(centred @ data.to_original(direction).T, data.X @ direction.T, atol=1e-10)
    inputs, labels = data.transform(frame[:3], label[:3])
    assert_allclose(inputs, data.X[:3], atol=1e-12)
    assert_allclose(labels, data.y[:3], atol=1e-12)
    with pytest.raises(dataclasses.FrozenInstanceError):
        data.y = label


def test_standardise_ignores_units_and_keeps_float32():
    data = la.standardise(X, Y)
    other = la.standardise((X + 1e6) * np.geomspace(1e-250, 1e250, 8), 1e300 * Y)
    assert_allclose(other.X, data.X, atol=1e-8)
    assert_allclose(other.y, data.y, atol=1e-12)
    assert la.standardise(PROBLEM.X, PROBLEM.y).X.dtype == np.float32


FRAME, LABEL = raw()
DATA = la.standardise(FRAME, LABEL)
SUM = (FRAME.c2 + 1e-3 * FRAME.c3 + 5000).astype(np.float32)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: la.standardise(FRAME.assign(c1=0.1), LABEL), "constant in column 'c1'"),
        (lambda: la.standardise(FRAME.assign(s=SUM), LABEL), "columns 'c2', 'c3', 's': drop 1"),
        (lambda: la.standardise(X[:, [0, 1, 2, 1]], Y), "collinear in columns 1, 3:"),
        (lambda: la.standardise(FRAME.assign(c4=np.nan), LABEL), "column 'c4' of X"),
        (lambda: la.standardise(X[:40], [0.3, 0.1 + 0.2] * 20), "y is constant"),
        (lambda: la.standardise(X[:8], Y[:8]), "n = 8, d = 8"),
        (lambda: la.standardise(X, Y[1:]), "y must have shape"),
        (lambda: DATA.transform(FRAME.iloc[:, ::-1], LABEL), "column 'c4' where 'c0'"),
        (lambda: DATA.transform(X, Y), "X must have 5 columns"),
        (lambda: DATA.to_original(THETA), "direction must have shape"),
        (lambda: la.signal_test(THETA[1:], X, Y), "direction must have shape"),
        (lambda: la.signal_test(0 * THETA, X, Y), "direction must not be zero"),
        (lambda: la.signal_test(THETA, X, Y[1:]), "y_held_out"),
        (lambda: la.signal_test(THETA, X[:1], Y[:1]), "X_held_out"),
        (lambda: la.signal_test(THETA, X, Y, permutations=0), "permutations"),
        (lambda: la.signal_test(THETA, X, Y, seed=-1), "seed"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_limit_for_h2_is_the_principal_hessian_direction():
    centred = (FRAME - FRAME.mean()).to_numpy()
    hessian = (centred.T * (LABEL - LABEL.mean())) @ centred
    expected = scipy.linalg.eigh(hessian, centred.T @ centred)[1][:, -1] * len(LABEL) ** 0.5
    found = DATA.to_original(la.stationary_limit(la.SingleIndex(DATA.X, DATA.y, H2)))
    assert_allclose(found * np.sign(found @ expected), expected, rtol=1e-6)


def p_values(label, n, repeats, rank=1):
    rng = np.random.default_rng(0)
    for seed in range(repeats):
        inputs = rng.standard_normal((n, 3))
        labels = label(*inputs.T[:rank], rng.standard_normal(n))
        yield la.signal_test(np.eye(3)[:rank], inputs, labels, seed, permutations=39)


@pytest.mark.parametrize("tied", [False, True])
def test_shuffled_labels_pass_one_time_in_twenty(tied):
    rng = np.random.default_rng(0)
    inputs, labels = (X[:50].round(), Y[:50].round()) if tied else (X[:50], Y[:50])
    direction = np.eye(8)[0] if tied else THETA
    p = [
        la.signal_test(direction, inputs, rng.permutation(labels), seed, permutations=19)
        for seed in range(400)
    ]
    assert 7 <= np.sum(np.array(p) <= 0.05) <= 33  # 20, give or take three standard deviations


@pytest.mark.parametrize(
    "label, n",
    [
        (lambda t, noise: t + noise, 50),
        (lambda t, noise: abs(t) + 0.5 * noise, 50),
        (lambda t, noise: H3(t) + 0.5 * noise, 50),
        (lambda t, noise: t * noise, 50),
        (lambda t, noise: abs(t) + 0.3 * noise > 0.7, 50),
        (lambda t, noise: np.sin(8 * t) + noise, 500),
    ],
    ids=["identity", "abs", "h_3", "variance", "binary", "wiggly"],
)
def test_signal_test_has_power(label, n):
    assert np.mean(np.array(list(p_values(label, n, 40))) <= 0.05) >= 0.7


def test_a_subspace_shows_what_neither_direction_does():
    assert max(p_values(lambda s, t, noise: s * t > 0, 100, 10, rank=2)) <= 0.05


def test_p_values_are_repeatable_and_reach_both_ends():
    assert la.signal_test(THETA, X[:500], Y[:500]) == 0.001
    assert la.signal_test(THETA, X, np.ones(len(X))) == 1
    assert la.signal_test(THETA, X[:2], Y[:2]) == 1
    assert la.signal_test(THETA, X[:30], Y[30:60]) == la.signal_test(THETA, X[:30], Y[30:60])
    many, theta = la.single_index(2, 30_000, "abs")
    assert la.signal_test(theta, many.X, many.y, permutations=9) == 0.1


def test_the_import_stays_light():
    code = (
        "import sys, langevin_averaging.workflow.own.file_model; "
        "assert not {'pandas', 'scipy.special', 'scipy.stats'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
