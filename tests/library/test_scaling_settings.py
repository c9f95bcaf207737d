"""What `la.scaling` shares with a config: keys of methods, tuning, LaTeX and fresh samples."""

import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import langevin_averaging as la

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
scaling = partial(la.scaling, progress=False)
LINK = la.links.hermite(1)


class Size:
    """A problem that holds its sizes alone. Its truth is the first axis."""

    def __init__(self, d, n, seed):
        self.d, self.size, self.seed = d, n, seed


def sized(d, n, seed, **keys):
    return Size(d, n, seed), np.eye(d)[0]


def known(problem, cost=1.0):
    """Its overlap² is ½ at n = cost · d²."""
    share = problem.size / (problem.size + cost * problem.d**2)
    return np.r_[share**0.5, (1 - share) ** 0.5, np.zeros(problem.d - 2)]


def fresh(d, n, seed):
    return la.Sampler(d, link=LINK, seed=seed), la.single_index(d, 1, LINK, seed=seed)[1]


def test_each_setting_is_a_curve_with_its_own_threshold():
    keys = {"method_keys": {"m": {"cost": np.array([1, 4, 4])}}, "model_keys": {"cost": [7]}}
    study = scaling(sized, {"m": known, "plain": known}, d=[4, 8], seeds=2, **keys)
    found = study.thresholds.query("d == 8").set_index("setting")["n_star"].to_dict()
    expected = {"cost=1, model.cost=7": 64, "cost=4, model.cost=7": 256, "cost=7": 64}
    assert found == pytest.approx(expected, rel=0.02)
    assert study.tuning is None


def test_tune_picks_on_seeds_of_its_own_and_reports_on_the_others():
    def method(problem, way):
        is_best = way == ("a" if problem.seed >= 10**6 else "b")
        return known(problem, 1 if is_best else 4)

    keys = {"m": {"way": ["b", "a"]}}
    study = scaling(sized, {"m": method}, d=[4, 8], seeds=[0, 10**6 - 1], method_keys=keys, tune=3)
    assert set(study.tuning.query("picked")["setting"]) == {"way='a'"}
    tuned = study.thresholds.query("setting == 'tuned'")
    assert list(tuned["n_star"]) == pytest.approx([64, 256], rel=0.02)
    assert set(study.metrics["seed"]) == {0, 10**6 - 1}
    ran = {seed for runs in study.runs.values() for _, seed in runs}
    assert ran - {0, 10**6 - 1} == {10**6, 10**6 + 1, 10**6 + 2}
    assert study.plot("tuning").axes[0].lines


def test_the_scan_is_that_of_a_released_workflow():
    stored = Path(__file__).parents[1] / "stored/release_0_4"
    noise, seeds = float((stored / "noise.txt").read_text()), []

    def model(d, n, seed):
        seeds.append(seed)
        return la.single_index(d, n, LINK, noise=noise, seed=seed)

    def sgd(problem, lr):  # a config gives our own methods the model's seed
        return la.sgd(problem, lr=lr, budget=200, seed=seeds[-1])

    keys = {"sgd": {"lr": [0.01, 0.1]}}
    study = scaling(
        model, {"sgd": sgd}, d=4, n=lambda d: [2, 16, 128], seeds=2, method_keys=keys, tune=2
    )
    scan = pd.read_parquet(stored / "results/tables/tuned/tuning.parquet")
    scan = scan.query("estimator == 'average'")
    for column in ("lr", "score", "mean_square", "picked"):
        assert list(study.tuning[column]) == pytest.approx(list(scan[column]), rel=1e-3)


def test_a_pick_at_the_edge_is_named_and_a_tuned_study_resumes():
    calls = []

    def method(problem, cost):
        calls.append(cost)
        return known(problem, cost)

    run = partial(scaling, sized, {"m": method}, d=[4, 8], seeds=2, tune=2)
    with pytest.warns(UserWarning, match="best cost of m is the least of its list at d = 4, 8"):
        first = run(method_keys={"m": {"cost": [1, 2.5]}})
    calls.clear()
    again = run(method_keys={"m": {"cost": [1, 2.5]}}, resume=pickle.loads(pickle.dumps(first)))
    assert calls == [1, 2.5]  # one run of each curve is repeated
    assert again.tuning.equals(first.tuning) and again.thresholds.equals(first.thresholds)


