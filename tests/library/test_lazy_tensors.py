"""A lazy tensor against a stored one, in law, and against the exact covariance of its answers."""

import copy
import os
import pickle
import re
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import langevin_averaging as la
from langevin_averaging import sphere
from langevin_averaging.models import lazy_noise

lazy_pca = partial(la.tensor_pca, lazy=True)
pytestmark = pytest.mark.filterwarnings(
    "ignore::langevin_averaging.ConvergenceWarning", "ignore::langevin_averaging.StepSizeWarning"
)


def power(problem, seed, iterations=4, **options):
    options = {"restarts": 1} | options
    return la.baselines.power_iteration(problem, iterations=iterations, seed=seed, **options)


def amp(problem, seed):
    return la.baselines.amp(problem, n=3, iterations=4, seed=seed)


def last_iterate(problem, seed):
    return la.langevin(problem, eps=3, T=0.2, dt=0.05, chains=1, seed=seed, compiled=False).last[0]


# d, k, n and the method. The noise is strong, so that each step depends on the answers before it.
RUNS = {
    "order 2": (12, 2, 3, power),
    "order 3": (8, 3, 3, power),
    "order 4, AMP": (7, 4, 3, amp),
    "order 5": (6, 5, 3, power),
    "Langevin": (8, 4, 3, last_iterate),
    "more queries than d": (4, 3, 2, partial(power, restarts=3)),
    "it converges": (30, 3, 3000, partial(power, iterations=20, shift="auto")),
}


def outcomes(case, lazy, seeds=300):
    """Return each run's overlap, its loss, and the length of the drift where it ends."""
    d, k, n, method = RUNS[case]
    rows = []
    for seed in range(lazy * seeds, (lazy + 1) * seeds):  # no θ* is shared between the two
        problem, theta_star = la.tensor_pca(d, k, n, seed, lazy=lazy)
        found = method(problem, seed)
        drift = np.linalg.norm(problem.drift(found))
        rows.append([found @ theta_star, problem.loss(found), max(drift, 1e-3)])  # past float32
    return np.array(rows)


def least_p_value(case):
    return stats.ks_2samp(outcomes(case, lazy=False), outcomes(case, lazy=True)).pvalue.min()


@pytest.mark.parametrize("case", RUNS)
def test_a_whole_adaptive_run_has_the_law_that_it_has_on_a_stored_tensor(case):
    assert least_p_value(case) > 0.01 / (3 * len(RUNS))


@pytest.mark.parametrize("case", ["order 2", "order 3"])
def test_that_comparison_fails_if_a_new_axis_ignores_the_earlier_answers(case, monkeypatch):
    def unconditioned(self, axis):
        return self._rng.standard_normal(len(self._roots))

    monkeypatch.setattr(lazy_noise.LazyNoise, "_new_normals", unconditioned)
    assert least_p_value(case) < 1e-6


@pytest.mark.parametrize("k", [1, 2, 3, 4, 5])
def test_the_answers_have_the_exact_covariance_of_a_gaussian_tensors_gradients(k):
    # The answers are linear in the normal numbers. Unit vectors in their place give that map.
    class OneHot:
        def __init__(self, place):
            self.place, self.drawn = place, 0

        def standard_normal(self, size):
            self.drawn += size
            return (np.arange(self.drawn - size, self.drawn) == self.place) * 1.0

    d = 4
    points = np.random.default_rng(0).standard_normal((7, d))
    points[2], points[3] = points[0] + points[1], points[1]  # within the span, and asked again
    points = sphere.normalise(points)

    def answers(rng):
        noise = lazy_noise.LazyNoise(d, k, rng)
        return np.concatenate([noise.gradient_and_spike(x, np.zeros(d))[0] for x in points])

    answers(counter := OneHot(-1))
    linear = np.array([answers(OneHot(place)) for place in range(counter.drawn)])

    def exact(x, y):
        return k * (x @ y) ** (k - 1) * np.eye(d) + k * (k - 1) * (x @ y) ** (k - 2) * np.outer(
            y, x
        )

    expected = np.block([[exact(x, y) for y in points] for x in points])
    assert_allclose(linear.T @ linear, expected, atol=1e-10)


