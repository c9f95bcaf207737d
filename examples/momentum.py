"""Langevin dynamics with momentum, and a tail average, for momentum.yaml."""

import numpy as np

import langevin_averaging as la


def underdamped(problem, seed, eps, T, friction, dt=0.02):
    """Follow dθ = v dt, dv = (2ε b − friction · v) dt + √(2 friction) dW on the sphere.

    θ has the stationary law of Algorithm 1 at the same ε.
    """
    velocity, kept = 0.0, np.exp(-friction * dt)

    def step(theta, rng):
        nonlocal velocity
        noise = np.sqrt(1 - kept**2) * rng.standard_normal(theta.shape)
        velocity = kept * velocity + noise + 2 * eps * problem.drift(theta) * dt
        velocity -= np.sum(velocity * theta, axis=1, keepdims=True) * theta
        return theta + velocity * dt

    return la.simulate(step, d=problem.d, steps=round(T / dt), seed=seed, dt=dt)


def tail(run):
    """Return the average of θ over the run's second half, from two running averages."""
    averaged = run.steps - run.parameters.get("burn_in_steps", 0)
    half = np.abs(averaged - averaged[-1] / 2).argmin()
    return averaged[-1] * run.mean - averaged[half] * run.means[half]
