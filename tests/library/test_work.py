"""The count of gradients, against one that the problem keeps itself, and budgets."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from plain_versions import Copy

import langevin_averaging as la
from langevin_averaging import baselines
from langevin_averaging.curves import engine
from langevin_averaging.curves.counting import call_counted
from langevin_averaging.dynamics.uniform_points import uniform_points

ROWS = la.single_index(8, 300, la.links.hermite(3), seed=0)[0]


def counted(method, problem):
    return engine.run(partial(call_counted, method, problem), "method", problem.d).gradients


def on_rows(budget):
    langevin = partial(la.langevin, budget=budget, chains=8)
    return {
        "exact": langevin,
        "refined": partial(langevin, eps=40),
        "auto": partial(langevin, batch_size="auto"),
        "batch": partial(langevin, eps=0.5, batch_size=32),
        "sgd": partial(la.sgd, lr=0.01, batch_size=100, budget=budget),
        "uniform": partial(uniform_points, budget=budget, chains=8),
        "replicas": partial(baselines.averaged_gradient, replicas=16, budget=budget),
    }


@pytest.mark.parametrize("name", on_rows(1))
def test_a_run_spends_its_budget_and_no_more_and_says_what_it_spent(name):
    budget, problem = 500_000, Copy(ROWS)
    method = on_rows(budget)[name]
    spent = counted(method, problem)
    check_of_row_drift = 2 * ROWS.n if name in ("auto", "batch", "sgd") else 0
    assert spent == problem.gradients - check_of_row_drift
    assert 0.96 * budget < spent <= budget
    assert 0.96 * budget < counted(method, ROWS) <= budget  # in the kernels


def test_the_count_holds_the_probes_and_the_refined_steps():
    problem = Copy(ROWS)
    run = la.langevin(problem, eps=40, T=1, chains=4)
    kept = run.steps[-1] * 4 * ROWS.n
    assert run.parameters["gradients"] == problem.gradients > kept + 2 * 4 * ROWS.n
    assert run.parameters["gradients_in_steps"] == kept
    problem = Copy(ROWS)
    assert la.langevin(problem, tolerance=1).parameters["gradients"] == problem.gradients


@pytest.mark.parametrize("batch_size", [None, 32])
def test_a_kernel_counts_as_the_plain_steps_do(batch_size):
    settings = {"eps": 0.5, "T": 2, "chains": 8, "batch_size": batch_size}
    for problem in (ROWS, la.tensor_pca(12, 4, 500)[0]):
        fast, plain = (la.langevin(problem, compiled=c, **settings) for c in (True, False))
        assert fast.parameters["gradients"] == plain.parameters["gradients"]


@pytest.mark.parametrize(
    "method",
    [
        partial(la.langevin, eps=2, chains=4),
        partial(la.langevin, eps=2, chains=4, batch_size="auto"),
        partial(baselines.power_iteration, restarts=3),
        partial(baselines.power_iteration, restarts=3, shift="auto"),
        baselines.amp,
        baselines.homotopy,
    ],
)
def test_a_tensors_budget_is_in_whole_drifts(method):
    problem = la.tensor_pca(20, 4, 1)[0]  # too noisy for an iteration to settle so soon
    assert 0.85 * 40 < counted(partial(method, budget=40), problem) <= 40


def test_a_lazy_tensor_takes_a_budget_for_t():
    problem = la.tensor_pca(500, 3, 100, lazy=True)[0]
    run = la.langevin(problem, eps=1, dt=0.001, chains=1, budget=20)
    assert (run.steps[-1], run.parameters["gradients"]) == (19, 20)


def test_online_sgd_stops_at_its_budget():
    sampler = la.Sampler(8, link="identity")
    found = baselines.online_sgd(sampler, n=999, budget=50)
    np.testing.assert_array_equal(found, baselines.online_sgd(sampler, n=50))
    problem = Copy(ROWS)
    assert counted(partial(baselines.online_sgd, budget=70), problem) == 70
    assert sum(len(rows) == 1 for rows in problem.asked) == 70
    assert counted(lambda given: baselines.online_sgd(given), problem) == ROWS.n


def descend(problem):
    theta = np.eye(problem.d)[:3]
    for _ in range(5):
        theta = theta + problem.drift(theta=theta)
    return theta[0]


@dataclass(frozen=True, slots=True)
class Frozen:
    d: int = 8
    n: int = 300

    def drift(self, theta):
        return ROWS.drift(theta)


@pytest.mark.parametrize(
    "problem",
    [ROWS, Copy(ROWS), Frozen(), SimpleNamespace(d=8, n=300, drift=lambda theta: theta)],
    ids=lambda problem: type(problem).__name__,
)
def test_a_users_method_is_counted_on_any_problem_which_is_left_as_it_was(problem):
    before = problem.drift
    assert counted(descend, problem) == 5 * 3 * 300
    assert counted(lambda given: descend(copy.copy(given)), problem) == 5 * 3 * 300
    assert counted(lambda given: descend(copy.deepcopy(given)), problem) == 5 * 3 * 300
    assert problem.drift == before


POINTS = np.eye(8)[:2]


class Lenient(Frozen):
    """It takes whatever NumPy takes as rows, and has a default batch."""

    def row_drift(self, theta, rows=None):
        return ROWS.drift(theta)

    def sampled_drift(self, theta, rng, batch_size=16):
        return ROWS.drift(theta)


@pytest.mark.parametrize(
    ("call", "each"),
    [
        (lambda p: p.row_drift(POINTS, slice(290, 320)), 10),
        (lambda p: p.row_drift(POINTS, 7), 1),
        (lambda p: p.row_drift(POINTS, np.arange(300) < 10), 10),
        (lambda p: p.row_drift(rows=[1, 1, 4], theta=POINTS), 3),
        (lambda p: p.sampled_drift(POINTS, None), 16),
        (lambda p: p.sampled_drift(POINTS, batch_size=5, rng=None), 5),
        (lambda p: p.drift(POINTS) + p.row_drift(POINTS), None),
        (lambda p: p.drift(POINTS) + ThreadPoolExecutor().submit(p.drift, POINTS).result(), None),
    ],
)
def test_any_call_runs_and_has_the_right_count_or_none(call, each):
    assert counted(lambda problem: call(problem)[0], Lenient()) == (each and 2 * each)


def test_checking_sampled_drift_is_not_charged():
    class Sampled(Copy):
        def sampled_drift(self, theta, rng, batch_size):
            return self.row_drift(theta, rng.integers(self.n, size=batch_size))

    problem = Sampled(ROWS)
    spent = counted(partial(la.langevin, eps=0.05, T=1, chains=2, batch_size=100), problem)
    assert problem.gradients - spent == 8 * (ROWS.n + 256 * 100)  # 256 batches at 8 points


def pull(theta):
    return theta + 1.0


@numba.njit
def compiled_loop(drift, theta):
    for _ in range(3):
        theta = drift(theta)
    return theta[0]


@pytest.mark.parametrize(
    ("drift", "taken"),
    [
        (numba.njit(pull), lambda problem: problem.drift),
        (pull, lambda problem: numba.njit(problem.drift)),
        (pull, lambda problem: numba.njit(pickle.loads(pickle.dumps(problem)).drift)),
    ],
    ids=["compiled by the model", "compiled by the method", "pickled"],
)
def test_a_drift_that_runs_unseen_gives_the_same_direction_and_no_count(drift, taken):
    def method(problem):
        return compiled_loop(taken(problem), problem.drift(POINTS))

    problem = SimpleNamespace(d=8, n=300, drift=drift)
    outcome = engine.run(partial(call_counted, method, problem), "method", 8)
    assert outcome.gradients is None
    np.testing.assert_allclose(outcome.found, (POINTS[0] + 4) / np.linalg.norm(POINTS[0] + 4))


def test_a_method_that_evaluates_no_drift_has_no_count():
    assert counted(la.stationary_limit, ROWS) is None


def test_a_budget_that_is_too_small_or_beside_a_length_is_refused():
    with pytest.raises(ValueError, match="budget = 1000 is too small"):
        la.langevin(ROWS, eps=1, budget=1000)
    unpaid = partial(la.langevin, ROWS, eps=1, budget=1000)
    with pytest.raises(ValueError, match="ours: budget = 1000 is too small"):
        engine.run(unpaid, "ours", 8)
    with pytest.warns(UserWarning, match="its budget pays for no step"):
        assert engine.run(unpaid, "ours", 8, searching=True).failed
    with pytest.raises(ValueError, match="place of T"):
        la.langevin(ROWS, T=1, budget=1e6)
    with pytest.raises(ValueError, match="place of steps"):
        la.sgd(ROWS, lr=0.1, steps=5, budget=1e6)
    with pytest.raises(ValueError, match="burn_in must be less than T"):
        la.langevin(ROWS, eps=1, budget=1e5, burn_in=50)


def test_a_resumed_run_keeps_its_count_and_its_refined_step():
    class Journal:
        saved = None

        def restore(self):
            return self.saved

        def record(self, fraction, state):
            if not self.saved and fraction > 0.5:
                self.saved = {name: array.copy() for name, array in state().items()}

    settings = {"eps": 40, "chains": 8, "budget": 2e6, "journal": Journal()}
    whole, resumed = (la.langevin(ROWS, **settings) for _ in range(2))
    assert resumed.parameters == whole.parameters and whole.parameters["dt"] < 0.03
    np.testing.assert_array_equal(resumed.means, whole.means)