def test_it_is_one_function_whose_drift_is_minus_the_gradient_of_its_loss():
    problem, _ = lazy_pca(500, 4, 200, seed=1)
    theta = sphere.uniform(np.random.default_rng(0), 6, 500)
    drift = problem.drift(theta)
    step = 1e-4 * sphere.normalise(drift)
    ahead, behind = (problem.loss(sphere.normalise(theta + s)) for s in (step, -step))
    assert_allclose((behind - ahead) / 2e-4, np.linalg.norm(drift, axis=1), rtol=1e-5)
    assert_allclose(problem.drift(theta[::-1])[::-1], drift, atol=1e-10)


# Each takes answers f near x, and `step` times a unit vector v.
def first_difference(f, x, v, step):
    return f(x) - f(x + step * v)


def difference_within_the_span(f, x, v, step):
    f(v)
    return first_difference(f, x, v, step)


def second_difference(f, x, v, step):
    return 2 * f(x) - f(x + step * v) - f(x - step * v)


@pytest.mark.parametrize(("k", "n"), [(2, 1), (3, 1), (3, 2000), (4, 2000**2)])
@pytest.mark.parametrize(
    "difference", [first_difference, difference_within_the_span, second_difference]
)
def test_no_finite_difference_shows_the_hidden_direction(difference, k, n):
    d = 2000
    for seed, step in enumerate([1.5e-8, *np.geomspace(1e-3, 1e-15, 37)]):
        problem, theta_star = lazy_pca(d, k, n, seed)
        x, v = sphere.uniform(np.random.default_rng(seed), 2, d)
        found = difference(problem.contract, x, v, step)
        # By chance the overlap is about 1/√d.
        assert abs(found @ theta_star) <= 6 / np.sqrt(d) * np.linalg.norm(found)


def test_nor_does_the_drifts_at_scipys_step_once_all_that_a_method_knows_is_taken_out():
    problem, theta_star = lazy_pca(2000, 3, 1)
    x, v = sphere.uniform(np.random.default_rng(0), 2, 2000)
    found = first_difference(problem.drift, x, v, 1.5e-8)
    known = np.linalg.qr(np.column_stack([x, v, problem.drift(x)]))[0]
    assert abs(sphere.normalise(found - known @ (found @ known)) @ theta_star) < 0.1


def test_a_finite_difference_at_the_usual_step_is_the_derivative():
    problem, _ = lazy_pca(2000, 3, 1)
    x, v = sphere.uniform(np.random.default_rng(0), 2, 2000)
    found = first_difference(problem.contract, x, v, 1.5e-8) / -1.5e-8
    exact = (problem.contract(x + v) - problem.contract(x - v)) / 2  # since it is quadratic
    assert np.linalg.norm(found - exact) < 1e-5 * np.linalg.norm(exact)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_it_cannot_be_copied(duplicate):
    with pytest.raises(TypeError, match="lazy tensor cannot be copied"):
        duplicate(lazy_pca(50, 3, 99)[0])


def test_a_pickle_of_release_0_4_still_opens(monkeypatch):
    problem, x = lazy_pca(50, 3, 99)[0], np.eye(50)[0]
    drift = problem.drift(x)
    state = {name: getattr(problem, name) for name in vars(problem).keys() - {"_lock", "_process"}}
    monkeypatch.setattr(type(problem), "__getstate__", lambda self: state)
    assert_allclose(pickle.loads(pickle.dumps(problem)).drift(x), drift, atol=1e-12)


def test_the_copy_that_a_fork_makes_answers_nothing(monkeypatch):
    problem, _ = lazy_pca(50, 3, 99)
    monkeypatch.setattr(os, "getpid", os.getppid)
    for ask in (partial(power, seed=0), la.stationary_limit):
        with pytest.raises(ValueError, match="another process"):
            ask(problem)


def test_threads_that_share_it_see_one_function():
    problem, _ = lazy_pca(5000, 3, 99)
    points = sphere.uniform(np.random.default_rng(0), 60, 5000)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(problem.drift, points))
    assert_allclose(answers, problem.drift(points), atol=1e-10)


def test_averaged_gradient_refuses_it_before_any_query():
    problem, _ = lazy_pca(50, 4, 999)
    with pytest.raises(ValueError, match="averaged_gradient needs a stored tensor"):
        la.baselines.averaged_gradient(problem, replicas=2, steps=2)
    la.stationary_limit(problem)  # which any query would rule out


def test_it_has_the_stored_tensors_direction_and_shows_it_under_no_public_name():
    problem, theta_star = lazy_pca(9, 3, 50, seed=2)
    assert_array_equal(theta_star, la.tensor_pca(9, 3, 50, seed=2)[1])
    assert {name for name in vars(problem) if not name.startswith("_")} == {"d", "k", "n"}


