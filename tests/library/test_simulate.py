"""A user's own step under the driver."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import langevin_averaging as la
from langevin_averaging import sphere
from langevin_averaging.dynamics.langevin import step as langevin_step

D = 6
PROBLEM = la.tensor_pca(D, 3, 30)[0]


def test_a_step_with_a_state_reproduces_langevin():
    position = []

    def step(theta, rng):
        start = position.pop() if position else theta
        after, theta[:], _ = langevin_step(start, PROBLEM.drift, 1.5, 0.01, rng)
        position.append(after)
        return 7 * theta

    shared = {"chains": 5, "seed": 3, "dt": 0.01}
    run = la.simulate(step, d=D, steps=100, burn_in=20, drift=PROBLEM.drift, **shared)
    same = la.langevin(PROBLEM, eps=1.5, T=1, burn_in=0.2, compiled=False, **shared)
    assert run.parameters == {"method": "simulate", "burn_in": 20, "burn_in_steps": 20} | shared
    for name in ("steps", "means", "second_moments", "iterates", "drift_means", "drift_moments"):
        assert_allclose(getattr(run, name), getattr(same, name), atol=1e-5)
    assert la.agreement(run, k=3) == pytest.approx(la.agreement(same, k=3), abs=1e-4)


def test_the_averages_are_those_of_what_each_step_returns():
    start = np.eye(D)[:2]
    run = la.simulate(lambda theta, rng: np.roll(theta, 1, axis=1), d=D, steps=2, init=start)
    assert run.parameters == {"method": "simulate", "chains": 2, "seed": 0}
    assert_allclose(run.mean, [0, 0.25, 0.5, 0.25, 0, 0])
    with pytest.raises(ValueError, match="drift"):
        la.estimate(run, k=1, estimator="drift_average")


@pytest.mark.parametrize("value", [0, np.nan, np.inf])
def test_a_point_with_no_direction_ends_the_run(value):
    calls = []

    def step(theta, rng):
        calls.append(theta)
        if len(calls) == 500:
            theta[1] = value
        return theta

    assert la.simulate(step, d=D, steps=1000, drift=lambda x: sphere.project(x, 1)).diverged
    assert len(calls) == 500


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("step", lambda x, rng, f=f: f(x)) for f in (np.transpose, np.ravel, np.sum, str)),
        ("step", lambda x, rng: None),
        ("step", lambda x, rng: (x, 1.0)),
        ("drift", lambda x: x[0]),
        ("drift", lambda x: np.nan * x),
        *((name, -1) for name in ("step", "drift", "d", "steps", "chains", "seed", "dt", "init")),
        ("burn_in", 5),
    ],
)
def test_bad_input_is_named(name, value):
    with pytest.raises(ValueError, match=rf"^{name} must"):
        la.simulate(**{"step": lambda x, rng: x, "d": D, "steps": 5} | {name: value})
