import numpy as np
import pytest
from numpy.testing import assert_allclose
from plain_versions import unit

import langevin_averaging as la

AXES = np.eye(5)
# Each statistic points along an axis of its own. The largest eigenvalue in size is a decoy.
RUN = la.Run(
    parameters={},
    steps=np.array([1]),
    means=-0.1 * AXES[None, 0],
    second_moments=np.diag([0.1, 0.6, 0.1, 0.1, 0.1])[None],
    iterates=AXES[None, [2, 0]],
    drift_means=3 * AXES[None, 3],
    drift_moments=np.diag([-2.0, 0, 0, 1, 1.5])[None],
)


def planted(model, d, k, seed):
    n = 10 * d ** ((k + 1) // 2)
    if model == "tensor":
        return la.tensor_pca(d, k, n, seed)
    return la.single_index(d, n, la.links.hermite(k), seed)


def overlap(theta, star, k):
    return theta @ star if k % 2 else abs(theta @ star)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"k": 3}, -AXES[0]),
        ({"k": 4}, AXES[1]),
        ({"estimator": "first_order", "k": 4}, -AXES[0]),
        ({"estimator": "second_order", "k": 3}, AXES[1]),
        ({"estimator": "last"}, AXES[2]),
        ({"estimator": "drift_average", "k": 1}, AXES[3]),
        ({"estimator": "drift_average", "k": 2}, AXES[4]),
        ({"estimator": "auto", "problem": la.TensorPCA([1, -2, 9, 0, 0])}, -AXES[1]),
        ({"estimator": "auto", "problem": la.TensorPCA([-2, 1, 9, 0, 0])}, -AXES[0]),
    ],
)
def test_each_estimator_reads_its_own_statistic(options, expected):
    assert_allclose(la.estimate(RUN, **options), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "k is needed"),
        ({"k": 0}, "k must be"),
        ({"estimator": "avrage"}, "did you mean 'average'"),
        ({"estimator": "auto"}, "needs problem"),
        ({"estimator": "auto", "problem": la.TensorPCA([1, 2])}, "problem has d = 2"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        la.estimate(RUN, **options)


def test_sgd_has_no_drift_average():
    run = la.sgd(la.single_index(4, 10, "t")[0], lr=0.1, steps=5)
    with pytest.raises(ValueError, match="needs a run of langevin"):
        la.estimate(run, k=1, estimator="drift_average")


@pytest.mark.parametrize("k", [1, 2, 3, 4])
@pytest.mark.parametrize("model", ["tensor", "single_index"])
def test_the_defaults_reach_the_limit_from_the_equator(model, k):
    d, rows = 16, []
    for seed in range(5):
        problem, star = planted(model, d, k, seed)
        source = {"k": k} if model == "tensor" else {"link": problem.link}
        held_out = la.Sampler(d, seed=seed, **source).draw(10 * d ** ((k + 1) // 2))
        run = la.langevin(problem, seed=seed)
        thetas = [
            la.stationary_limit(problem),
            la.estimate(run, k=k),
            la.estimate(run, k=k, estimator="drift_average"),
            la.estimate(run, estimator="auto", problem=held_out),
        ]
        limit, average, drift, auto = (overlap(theta, star, k) for theta in thetas)
        rms = np.sqrt(d * star @ run.second_moment @ star)
        rows.append([limit - average, limit - drift, average - auto, rms])
    assert np.all(np.median(rows, axis=0) < [0.05, 0.05, 0.05, 1.5]), rows


@pytest.mark.parametrize("k", [3, 4])
def test_averages_obey_the_stationary_identities(k):
    """E θ = 2ε/(d−1) E b, and E θθᵀ − I/d = ε/d E[θbᵀ + bθᵀ], to 3% and the Brownian noise."""
    d, eps, T, chains = 6, 2.0, 600, 64
    run = la.langevin(planted("tensor", d, k, 0)[0], eps=eps, T=T, chains=chains)
    if k % 2:
        left, right, noise = run.mean, 2 * eps / (d - 1) * run.drift_means[-1], 4 / (d - 1)
    else:
        left, right = run.second_moment - np.eye(d) / d, eps / d * run.drift_moments[-1]
        noise = 2 / d
    allowed = 0.03 * np.linalg.norm(left) + 2.5 * np.sqrt(noise / (T * chains))
    assert np.linalg.norm(left - right) < allowed < 0.2 * np.linalg.norm(left)


@pytest.mark.parametrize("chains", [2, 5])
def test_agreement_compares_two_groups_of_chains(chains):
    run = la.langevin(planted("tensor", 8, 3, 0)[0], eps=1, T=3, chains=chains)
    groups = np.array_split(run.diagnostics["chain_means"], 2)
    first, second = (unit(group.mean(axis=0)) for group in groups)
    assert la.agreement(run, k=3) == pytest.approx(first @ second, abs=1e-6)


def test_agreement_compares_the_halves_of_a_single_path():
    problem = planted("single_index", 8, 2, 0)[0]
    half, whole = (la.sgd(problem, lr=0.05, steps=steps) for steps in (100, 200))
    later = 2 * whole.second_moment - half.second_moment
    first, second = (np.linalg.eigh(m)[1][:, -1] for m in (half.second_moment, later))
    assert la.agreement(whole, k=2) == pytest.approx(abs(first @ second), abs=1e-3)
    expected = unit(half.mean) @ unit(2 * whole.mean - half.mean)
    assert la.agreement(whole, k=1) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("k", [1, 2])
def test_agreement_shows_convergence_and_not_signal(k):
    d, rows = 24, []
    for seed in range(7):
        problem, star = planted("single_index", d, k, seed)
        labels = np.random.default_rng(seed).standard_normal(problem.n)
        noise = la.SingleIndex(problem.X, labels, problem.link)
        run, brownian = la.langevin(noise, seed=seed), la.langevin(noise, eps=0, T=3, seed=seed)
        signal = abs(la.estimate(run, k=k) @ star)
        rows.append([la.agreement(run, k=k), abs(la.agreement(brownian, k=k)), signal])
    converged, without_drift, signal = np.median(rows, axis=0)
    assert converged > 0.8
    assert max(without_drift, signal) < 2 / np.sqrt(d)
