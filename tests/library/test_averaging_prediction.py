"""`la.theory.squared_overlap` against real runs, exact laws and plain simulations."""

import math

import numpy as np
import pytest

import langevin_averaging as la
from langevin_averaging.models.law import Law
from langevin_averaging.theory import averaging, equator, exact_laws

predict = la.theory.squared_overlap


def mean_square(d, n, law, seeds, **settings):
    """Return the mean of overlap² over real runs, and its standard error."""
    make, squares = la.tensor_pca if "k" in law else la.single_index, []
    for seed in range(700, 700 + seeds):
        problem, truth = make(d=d, n=n, seed=seed, **law)
        run = la.langevin(problem, seed=seed, **settings)
        squares.append((la.estimate(run, k=problem.k) @ truth) ** 2)
    return np.mean(squares), np.std(squares) / math.sqrt(seeds)


@pytest.mark.parametrize(
    ("d", "n", "law", "settings"),
    [
        (21, 40, {"k": 1}, {"eps": 0.5, "T": 20, "chains": 8}),
        (21, 80, {"k": 2}, {"eps": 1, "T": 20, "chains": 8}),
        (21, 290, {"k": 3}, {"eps": 2.5, "T": 35, "chains": 8}),
        (14, 75, {"k": 4}, {"eps": 1.5, "T": 110, "chains": 8, "burn_in": 1}),
        (15, 400, {"link": la.links.hermite(3), "noise": 0.5}, {"eps": 1.2, "T": 35, "chains": 16}),
    ],
)
def test_runs_meet_it_and_miss_it_without_either_noise(d, n, law, settings):
    measured, error = mean_square(d, n, law, 40, **settings)
    tolerance = 0.03 + 2.5 * error
    assert measured == pytest.approx(predict(d, n, **law, **settings), abs=tolerance)
    assert predict(d, math.inf, **law, **settings) > measured + tolerance
    assert predict(d, n, **law, **settings | {"T": math.inf}) > measured + tolerance


def test_a_finite_eps_beats_the_limit_but_not_on_a_matrix():
    def gain(k, eps):
        return predict(30, 100, k, eps=eps, T=math.inf) - predict(30, 100, k, eps=0, T=math.inf)

    assert gain(4, 8) > 0.2 and gain(2, 3) == pytest.approx(0)


@pytest.mark.parametrize("law", [{"k": 3}, {"k": 5}, {"link": la.links.hermite(5)}])
@pytest.mark.parametrize("d", [9, 65_536])
def test_at_a_small_eps_and_no_end_it_has_the_limits_threshold(d, law):
    n = la.theory.threshold(d, **law)
    assert predict(d, n, **law, eps=1e-4, T=math.inf) == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize(("d", "eps"), [(2, 0.3), (7, 1), (5000, 20)])
def test_the_signal_is_that_of_the_exact_laws(d, eps):
    first, second = (averaging.Landscape(Law(d, k)).signals(eps)[0] for k in (1, 2))
    assert first == pytest.approx(exact_laws.von_mises_fisher_mean(d, eps))
    assert second == pytest.approx((d * exact_laws.watson_second_moment(d, eps) - 1) / (d - 1))


@pytest.mark.parametrize(("d", "noise"), [(5, 0.2), (12, 0.5), (12, 3), (150, 0.8)])
def test_the_top_eigenvector_is_that_of_a_spike_in_a_full_matrix(d, noise):
    entries = np.random.default_rng(1).standard_normal((30_000 // d, d, d))
    matrices = (entries + entries.mT) * math.sqrt(noise / (2 * (d - 1)))
    matrices[:, 0, 0] += 1
    expected = np.mean(np.linalg.eigh(matrices)[1][:, 0, -1] ** 2)
    assert averaging.Landscape(Law(d, 4)).square_at(noise) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("order", [1, 2])
def test_the_default_step_adds_the_noise_that_is_counted(order):
    d, T = 40, 8
    runs = [la.langevin(la.TensorPCA(np.ones(d)), eps=0, T=T, chains=8, seed=s) for s in range(120)]
    errors = [run.mean if order == 1 else run.second_moment - np.eye(d) / d for run in runs]
    share = 8 * np.sum(np.square(errors)) / len(runs) / (1 if order == 1 else 1 - 1 / d)
    dt = runs[0].parameters["dt"]
    assert share == pytest.approx(exact_laws.brownian_share(d, T, order, dt), rel=0.05)
    assert share > 1.07 * exact_laws.brownian_share(d, T, order)


def test_the_signal_builds_up_as_it_does_in_short_runs():
    d, settings = 30, {"eps": 1.5, "T": 0.12, "chains": 64, "dt": 0.004}
    measured, error = mean_square(d, 10**6, {"k": 1}, 60, **settings)
    assert measured == pytest.approx(predict(d, 10**6, 1, **settings), abs=0.03 + 2.5 * error)
    relaxed = predict(d, 10**6, 1, **settings | {"T": 1.12, "burn_in": 1})
    assert relaxed > measured + 0.15


@pytest.mark.parametrize("eps", [4, 12])
def test_it_is_nan_where_the_iterate_leaves_the_equator(eps):
    problem, truth = la.tensor_pca(d=18, k=3, n=10**5, seed=3)
    run = la.langevin(problem, eps=eps, T=30, seed=3)
    has_left = 18 * truth @ run.second_moment @ truth > equator.WIDTH**2
    assert math.isnan(predict(18, 10**5, 3, eps=eps, T=30)) == has_left == (eps == 12)


@pytest.mark.parametrize("k", [3, 4])
def test_the_time_needed_gives_its_level_if_the_samples_allow(k):
    T = la.theory.time_needed(300, 10**6, k, eps=40, level=0.8)
    assert predict(300, 10**6, k, eps=40, T=T) == pytest.approx(0.8, abs=1e-3)
    assert la.theory.time_needed(300, 10**3, k, eps=40) == math.inf
    assert predict(300, 10**6, k, eps=40, T=1e-6) == pytest.approx(1 / 300, abs=0.005)
    assert math.isnan(predict(300, 10**6, k, eps=40, T=T, dt=1))


def test_its_chains_and_step_are_by_default_those_of_langevin():
    run = la.langevin(la.tensor_pca(26, 3, 500)[0], eps=1, T=1)
    used = {name: run.parameters[name] for name in ("chains", "dt")}
    assert predict(26, 500, 3, eps=1, T=1) == pytest.approx(predict(26, 500, 3, eps=1, T=1, **used))


@pytest.mark.parametrize(
    "wrong",
    [
        *({"d": 1}, {"n": 0}, {"eps": -1}, {"eps": math.sin}, {"T": np.ones(2)}, {"chains": 0.5}),
        *({"dt": -1}, {"burn_in": 5}, {"link": "abs"}, {"noise": 2}),
    ],
)
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(ValueError, match=rf"\b{next(iter(wrong))}\b"):
        predict(**{"d": 10, "n": 100, "k": 3, "eps": 1, "T": 5} | wrong)
