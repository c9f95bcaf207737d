"""`la.simulate` with and without its d × d arrays."""

import tracemalloc

import numpy as np
import pytest

import langevin_averaging as la
from langevin_averaging.dynamics.driver import moment_bytes
from langevin_averaging.helpers import checks


def wander(theta, rng):
    return theta + 0.1 * rng.standard_normal(theta.shape)


def peak_bytes(**arguments):
    tracemalloc.start()
    try:
        la.simulate(wander, steps=20, chains=2, **arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_without_moments_the_rest_of_the_run_is_the_same():
    options = {"d": 6, "steps": 50, "chains": 4, "burn_in": 5, "drift": np.cos}
    whole, lean = (la.simulate(wander, moments=moments, **options) for moments in (True, False))
    for name in ("steps", "means", "iterates", "drift_means"):
        np.testing.assert_array_equal(getattr(lean, name), getattr(whole, name))
    assert la.agreement(lean, k=3) == la.agreement(whole, k=3)
    assert lean.second_moments is None and lean.drift_moments is None
    for estimator in ("average", "drift_average"):
        with pytest.raises(ValueError, match="moments=False"):
            la.estimate(lean, k=4, estimator=estimator)


def test_a_users_step_climbs_a_large_lazy_tensor():
    d = 16_384
    problem, theta_star = la.tensor_pca(d=d, k=3, n=10**12, seed=0, lazy=True)
    run = la.simulate(
        lambda theta, rng: problem.contract(theta), d=d, steps=20, chains=1, moments=False
    )
    assert la.estimate(run, estimator="last") @ theta_star > 0.99
    assert peak_bytes(d=d, moments=False) < 1000 * d


@pytest.mark.parametrize("drift", [None, np.cos])
def test_the_memory_that_is_checked_is_what_a_run_takes(drift):
    d = 1024
    assert peak_bytes(d=d, drift=drift) == pytest.approx(moment_bytes(d, bool(drift)), rel=0.1)


def test_a_size_that_cannot_fit_is_refused_before_any_step(monkeypatch):
    monkeypatch.setattr(checks, "memory_bytes", lambda: 24 * 10**9)
    with pytest.raises(ValueError, match=r"without moments=False, a run at d = 16384 .* 24 GB"):
        la.simulate(lambda theta, rng: pytest.fail("it took a step"), d=16_384, steps=20)
