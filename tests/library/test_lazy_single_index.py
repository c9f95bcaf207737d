"""A lazy single-index data set has the law of a stored one, and holds no rows."""

import copy
import tracemalloc
from functools import cache

import numpy as np
import pytest
from scipy import stats

import langevin_averaging as la
from langevin_averaging import baselines
from langevin_averaging.helpers import progress
from langevin_averaging.models import lazy_single_index

H3, H4 = la.links.hermite(3), la.links.hermite(4)
SEEDS = 400
# In the first the weights are far from constant in ‖x‖. At d = 2 no direction is left beside.
CASES = [(4, 6, H3, 1), (2, 5, H3, 0.5), (16, 30, "tanh(t)", 3)]


@pytest.fixture(autouse=True)
def few_lanes(monkeypatch):
    """With four, even a small n both grows each sum and merges the sums."""
    monkeypatch.setattr(lazy_single_index, "_LANES", 4)
    monkeypatch.setattr(lazy_single_index, "_TABLE_POINTS", 2**9)


def statistics(d, n, link, noise, lazy, seeds):
    """Return a sum's part along θ*, its length across, and their ratio, for each data set."""
    found = []
    for seed in seeds:
        problem, theta_star = la.single_index(d, n, link, seed, noise, lazy=lazy)
        vector = problem.traced(1)
        along = vector @ theta_star
        across = np.linalg.norm(vector - along * theta_star)
        found.append((along, across, along / across))
    return np.transpose(found)


@cache
def stored(case):
    return statistics(*case, lazy=False, seeds=range(SEEDS, 5 * SEEDS))


def least_p_value(case):
    lazy = statistics(*case, lazy=True, seeds=range(SEEDS))
    return stats.ks_2samp(lazy, stored(case), axis=1).pvalue.min()


@pytest.mark.parametrize("case", CASES)
def test_a_vector_has_the_law_that_it_has_on_stored_data(case):
    assert least_p_value(case) > 0.002


def without_the_part_ahead(lengths, w, ahead, beside):
    return np.sqrt(lengths**2 + w**2 * beside)


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("_length_with", without_the_part_ahead),
        ("_merged", lambda lengths, rng, d: lengths.sum()),
        ("_tabulated", lambda of_radius, d: lambda radii: of_radius(np.sqrt(d))),
    ],
)
def test_the_law_is_missed_without_any_of_its_parts(monkeypatch, name, wrong):
    monkeypatch.setattr(lazy_single_index, name, wrong)
    assert least_p_value(CASES[0]) < 1e-4


def test_the_part_across_the_truth_has_a_uniform_direction():
    cosines = []
    for seed in range(200):
        problem, theta_star = la.single_index(4, 3, H3, seed, lazy=True)
        across, axis = (
            la.sphere.normalise(la.sphere.project(theta_star, each))
            for each in (problem.traced(1), np.eye(4)[0])
        )
        cosines.append(across @ axis)
    assert stats.kstest(cosines, stats.uniform(-1, 2).cdf).pvalue > 0.01  # as in three dimensions


@pytest.mark.parametrize(("d", "n"), [(3, 4), (200, 4500)])
@pytest.mark.parametrize(
    ("method", "link"),
    [
        (la.stationary_limit, H4),
        (la.stationary_limit, "square_gaussian"),
        (lambda problem: la.stationary_limit(problem, rank=2)[0], H4),
        (baselines.partial_trace, H4),
        (baselines.label_transform, H4),
        (baselines.optimal_spectral, H3),
    ],
)
def test_a_matrix_gives_the_stored_models_own_direction(monkeypatch, method, link, d, n):
    monkeypatch.undo()
    lazy, kept = (method(la.single_index(d, n, link, 3, lazy=each)[0]) for each in (True, False))
    assert lazy @ kept == pytest.approx(1, abs=1e-6)


def test_the_limit_has_its_predicted_threshold_in_little_memory(monkeypatch):
    monkeypatch.undo()
    n = round(la.theory.threshold(1024, link=H3))
    problem, theta_star = la.single_index(1024, n, H3, lazy=True)
    tracemalloc.start()
    overlap = la.stationary_limit(problem) @ theta_star
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert overlap**2 == pytest.approx(0.5, abs=0.08) and peak < 2e7  # the rows would take 3.6 GB


def test_one_data_set_gives_one_vector_so_that_no_difference_shows_the_truth():
    problem, _ = la.single_index(50, 20, H3, lazy=True)
    assert np.array_equal(problem.traced(1), problem.traced(1))
    for second in (lambda: problem.moment(1, np.tanh, np.ones_like), lambda: problem.traced(2)):
        with pytest.raises(ValueError, match="gives one vector or any matrices"):
            second()
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(problem)


@pytest.mark.parametrize(
    "method",
    [
        la.langevin,
        baselines.online_sgd,
        baselines.sir,
        baselines.averaged_gradient,
        lambda problem: la.sgd(problem, lr=0.1, steps=5),
        lambda problem: baselines.warm_start(problem, la.Sampler(8, link=H3), fresh=5),
    ],
)
def test_a_method_that_needs_the_rows_is_refused(method):
    with pytest.raises(ValueError, match="holds no rows: draw it without lazy=True"):
        method(la.single_index(8, 10**12, H3, lazy=True)[0])


@pytest.mark.parametrize("lazy", [True, False])
def test_a_users_weights_give_the_plain_sum_and_another_order_is_refused(lazy):
    kept, _ = la.single_index(5, 30, H3)
    problem, _ = la.single_index(5, 30, H3, lazy=lazy)
    plain = 2 * (kept.X.T * np.tanh(kept.y)) @ kept.X / 30
    assert problem.moment(2, np.tanh, lambda radii: 2) == pytest.approx(plain, abs=1e-5)
    with pytest.raises(ValueError, match="order must be at most 2"):
        problem.moment(3, np.tanh)


def test_a_draw_reports_its_progress():
    fractions = []
    with progress.reported_to(fractions.append):
        la.stationary_limit(la.single_index(8, 16, H3, lazy=True)[0])
    assert fractions == [0, 0.25, 0.5, 0.75]


@pytest.mark.parametrize("lazy", [True, False])
@pytest.mark.parametrize(("law", "n"), [({"link": H3}, 6000), ({"k": 3}, 1200)])
def test_a_warm_start_from_the_limit_is_its_two_stages_and_beats_the_limit(
    monkeypatch, law, n, lazy
):
    monkeypatch.undo()
    d, sampler = 64, la.Sampler(64, **law)

    def draw(n):
        if "k" in law:
            return la.tensor_pca(d, 3, n, lazy=lazy)
        return la.single_index(d, n, H3, lazy=lazy)

    (problem, theta_star), half = draw(n // 2), n // 2
    found = baselines.warm_start(problem, sampler, fresh=half, first="limit")
    lr = (1 if "k" in law else 0.1) * d**-1.25
    start = la.stationary_limit(draw(half)[0])
    assert found == pytest.approx(baselines.online_sgd(sampler, n=half, lr=lr, start=start))
    assert found @ theta_star > max(0.8, la.stationary_limit(draw(n)[0]) @ theta_star)


def test_a_long_warm_start_on_a_tensor_ends_near_the_truth():
    problem, theta_star = la.tensor_pca(16, 3, 20_000, lazy=True)
    found = baselines.warm_start(problem, la.Sampler(16, k=3), fresh=20_000, first="limit")
    assert found @ theta_star > 0.98  # at a rate that did not fall, it would be 0.88
