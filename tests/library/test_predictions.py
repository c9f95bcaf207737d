"""The closed forms beyond the paper, against simulation and against plain versions."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special

import langevin_averaging as la
from langevin_averaging import sphere
from langevin_averaging.baselines.sgd_limit import stationary_moment
from langevin_averaging.claims.studies.sgd_signal import chain_sizes
from langevin_averaging.dynamics.descent import step
from langevin_averaging.models.single_index import SingleIndexModel
from langevin_averaging.theory import prediction
from langevin_averaging.theory.drawn_sums import DrawnSums


def mean_square(method, draw, seeds):
    return np.mean([(method(problem) @ truth) ** 2 for problem, truth in map(draw, range(seeds))])


@pytest.mark.parametrize(("d", "k"), [(200, 1), (200, 2), (40, 3), (32, 4), (14, 5)])
def test_a_tensors_limit_has_overlap_one_half_at_its_threshold(d, k):
    n = la.theory.threshold(d, k)
    found = mean_square(la.stationary_limit, lambda seed: la.tensor_pca(d, k, n, seed), 60)
    assert found == pytest.approx(0.5, abs=0.07)  # a factor of 1.5 in n moves it by 0.1 or more


@pytest.mark.parametrize(("link", "noise"), [("relu", 2), ("t^3 - 3*t", 1)])
def test_an_odd_links_limit_has_overlap_one_half_at_its_threshold(link, noise):
    n = round(la.theory.threshold(64, link=link, noise=noise))
    found = mean_square(la.stationary_limit, lambda s: la.single_index(64, n, link, s, noise), 40)
    assert found == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize(
    ("link", "d"), [("square_gaussian", 32), ("t^2 - 1", 64), (la.links.hermite(4), 32)]
)
def test_an_even_links_limit_crosses_one_half_near_its_threshold(link, d):
    """From the sums' means alone, n would be 5 times too low for h_2 and 12 times for h_4."""
    n = la.theory.threshold(d, link=link, noise=1)
    below, above = (
        mean_square(la.stationary_limit, partial(la.single_index, d, size, link), 30)
        for size in (round(n / 2.5), round(2 * n))
    )
    assert below < 0.5 < above


@pytest.mark.parametrize(("d", "seeds"), [(16, 200), (64, 20)])
def test_a_bounded_even_link_crosses_one_half_within_a_factor_of_one_and_a_half(d, seeds):
    def draw(n, seed):
        return la.single_index(d, n, "square_gaussian", seed, noise=0)

    n = la.theory.threshold(d, link="square_gaussian", noise=0)
    below, above = (
        mean_square(la.stationary_limit, partial(draw, size), seeds)
        for size in (round(n / 1.5), round(1.5 * n))
    )
    assert below < 0.5 < above


def test_a_small_data_set_lacks_the_samples_that_set_the_variance_of_h5():
    link = la.links.hermite(5)
    n = round(la.theory.threshold(8, link=link))
    found = mean_square(la.stationary_limit, partial(la.single_index, 8, n, link), 200)
    assert found == pytest.approx(0.5, abs=0.1)


def weighted_points(d):
    """Return a law on 20,000 points: the points, their weights, and its sums."""
    x = np.random.default_rng(0).standard_normal((20_000, d))
    t, w = x[:, 0], np.tanh(x[:, 0] ** 2 - 1)
    return x, w, DrawnSums(d, 2, np.array(1 / len(x)), w, t, np.sum(x[:, 1:] ** 2, axis=1))


def test_the_even_sums_give_the_overlap_of_a_weighted_covariance():
    """They are a law for large d. Near the bulk's edge, a small d has more overlap."""
    x, w, sums = weighted_points(60)
    tops = [
        sphere.leading_direction((x[rows].T * w[rows]) @ x[rows])[0]
        for rows in np.random.default_rng(1).integers(len(x), size=(200, 600))
    ]
    assert sums.mean_square(600) == pytest.approx(np.mean(np.square(tops)), abs=0.05)


