"""Methods on fresh samples. Their O(1) overlap chain is compared in law with O(d) loops."""

import math

import numpy as np
import pytest
from plain_versions import (
    assert_mean,
    assert_plateau,
    hermite,
    hermite_slope,
    plateau,
    random_points,
    tangent,
    unit,
)
from scipy import optimize, stats
from scipy.special import eval_hermitenorm

import langevin_averaging as la
from langevin_averaging import baselines
from langevin_averaging.baselines.online_sgd import finishing_rate
from langevin_averaging.baselines.smoothed_sgd import smoothing_rule
from langevin_averaging.kernels import overlap_chain
from langevin_averaging.kernels.slopes import slope_table
from langevin_averaging.sphere import hidden_direction

RUNS, STEPS = 1500, 30
SUCCESS = 0.5**0.5  # the overlap that defines a sample threshold


def smoothed_hermite(k, d, smoothing, a, square):
    """Return the mean of h_k((θ + λz)·x / √(1 + λ²)), from a = θ·x and square = ‖x‖²."""
    s, total = 1 + smoothing**2, 0
    for j in range(k // 2 + 1):
        nu = math.prod((2 * i + 1) / (d - 1 + 2 * i) for i in range(j))
        spread = (smoothing**2 * (square - a**2) / s) ** j
        total += math.comb(k, 2 * j) * nu * spread * eval_hermitenorm(k - 2 * j, a / s**0.5)
    return total / math.sqrt(math.factorial(k))


def smoothed_difference(k, d, smoothing, a, square):
    ends = [smoothed_hermite(k, d, smoothing, a + step, square) for step in (1e-5, -1e-5)]
    return (ends[0] - ends[1]) / 2e-5


def start_at(star, overlap):
    rest = unit(tangent(star, random_points(len(star))))
    return overlap * star + math.sqrt(1 - overlap**2) * rest


def plain_online_sgd(theta, star, k, lr, steps, rng, smoothing=0, noise=1):
    for _ in range(steps):
        x = rng.standard_normal(theta.shape)
        y = hermite(k, x @ star) + noise * rng.standard_normal(len(x))
        a = np.sum(theta * x, axis=1)
        slope = hermite_slope(k, a)
        if smoothing:
            slope = smoothed_difference(k, len(star), smoothing, a, np.sum(x**2, axis=1))
        theta = unit(theta + lr * (y * slope)[:, None] * tangent(theta, x))
    return theta


def assert_same_law(method, plain_overlaps, star):
    chain_overlaps = [method(seed) @ star for seed in range(RUNS)]
    assert stats.ks_2samp(chain_overlaps, plain_overlaps).pvalue > 1e-4


@pytest.mark.parametrize(("d", "k"), [(3, 2), (6, 3), (6, 4), (12, 5)])
def test_the_smoothed_hermite_formula_matches_monte_carlo(d, k):
    theta, x = random_points(d), np.random.default_rng(1).standard_normal(d)
    z = unit(tangent(theta, random_points(100_000, d, seed=2)))
    samples = hermite(k, unit(theta + 1.5 * z) @ x)
    assert_mean(samples, smoothed_hermite(k, d, 1.5, theta @ x, x @ x))


@pytest.mark.parametrize("nodes", [1, 2, 3, 24])
@pytest.mark.parametrize("d", [3, 4, 5, 1000])
def test_the_smoothing_rule_gives_every_moment_below_twice_its_nodes(d, nodes):
    """One coordinate of a unit vector in d − 1 has E u^(j+2) = E u^j · (j + 1)/(d − 1 + j)."""
    u, weights = smoothing_rule(d, nodes)
    assert u.shape == weights.shape == (nodes,)
    moment = 1
    for j in range(0, 2 * nodes, 2):
        assert weights @ u**j == pytest.approx(moment, rel=1e-9, abs=0)
        assert abs(weights @ u ** (j + 1)) < 1e-12 * moment
        moment *= (j + 1) / (d - 1 + j)


@pytest.mark.parametrize("k", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("d", [2, 3, 4, 50])
def test_the_smoothed_slope_matches_a_finite_difference(d, k):
    rule, table = smoothing_rule(d, (k + 1) // 2 + 1), slope_table(la.links.hermite(k), 16)
    for a, rho in [(0.3, d**0.5), (-1.7, 1.2 * d**0.5)]:
        expected = smoothed_difference(k, d, 1.5, a, a**2 + rho**2)
        slope = overlap_chain.smoothed_slope(a, rho, 1.5, *rule, *table)
        assert slope == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("d", "k", "noise"), [(2, 1, 1), (3, 2, 3), (10, 3, 1), (10, 4, 0)])
def test_single_index_chain_has_the_law_of_the_plain_loop(d, k, noise):
    sampler, star = la.Sampler(d, link=la.links.hermite(k), noise=noise), hidden_direction(d, 0)
    start, rng = start_at(star, 0.6), np.random.default_rng(1)
    plain = plain_online_sgd(np.tile(start, (10 * RUNS, 1)), star, k, 0.02, STEPS, rng, noise=noise)
    assert_same_law(
        lambda seed: baselines.online_sgd(sampler, n=STEPS, lr=0.02, start=start, seed=seed),
        plain @ star,
        star,
    )


@pytest.mark.parametrize(("d", "k"), [(5, 3), (10, 4)])
def test_smoothed_chain_has_the_law_of_the_plain_loop(d, k):
    sampler, star = la.Sampler(d, link=la.links.hermite(k)), hidden_direction(d, 0)
    start, rng = start_at(star, 0.6), np.random.default_rng(1)
    plain = plain_online_sgd(np.tile(start, (10 * RUNS, 1)), star, k, 0.2, 10, rng, d**0.25)
    plain = plain_online_sgd(plain, star, k, finishing_rate(sampler, 10), 10, rng)
    assert_same_law(
        lambda seed: baselines.smoothed_sgd(sampler, n=20, lr=0.2, start=start, seed=seed),
        plain @ star,
        star,
    )


@pytest.mark.parametrize(("d", "k"), [(2, 2), (6, 1), (4, 3)])
def test_tensor_chain_has_the_law_of_the_plain_loop(d, k):
    sampler, star = la.Sampler(d, k=k), hidden_direction(d, 0)
    start, rng = start_at(star, 0.4), np.random.default_rng(1)
    theta, axes = np.tile(start, (3 * RUNS, 1)), "abc"[:k]
    for _ in range(STEPS):
        Z = rng.standard_normal((len(theta), *[d] * k))
        gradient = k * (theta @ star)[:, None] ** (k - 1) * star
        for free in axes:
            operands = ["r" + axes, *("r" + axis for axis in axes if axis != free)]
            gradient += np.einsum(f"{','.join(operands)}->r{free}", Z, *[theta] * (k - 1))
        theta = unit(theta + 0.05 * tangent(theta, gradient))
    assert_same_law(
        lambda seed: baselines.online_sgd(sampler, n=STEPS, lr=0.05, start=start, seed=seed),
        theta @ star,
        star,
    )


def test_the_theory_start_is_positive_and_the_random_start_is_uniform():
    d = 25
    sampler, star = la.Sampler(d, k=3), hidden_direction(d, 0)
    assert baselines.online_sgd(sampler, n=1, lr=1e-12) @ star == pytest.approx(0.2)
    options = {"n": 1, "lr": 1e-12, "start": "random"}
    m = np.array([baselines.online_sgd(sampler, seed=s, **options) @ star for s in range(300)])
    assert_mean(np.column_stack([m, m**2]), [0, 1 / d])


def overlaps(method, d, seeds):
    samplers = [la.Sampler(d, link=la.links.hermite(3), seed=seed) for seed in range(seeds)]
    return [method(s, i) @ hidden_direction(d, i) for i, s in enumerate(samplers)]


def median_overlap(method, d, seeds):
    return np.median(overlaps(method, d, seeds))


def test_smoothing_succeeds_with_too_few_samples_for_online_sgd():
    d = 1024
    n = 10 * d**1.5
    found = overlaps(lambda s, seed: baselines.smoothed_sgd(s, n=n, seed=seed), d, 7)
    # The n/2 plain steps start at the rate 0.1·d^(−5/4), and have time to halve it once.
    assert_plateau(found, plateau(la.links.hermite(3), d, lr=0.05 * d**-1.25), k=3)
    assert median_overlap(lambda s, seed: baselines.online_sgd(s, n=n, seed=seed), d, 7) < 0.3


def test_online_sgd_reaches_its_plateau_with_order_d_squared_samples():
    """About one run in a hundred is still on the equator, so the plateau is measured from θ*."""
    d = 64
    assert median_overlap(lambda s, i: baselines.online_sgd(s, n=30 * d**2, seed=i), d, 7) > 0.9

    def from_the_truth(sampler, seed):
        return baselines.online_sgd(sampler, n=5 * d**2, start=hidden_direction(d, seed), seed=seed)

    found = overlaps(from_the_truth, d, 100)
    assert_plateau(found, plateau(la.links.hermite(3), d, lr=0.1 * d**-1.5), k=3)


@pytest.mark.parametrize(
    ("method", "k", "lr"),
    [
        ("online_sgd", 1, 0.4 / 36),
        ("online_sgd", 2, 0.4 / 36),
        # In so long a run its rate has fallen, until the steps last for 20 searches.
        ("warm_start", 2, 20 * 5 / 20_000),
        ("warm_start", 3, 20 * 36**0.5 / 3 / 20_000),
    ],
)
def test_the_default_rates_level_off_on_tensors_where_theory_says(method, k, lr):
    """A step adds lr k m^(k−1) (1 − m²) to m, and normalising takes away m lr² k (d − 1) / 2."""
    d, found = 36, []
    for seed in range(30):
        problem, star = la.tensor_pca(d, k, 4 * d**1.5, seed)
        sampler = la.Sampler(d, k=k, seed=seed)
        if method == "warm_start":
            found.append(baselines.warm_start(problem, sampler, fresh=20_000, seed=seed) @ star)
        else:
            found.append(baselines.online_sgd(sampler, n=20_000, seed=seed) @ star)
    m = optimize.brentq(lambda m: m ** (k - 2) * (1 - m**2) - lr * (d - 1) / 2, 0.6, 1)
    assert_plateau(found, 1 - m**2, k)


@pytest.mark.parametrize(("k", "d", "n"), [(4, 8, 10**6), (5, 5, 3 * 10**6)])
def test_online_sgd_keeps_the_direction_of_a_steep_link_over_a_long_run(k, d, n):
    """At a rate that ignores n, rare gradients throw many of these runs off θ*."""
    found = []
    for seed in range(8):
        sampler = la.Sampler(d, link=la.links.hermite(k), seed=seed)
        found.append(baselines.online_sgd(sampler, n=n, seed=seed) @ hidden_direction(d, seed))
    assert np.mean(np.square(found)) > 0.85


def test_a_long_run_from_a_random_start_still_crosses_the_equator():
    options = {"n": 10**5, "start": "random"}
    found = overlaps(lambda s, seed: baselines.online_sgd(s, seed=seed, **options), 8, 20)
    assert np.mean(np.array(found) > SUCCESS) >= 0.8


@pytest.mark.parametrize(
    ("start", "n", "lr"),
    [("theory", 39_000, 0.1 / 144), ("random", 86_000, 0.1 / 144), ("theory", 10**5, 30 / 10**5)],
)
def test_the_default_rate_falls_only_after_twenty_search_times(start, n, lr):
    """On h_4 at d = 12, a search takes the time 12/8, and twenty take 43,200 steps."""
    sampler = la.Sampler(12, link=la.links.hermite(4))
    given = baselines.online_sgd(sampler, n=n, lr=lr, start=start)
    np.testing.assert_allclose(baselines.online_sgd(sampler, n=n, start=start), given, atol=1e-6)


@pytest.mark.parametrize("link", [*map(la.links.hermite, range(1, 6)), *la.links.NAMED], ids=str)
def test_short_runs_have_the_scanned_rate(link):
    sampler = la.Sampler(9, link=link)
    scanned = baselines.online_sgd(sampler, n=50, lr=0.1 * 9 ** -max(sampler.k / 2, 1))
    np.testing.assert_array_equal(baselines.online_sgd(sampler, n=50), scanned)


def test_the_warm_start_succeeds_at_twice_its_threshold():
    d = 36
    n = 4 * d**1.5

    def warm_start(sampler, seed):
        problem, _ = la.single_index(d, n, sampler.link, seed)
        return baselines.warm_start(problem, sampler, fresh=n, seed=seed)

    assert median_overlap(warm_start, d, 7) > SUCCESS
    assert median_overlap(lambda s, i: baselines.online_sgd(s, n=2 * n, seed=i), d, 7) < SUCCESS
