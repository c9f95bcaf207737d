"""Methods on a fixed data set, against their laws.

The overlap laws hold for large d. At these sizes they are allowed an error of 0.05.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from plain_versions import (
    assert_mean,
    contract,
    distance,
    hermite,
    nearest_minimum,
    random_points,
    symmetrise,
    top_eigenvector,
    unit,
)

import langevin_averaging as la
from langevin_averaging import baselines
from langevin_averaging.baselines.label_transform import transform


def overlaps(method, d, k, n, seeds):
    problems = (la.tensor_pca(d, k, n, seed) for seed in range(seeds))
    return np.array([method(problem) @ star for problem, star in problems])


def assert_same_direction(first, second, k):
    assert (first @ second if k % 2 else abs(first @ second)) == pytest.approx(1, abs=1e-7)


@pytest.mark.parametrize(
    ("d", "k", "n", "law"),
    [
        (200, 2, 300, lambda d, n: 1 - d / (2 * n)),
        (40, 3, 600, lambda d, n: (3 * n + d + 2) / (3 * n + d * (d + 2))),
        (30, 4, 300, lambda d, n: 1 - d * (d + 4) / (12 * n)),
    ],
    ids=["k=2", "k=3", "k=4"],
)
def test_tensor_partial_trace_follows_its_law(d, k, n, law):
    assert_mean(overlaps(baselines.partial_trace, d, k, n, 30) ** 2, law(d, n), bias=0.05)


@pytest.mark.parametrize("k", [1, 2, 3, 4, 5, 6])
def test_tensor_partial_trace_and_limit_trace_the_symmetrised_tensor(k):
    problem, _ = la.tensor_pca(4, k, 5)
    traced = symmetrise(problem.tensor.astype(float))
    while traced.ndim > 2:
        traced = np.trace(traced)
    expected = unit(traced) if k % 2 else top_eigenvector(traced)
    assert_same_direction(baselines.partial_trace(problem), expected, k)
    assert_same_direction(la.stationary_limit(problem), expected, k)


@pytest.mark.parametrize("k", [1, 2, 3, 4, 5])
def test_single_index_partial_trace_and_limit_match_the_explicit_formulas(k):
    d = 9
    problem, _ = la.single_index(d, 400, la.links.hermite(k))
    X = problem.X.astype(float)
    R = np.sum(X**2, axis=1)
    radial = {3: R - d - 2, 4: R - d - 4, 5: R**2 - 2 * (d + 4) * R + (d + 2) * (d + 4)}.get(k, 1)
    weights = problem.y * radial
    expected = unit(weights @ X) if k % 2 else top_eigenvector((X.T * weights) @ X)
    assert_same_direction(baselines.partial_trace(problem), expected, k)
    assert_same_direction(la.stationary_limit(problem), expected, k)


@pytest.mark.parametrize(("d", "k"), [(2, 3), (5, 6), (5, 7), (500, 3), (200, 4)])
def test_partial_trace_equals_the_limit_for_hermite_links(d, k):
    problem, _ = la.single_index(d, 300, la.links.hermite(k))
    assert_same_direction(baselines.partial_trace(problem), la.stationary_limit(problem), k)


@pytest.mark.parametrize("case", [1, 2, 3, 4, 5, "relu", "square_gaussian", "t^3 + t^2"])
def test_uniform_average_matches_monte_carlo_in_size(case):
    problem, _ = (
        la.single_index(4, 20, case) if isinstance(case, str) else la.tensor_pca(4, case, 9)
    )
    z = random_points(40_000, 4)
    b = problem.drift(z)
    cross = z[:, :, None] * b[:, None]
    assert_mean(b, problem.uniform_average(1))
    assert_mean(cross + cross.transpose(0, 2, 1), problem.uniform_average(2))


@pytest.mark.parametrize("ratio", [1.6, 3])
def test_raw_unfolding_follows_its_law(ratio):
    d = 50
    n = ratio * d**1.5
    squares = overlaps(lambda p: baselines.unfolding(p, symmetrise=False), d, 3, n, 30) ** 2
    assert_mean(squares, (n**2 - d**3) / (n * (n + d)), bias=0.05)


def test_symmetrising_lets_unfolding_do_with_fewer_samples():
    d, n = 50, 0.7 * 50**1.5
    assert overlaps(baselines.unfolding, d, 3, n, 10).mean() > 0.7
    raw = overlaps(lambda p: baselines.unfolding(p, symmetrise=False), d, 3, n, 10)
    assert np.abs(raw).mean() < 0.45


@pytest.mark.parametrize(("d", "k"), [(8, 1), (8, 2), (8, 3), (8, 4), (18, 4), (6, 5)])
@pytest.mark.parametrize(
    "name", ["unfolding", "power_iteration", "homotopy", "amp", "averaged_gradient"]
)
def test_a_strong_signal_is_recovered_with_its_sign(name, d, k):
    """The noise moves the answer by about √(d/n) < 1e-5. A descent's last step has length 0.01."""
    allowed = 0.01 if name == "averaged_gradient" else 1e-4
    for seed in range(4):
        problem, star = la.tensor_pca(d, k, 1e12, seed)
        assert distance(getattr(baselines, name)(problem), star, k) < allowed