@pytest.mark.parametrize("n", [100, 300])  # all samples are drawn, and only the extremes
def test_the_even_sums_follow_their_plain_formula(n):
    x, weights, sums = weighted_points(60)

    def square(rows):
        w, t, rest = weights[rows], x[rows, 0], np.sum(x[rows, 1:] ** 2, axis=1)
        p = w * rest
        s = np.linspace(0, 1 / p.max(), 300)[1:-1]
        inverse = 1 / (1 - np.outer(s, p))
        gap = 1 / s + inverse @ (p / 59 - w * t**2)
        slope, coupling = inverse**2 @ p**2 / 59 - s**-2, inverse**2 @ (w * t**2 * p)
        i = np.argmax((gap <= 0) | (slope >= 0))
        return slope[i] / (slope[i] - coupling[i]) if slope[i] < 0 else 0

    plain = [square(rows) for rows in np.random.default_rng(1).integers(len(x), size=(400, n))]
    assert sums.mean_square(n) == pytest.approx(np.mean(plain), abs=0.05)


@pytest.mark.parametrize(("d", "noise"), [(500, 0), (5000, 3)])
def test_the_identity_links_threshold_tends_to_its_variance(d, noise):
    found = la.theory.threshold(d, link="identity", noise=noise)
    assert found == pytest.approx((d - 1) * (1 + noise**2), rel=0.01)
    assert found == la.theory.threshold(d, link="identity", noise=noise)


@pytest.mark.parametrize(("d", "noise"), [(3, 1), (4, 0), (8, 0), (8, 3), (32, 1)])
def test_the_identity_link_has_overlap_one_half_at_its_threshold_at_small_d(d, noise):
    """The limit is mean(y x). Given the labels, its part across θ* is Gaussian."""

    def simulated(n):
        rng = np.random.default_rng(0)
        t, errors = rng.standard_normal((2, 20_000, n))
        y = t + noise * errors
        along, across = np.vecdot(y, t) ** 2, np.vecdot(y, y) * rng.chisquare(d - 1, len(y))
        return np.mean(along / (along + across))

    n = la.theory.threshold(d, link="identity", noise=noise)
    sizes = [int(n), int(n) + 1]
    # The prediction takes that part's length at its mean, which costs it up to 0.03 here.
    assert np.interp(n, sizes, list(map(simulated, sizes))) == pytest.approx(0.5, abs=0.04)


@pytest.fixture
def from_moments(monkeypatch):
    """Let `threshold` give noise over signal² for its law of one sample, which has closed forms."""

    def sums(d, order, chance, w, t, rest):
        ratio = np.sum(chance * w**2 * rest) / np.sum(chance * w * t) ** 2
        return SimpleNamespace(threshold=lambda: ratio)

    def threshold(d, **law):
        with monkeypatch.context() as patch:
            patch.setattr(prediction, "DrawnSums", sums)
            patch.setattr(prediction, "of_law", prediction.of_law.__wrapped__)  # past its cache
            return la.theory.threshold(d, **law)

    return threshold


@pytest.mark.parametrize("d", [2, 3, 8, 128, 5000])
@pytest.mark.parametrize("noise", [0, 0.5, 10])
def test_the_identity_links_law_has_its_exact_variance(from_moments, d, noise):
    found = from_moments(d, link="identity", noise=noise)
    assert found == pytest.approx((d - 1) * (1 + noise**2), rel=1e-6)


def variance_of_h5(d):
    """The statistic is mean(y q(‖x‖²) x), with mean √120·θ*. Its moments are polynomials."""
    t, weights = special.roots_hermitenorm(12)
    label_square = (la.links.hermite(5)(t) ** 2 + 1) * weights / weights.sum()
    rest = [special.poch((d - 1) / 2, j) * 2**j for j in range(1, 6)]  # moments of χ²
    q = np.polynomial.Polynomial([(d + 2) * (d + 4), -2 * (d + 4), 1])
    noise = [(q(np.polynomial.Polynomial([x**2, 1])) ** 2).coef @ rest for x in t]
    return label_square @ noise / 120


@pytest.mark.parametrize("d", [8, 128, 10_000])
def test_the_law_of_h5_has_its_exact_variance(from_moments, d):
    assert from_moments(d, link=la.links.hermite(5)) == pytest.approx(variance_of_h5(d), rel=1e-4)