def test_an_interrupted_scan_picks_nothing():
    def method(problem, cost):
        if problem.seed >= 10**6 and cost == 1:
            raise KeyboardInterrupt
        return known(problem, cost)

    study = scaling(sized, {"m": method}, d=4, seeds=2, method_keys={"m": {"cost": [4, 1]}}, tune=2)
    assert study.interrupted and study.tuning is None
    assert set(study.metrics["setting"]) == {"cost=4", "cost=1"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method_keys": ["m"]}, "method_keys must be a dict"),
        ({"method_keys": {"n": {}}}, "a key of method_keys"),
        ({"method_keys": {"m": [1]}}, "dict from arguments to lists"),
        ({"method_keys": {"m": {"cots": [1]}}}, "does not fit the method.*cots"),
        ({"method_keys": {"m": {"seed": [1]}}}, "cannot set seed"),
        ({"method_keys": {"m": {"cost": []}}}, "must list numbers"),
        ({"method_keys": {"m": {"cost": [np.ones(2)]}}}, "must list numbers"),
        ({"method_keys": {"m": {"cost": 1}}, "tune": 2}, "no method has two settings"),
        ({"tune": -1}, "tune"),
    ],
)
def test_bad_keys_are_refused_by_name(arguments, message):
    with pytest.raises(ValueError, match=message):
        scaling(sized, {"m": known}, d=4, **arguments)


def test_latex_has_the_known_exponent_and_thresholds():
    study = scaling(sized, {"m": known}, d=[4, 8, 16], seeds=2)
    assert "My rule & 4--16 & $2.00$" in study.latex("exponents", legend={"m": "My rule"})
    assert "& 16 & $256$" in study.latex("thresholds")
    with pytest.raises(ValueError, match="table"):
        study.latex("metrics")


def test_a_method_gets_n_unless_its_n_has_a_value():
    seen = {}

    def method(problem, n=None, name="open"):
        seen[name] = n
        return known(problem)

    methods = {"open": method, "fixed": partial(method, n=3, name="fixed")}
    scaling(sized, methods, d=4, seeds=1, n=lambda d: [40])
    assert seen == {"open": 40, "fixed": 3}


def test_online_sgd_runs_on_a_sampler():
    study = scaling(fresh, {"online": la.baselines.online_sgd}, d=8, seeds=2, n=lambda d: [5, 900])
    for row in study.metrics.itertuples():
        sampler, truth = fresh(8, row.n, row.seed)
        seed = int(np.random.SeedSequence([row.seed, 1]).generate_state(1)[0])
        found = la.baselines.online_sgd(sampler, n=row.n, seed=seed)
        assert row.overlap == pytest.approx(found @ truth) and row.samples == row.n


def test_a_run_counts_the_fresh_samples_that_it_drew():
    methods = {
        "fresh": lambda sampler, n: la.sgd(sampler, lr=0.01, steps=n, batch_size=3),
        "fixed": lambda sampler, n: la.sgd(sampler.draw(n), lr=0.01, steps=n, batch_size=3),
    }
    study = scaling(fresh, methods, d=4, seeds=1, n=lambda d: [50])
    assert study.metrics.set_index("method")["samples"].to_dict() == {"fresh": 150, "fixed": 50}


def test_memory_does_not_cap_the_search_on_a_sampler():
    study = scaling(fresh, {"lost": lambda sampler: np.eye(512)[0]}, d=512, seeds=1)
    assert study.metrics["n"].max() == 2**26  # the greatest power of 2 below 10⁸


def test_a_run_on_a_lazy_tensor_is_shown_by_its_last_iterate():
    def lazy(d, n, seed):
        return la.tensor_pca(d, 3, n, seed=seed, lazy=True)

    method = partial(la.langevin, eps=1, T=0.02, dt=0.01, chains=1)
    study = scaling(lazy, {"m": method}, d=8, seeds=1, n=lambda d: [1, 100])
    assert set(study.metrics["estimator"]) == {"last"}
    assert "last iterate" in study.latex("thresholds")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("k", "estimator"), [(3, "average"), (4, "last")])
def test_a_run_without_moments_counts_by_what_it_has(k, estimator):
    def ascent(problem):
        return la.simulate(lambda t, rng: t + problem.drift(t), d=4, steps=3, moments=False)

    def model(d, n, seed):
        return la.tensor_pca(d, k, n, seed)

    study = la.scaling(model, {"a": ascent}, d=[4], seeds=2, n=lambda d: [9, 99], progress=False)
    assert set(study.metrics["estimator"]) == set(study.thresholds["estimator"]) == {estimator}
