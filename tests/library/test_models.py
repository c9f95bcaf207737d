import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plain_versions import assert_mean, contract, hermite, random_points, symmetrise, tangent

import langevin_averaging as la
from langevin_averaging import sphere
from langevin_averaging.helpers import streams
from langevin_averaging.kernels.field import compiled_field


def check_loss_and_drift(problem, loss):
    points, steps = random_points(3, problem.d), 1e-6 * np.eye(problem.d)
    gradients = np.array([[loss(p + h) - loss(p - h) for h in steps] for p in points]) / 2e-6
    assert_allclose(problem.loss(points), [loss(point) for point in points], atol=1e-9)
    assert_allclose(problem.drift(points), -tangent(points, gradients), atol=1e-6)
    assert_allclose(problem.drift(points[0]), problem.drift(points)[0], atol=1e-12, strict=True)
    assert np.shape(problem.loss(points[0])) == ()


@pytest.mark.parametrize("k", [1, 2, 3, 4, 5])
def test_tensor_drift_is_the_gradient_for_an_asymmetric_tensor(k):
    tensor = np.random.default_rng(k).standard_normal((4,) * k)
    problem = la.TensorPCA(tensor.copy())
    check_loss_and_drift(problem, lambda theta: -contract(tensor, theta, k))
    assert_allclose(problem.symmetric, symmetrise(tensor), atol=1e-12)
    assert_array_equal(problem.tensor, tensor)


@pytest.mark.parametrize("link", ["identity", "relu", "abs", "square_gaussian", "t^5 - t^2"])
def test_single_index_drift_is_the_gradient(link):
    problem, _ = la.single_index(5, 200, link)
    X, y = problem.X, problem.y
    check_loss_and_drift(problem, lambda theta: 1 - np.mean(y * problem.link(X @ theta)))


def check_field(problem, evaluations, packed):
    field, points = compiled_field(problem, evaluations), random_points(300, problem.d)
    expected = problem.drift(points)
    assert field.packed == packed
    assert_allclose(field(points), expected, atol=2e-5 * np.abs(expected).max())


@pytest.mark.parametrize(("d", "k"), [(2, 1), (7, 1), (7, 2), (2, 3), (30, 3), (14, 4), (9, 5)])
def test_packed_tensor_field_matches_the_drift(d, k):
    check_field(la.TensorPCA(np.random.default_rng(0).standard_normal((d,) * k)), 1, packed=True)


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("link", ["t", "t^2", "t^3 - 3t", "t^4 + t^3 + t", "t^5 - t", "t^6"])
def test_polynomial_field_matches_the_drift(link, packed):
    check_field(la.single_index(9, 3000, link)[0], 1e9 if packed else 0, packed)


@pytest.mark.parametrize("link", ["relu", "abs", "square_gaussian", "tanh(t)^3"])
def test_tabulated_field_matches_the_drift(link):
    problem, _ = la.single_index(9, 700, link)
    # At a kink, float32 can put θ·x on either side. Inputs that come so near are left out.
    clear = np.abs(problem.X @ random_points(300, 9).T).min(axis=1) > 1e-5
    inputs = np.asfortranarray(3 * problem.X[clear], dtype=float)
    check_field(la.SingleIndex(inputs, problem.y[clear], link), 1e9, packed=False)


def test_single_index_data_follow_the_model():
    problem, star = la.single_index(7, 50_000, la.links.hermite(3), noise=0.5)
    X = problem.X.astype(float)
    noise = (problem.y - hermite(3, X @ star)) / 0.5
    assert problem.X.dtype == problem.y.dtype == np.float32
    joint = np.column_stack([X, noise])
    assert_mean(joint, 0)
    assert_mean(joint[:, :, None] * joint[:, None], np.eye(8))


def test_a_smaller_data_set_is_a_prefix():
    large, star = la.single_index(100, 6000, "relu", seed=3)
    for n in (1, 77, 2700):
        small, same_star = la.single_index(100, n, "relu", seed=3)
        assert_array_equal(small.X, large.X[:n])
        assert_array_equal(small.y, large.y[:n])
        assert_array_equal(same_star, star)


@pytest.mark.parametrize(("d", "k"), [(2000, 1), (50, 2), (14, 3), (7, 4)])
def test_every_n_rescales_one_standard_noise_tensor(d, k):
    noises = []
    for n in (4, 400):
        problem, star = la.tensor_pca(d, k, n)
        assert problem.tensor.dtype == np.float32
        noises.append((problem.tensor - np.prod(np.meshgrid(*[star] * k), axis=0)) * n**0.5)
    assert_allclose(*noises, atol=1e-5)
    assert_mean(noises[0].ravel(), 0)
    assert_mean(noises[0].ravel() ** 2, 1)


def test_streams_are_independent_of_the_hidden_direction():
    d, squares = 400, []
    for seed in range(20):
        problem, star = la.single_index(d, 2, "identity", seed=seed)
        tensor = la.tensor_pca(d, 1, 1e-6, seed=seed)[0]
        others = [
            la.langevin(tensor, eps=0, T=1e-9, chains=1, seed=seed).last[0],
            la.sgd(problem, lr=1e-9, steps=1, seed=seed).mean,
            problem.X[0],
            tensor.tensor,
            sphere.hidden_direction(d, seed + 1),
        ]
        squares += [d * (sphere.normalise(other) @ star) ** 2 for other in others]
    assert max(squares) < 25
    assert_mean(squares, 1)


def test_each_purpose_has_its_own_repeatable_stream():
    purposes = ["direction", "inputs", "noise", "method", "probe", "fresh", "held_out"]
    draws = [streams.stream(seed, name, 5).random() for name in purposes for seed in (0, 1, 1)]
    assert len(set(draws)) == 2 * len(purposes)


def test_the_sampler_shares_the_direction_but_not_the_samples():
    problem, star = la.single_index(6, 100, "identity", seed=2)
    fresh = la.Sampler(6, link="identity", noise=0, seed=2).draw(100)
    assert_allclose(fresh.y, fresh.X @ star, atol=1e-5)
    assert not np.isin(fresh.X, problem.X).any()
    with pytest.raises(ValueError, match="noise belongs to a link"):
        la.Sampler(6, k=2, noise=0.5)
    sampler = la.Sampler(6, k=2, seed=2)
    assert_allclose(sampler.draw(10**14).tensor, np.outer(star, star), atol=1e-5)
    assert sampler.theory_start(np.random.default_rng(0)) @ star == pytest.approx(6**-0.5)


@pytest.mark.parametrize("d", [2, 3, 10, 5000])
def test_coordinate_quadrature_gives_the_known_moments(d):
    u, weights = sphere.coordinate_quadrature(d)
    assert_allclose([weights @ u**j for j in (0, 2, 4)], [1, 1 / d, 3 / (d * (d + 2))])