def test_the_threshold_of_h5_tends_to_its_exact_variance():
    found = la.theory.threshold(10_000, link=la.links.hermite(5))
    assert found == pytest.approx(variance_of_h5(10_000), rel=0.01)


def test_the_partial_traces_threshold_ignores_the_links_sign():
    models = [
        SingleIndexModel(k=2, d=16, low=1, high=1, link=link, noise=1)
        for link in ("t^2 - 1", "1 - t^2")
    ]
    one, other = (prediction.of_model(model, traced=True) for model in models)
    assert one == pytest.approx(other, rel=0.02)


def test_the_partial_trace_shares_the_limits_threshold_for_a_hermite_link_only():
    def ratio(link):
        model = SingleIndexModel(k=4, d=8, low=1, high=1, link=link, noise=1)
        return prediction.of_model(model, traced=True) / prediction.of_model(model)

    assert ratio("hermite") == pytest.approx(1, rel=1e-3) and ratio("square_gaussian") > 1.05


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"d": 8}, "give link"),
        ({"d": 8, "k": 3, "link": "abs"}, "not both"),
        ({"d": 1, "k": 3}, "d must"),
        ({"d": 8, "k": 3, "noise": 5}, "noise belongs to a link"),
        ({"d": 10**7, "link": "abs"}, "d must be at most"),
        ({"d": 8, "link": "abs", "noise": -1}, "noise"),
    ],
)
def test_threshold_names_a_bad_argument(arguments, message):
    with pytest.raises(ValueError, match=message):
        la.theory.threshold(**arguments)


@pytest.mark.parametrize(("link", "lr"), [("t^3 - 3*t", 0.02), ("t^3 - 3*t", 2), ("abs", 0.3)])
def test_sgds_limit_is_one_plain_step_from_uniform_points(link, lr):
    problem, _ = la.single_index(4, 3, link, seed=1)
    half = sphere.uniform(np.random.default_rng(0), 3000, 4)
    starts = np.concatenate([half, -half])
    pairs = [
        (theta, step(theta, x[None], y[None], problem.link, lr))
        for x, y in zip(problem.X, problem.y, strict=True)
        for theta in starts
    ]
    before, after = np.transpose(pairs, (1, 0, 2))
    cosines = np.sum(before * after, axis=1)
    if problem.k % 2:
        expected = (after - before).mean(axis=0) / np.mean(1 - cosines)
    else:  # a sample's x̂x̂ᵀ − I/d takes d/(d − 1) times its own entry's change
        change = (after.T @ after - before.T @ before) / len(after)
        expected = change * 3 / 4 / np.mean(1 - cosines**2)
    found = stationary_moment(problem, lr)[0]
    assert np.linalg.norm(found - expected) < 0.1 * np.linalg.norm(expected)


@pytest.mark.parametrize("k", [3, 4])
def test_sgd_converges_to_its_limit_and_not_to_algorithm_1s(k):
    problem, _ = la.single_index(40, 1500, la.links.hermite(k), seed=0)
    found = la.estimate(la.sgd(problem, lr=0.5, steps=10**7), k=k)
    assert abs(found @ la.sgd_limit(problem, lr=0.5)) > 0.97
    assert abs(found @ la.stationary_limit(problem)) < 0.8


@pytest.mark.parametrize("link", ["relu", "t^3 - 3*t", "square_gaussian"])
def test_sgds_limit_becomes_algorithm_1s_as_the_rate_falls(link):
    problem, _ = la.single_index(12, 500, link, seed=0)
    assert la.sgd_limit(problem, lr=1e-8) == pytest.approx(la.stationary_limit(problem), abs=1e-3)


@pytest.mark.parametrize("k", [3, 4])
def test_the_overlaps_chain_is_sgd_on_fresh_data(k):
    link, theta_star = la.links.hermite(k), sphere.hidden_direction(8, 0)
    run = la.sgd(la.Sampler(8, link=link, seed=0), lr=0.1, steps=2 * 10**6)
    moments = {3: run.mean @ theta_star, 4: theta_star @ run.second_moment @ theta_star - 1 / 8}
    sizes = chain_sizes(link, 8, np.array([0.1]), 5000, np.random.default_rng(0))
    assert sizes.mean() == pytest.approx(moments[k], rel=0.1)