@pytest.mark.parametrize("known_n", [True, False])
def test_amp_follows_state_evolution(known_n):
    d, k, n, start, rows = 120, 3, 260, 0.3, []
    for seed in range(16):
        problem, star = la.tensor_pca(d, k, n, seed)
        rest = random_points(d, seed=seed)
        u = start**0.5 * star + (1 - start) ** 0.5 * unit(rest - (rest @ star) * star)
        options = {"start": u, "n": n if known_n else None}
        rows.append([baselines.amp(problem, iterations=t, **options) @ star for t in (1, 2, 3, 8)])
    q = [start]
    for _ in range(8):
        q.append(q[-1] ** (k - 1) / (q[-1] ** (k - 1) + d / (k * n)))
    assert_mean(np.square(rows), np.array(q)[[1, 2, 3, 8]], bias=0.05)


@pytest.mark.parametrize("k", [2, 3, 4])
def test_amp_and_homotopy_match_their_recursions(k):
    d, n = 6, 10
    problem, _ = la.tensor_pca(d, k, n)
    S = symmetrise(problem.tensor.astype(float))
    u, before, length, power = random_points(d), np.zeros(d), 1, baselines.partial_trace(problem)
    for _ in range(4):
        onsager = (k - 1) * d / (k * n) * (u @ before) ** (k - 2) * before / length
        v = contract(S, u, k - 1) - onsager
        before, u, length = u, unit(v), np.linalg.norm(v)
        power = unit(contract(S, power, k - 1))
    assert_allclose(baselines.amp(problem, n=n, start=random_points(d), iterations=4), u, atol=1e-4)
    assert_allclose(baselines.homotopy(problem, iterations=4), power, atol=1e-4)


def test_restarts_and_better_starts_succeed_where_one_random_start_fails():
    def successes(method):
        return np.sum(overlaps(method, 60, 3, 0.5 * 60**1.5, 12) > 0.7)

    single = successes(lambda p: baselines.power_iteration(p, restarts=1, iterations=10))
    assert single <= 6
    assert successes(lambda p: baselines.power_iteration(p, restarts=40, iterations=10)) >= 10
    assert successes(baselines.homotopy) >= 10


def test_the_averaged_gradient_goes_from_a_poor_first_step_to_the_minimum_near_the_truth():
    """The bowl is not round, so the descent is allowed two of its last steps of 0.01."""
    first = []
    for seed in range(12):
        problem, star = la.tensor_pca(60, 3, 60**1.5, seed)
        whole = baselines.averaged_gradient(problem)
        first.append(la.stationary_limit(problem) @ star)
        assert distance(whole, nearest_minimum(problem, star), 3) < 0.02
        assert whole @ star > max(first[-1], 0.5**0.5)
    assert np.mean(np.square(first)) < 0.5


@pytest.mark.parametrize("k", [3, 4])
@pytest.mark.parametrize("model", ["tensor", "single_index"])
def test_the_averaged_gradient_starts_along_the_limit(model, k):
    problem, _ = (
        la.tensor_pca(8, k, 30)
        if model == "tensor"
        else la.single_index(8, 600, la.links.hermite(k))
    )
    value = baselines.averaged_gradient(problem, steps=1, replicas=10**5) @ la.stationary_limit(
        problem
    )
    assert (value if k % 2 else abs(value)) > 0.995


@pytest.mark.parametrize(
    ("k", "exponent", "strength"), [(3, 1, 0.145), (4, 2, 0.296), (5, 1, 0.0354)]
)
def test_label_transformations_have_their_known_strength(k, exponent, strength):
    link = la.links.hermite(k)
    zeta = transform(link, 1.0)
    assert baselines.generative_exponent(link) == exponent
    assert zeta.strength == pytest.approx(strength, rel=0.005)
    # As ζ is a conditional expectation, E ζ(y) h_j(t) = E ζ².
    t, noise = np.random.default_rng(0).standard_normal((2, 10**6))
    labels = np.interp(hermite(k, t) + noise, zeta.labels, zeta.values)
    assert_mean(labels * hermite(exponent, t), strength)


@pytest.mark.parametrize("noise", [0, 0.3, 1, 3])
@pytest.mark.parametrize(
    ("link", "exponent"), [("relu", 1), ("abs", 2), ("square_gaussian", 4), ("t^3 - 3t", 1)]
)
def test_generative_exponents(link, exponent, noise):
    assert baselines.generative_exponent(link, noise=noise) == exponent


@pytest.mark.parametrize("k", [3, 4, 5])
def test_label_transformation_needs_only_order_d_samples(k):
    problem, star = la.single_index(100, 20_000, la.links.hermite(k))
    found = baselines.label_transform(problem) @ star
    assert (found if k % 2 else abs(found)) > 0.85
    assert abs(la.stationary_limit(problem) @ star) < 0.95