@pytest.mark.parametrize(("d", "k"), [(20, 1), (12, 2), (10, 3), (8, 4), (6, 5), (5, 6)])
def test_the_limit_has_the_law_that_it_has_on_a_stored_tensor(d, k):
    n = la.theory.threshold(d, k)

    def overlaps(lazy):
        drawn = (la.tensor_pca(d, k, n, 400 * lazy + seed, lazy=lazy) for seed in range(400))
        return [abs(la.stationary_limit(problem) @ truth) for problem, truth in drawn]

    assert stats.ks_2samp(overlaps(False), overlaps(True)).pvalue > 0.01 / 6


def test_one_tensor_serves_queries_or_its_limit():
    problem, _ = lazy_pca(50, 4, 999)
    assert_array_equal(la.stationary_limit(problem), la.baselines.partial_trace(problem))
    with pytest.raises(ValueError, match="never both"):
        problem.drift(np.eye(50)[0])
    problem, _ = lazy_pca(50, 4, 999)
    power(problem, 0)
    with pytest.raises(ValueError, match="never both"):
        la.stationary_limit(problem)
    for method in (la.baselines.homotopy, la.baselines.unfolding):
        with pytest.raises(ValueError, match=r"TensorPCA .* not a LazyTensor"):
            method(lazy_pca(50, 4, 999)[0])


def test_algorithm_1_asks_for_what_it_would_probe_and_keeps_no_second_moment():
    problem, _ = lazy_pca(50, 4, 999)
    with pytest.raises(ValueError, match="needs T and dt"):
        la.langevin(problem, eps=1)
    run = la.langevin(problem, eps=1, T=0.05, dt=0.01, chains=2)
    assert_array_equal(la.estimate(run, estimator="last"), sphere.normalise(run.last[0]))
    for estimator in ("average", "second_order", "drift_average"):
        with pytest.raises(ValueError, match=r"lazy tensor.* keeps no"):
            la.estimate(run, k=4, estimator=estimator)


@pytest.mark.parametrize(
    "method",
    [
        partial(power, seed=0, iterations=20),
        partial(la.langevin, eps=1, T=20e-5, dt=1e-5, chains=1),
        la.stationary_limit,
    ],
)
def test_the_memory_is_within_its_estimate_and_far_from_d_squared(method):
    d = 20_000
    problem, _ = lazy_pca(d, 4, 10**6)
    tracemalloc.start()
    method(problem)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < lazy_noise.needed_bytes(d, 4, 21) + 8 * 40 * d


def test_a_run_that_would_not_fit_is_refused_at_once_with_the_number_that_would(monkeypatch):
    monkeypatch.setattr("langevin_averaging.helpers.checks.memory_bytes", lambda: 10**7)
    problem, _ = lazy_pca(1000, 4, 999)
    with pytest.raises(ValueError, match=r"1,010 queries .* queries fit") as refusal:
        la.baselines.power_iteration(problem)
    most = int(re.search(r"at most (\d+)", str(refusal.value))[1])
    with pytest.raises(ValueError, match=f"at most {most}"):
        power(problem, 0, iterations=most)  # the loss at the end is one more
    power(problem, 0, iterations=most - 1)
    with pytest.raises(ValueError, match=f"at most {most}"):
        problem.drift(np.eye(1000)[:9])


def test_a_search_finds_a_threshold_a_billion_times_d_in_a_few_dozen_tries():
    d, tried = 1000, set()

    def model(d, n, seed):
        tried.add(n)
        return lazy_pca(d, 9, n, seed)

    study = la.scaling(model, {"limit": la.stationary_limit}, d=d, progress=False)
    n_star = study.thresholds["n_star"].item()
    assert n_star == pytest.approx(la.theory.threshold(d, 9), rel=0.3)
    assert n_star > 10**9 * d and len(tried) < 24


@pytest.mark.parametrize(
    "sizes", [{"most_n": 10**18}, {"n": lambda d: [4**power for power in range(24, 30)]}]
)
def test_a_ladder_may_reach_ten_to_the_eighteenth(sizes):
    d, k = 1500, 11
    study = la.scaling(
        lambda d, n, seed: lazy_pca(d, k, n, seed),
        {"limit": la.stationary_limit},
        d=d,
        progress=False,
        **sizes,
    )
    n_star = study.thresholds["n_star"].item()
    assert n_star == pytest.approx(la.theory.threshold(d, k), rel=0.3)
    assert n_star > 10**15
