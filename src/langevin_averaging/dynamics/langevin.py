"""Algorithm 1: dθ = (−(d−1)/2 · θ + ε b(θ)) dt + P dW on the unit sphere.

The scheme is Leimkuhler and Matthews' (2013), carried to the sphere. A step draws one tangent
kick w ~ N(0, dt/4), moves along it and normalises, which gives the recorded θ. It then moves
along the same kick again, plus ε b(θ) dt, and normalises. Normalising supplies the Itô term.
Paths converge at weak order 1, as Euler's do, but in flat space the stationary law is right to
order 2, for one drift evaluation a step.
"""

import math
import warnings

import numpy as np

from .. import checks, sphere
from ..models.problem import Problem, require
from ..models.single_index import SingleIndex
from ..streams import stream
from ..threads import one_thread
from . import langevin_kernels, work
from .compiler import as_float32
from .defaults import Probe
from .field import Field
from .run import Run, StepSizeWarning
from .simulation import Journal, Simulation, State
from .sticking import nearest_samples

# Limits on `Chains.strain`: the default step is refined above the first, and any step draws a
# warning above the second. docs/algorithm.md has the bias that goes with them.
_REFINE_ABOVE, _WARN_ABOVE = 0.25, 0.5
_MOST_REFINEMENT = 1024


@one_thread()
def langevin(
    problem: Problem,
    *,
    eps: float | None = None,
    T: float | None = None,
    seed: int = 0,
    chains: int = 64,
    dt: float | None = None,
    tolerance: float = 0.02,
    journal: Journal | None = None,
) -> Run:
    """Run Algorithm 1 from uniform starts, and average over time and chains.

    Args:
        eps: the drift's strength. By default, about the largest that keeps the iterate on the
            equator. That lies beyond the range that the paper proves.
        T: the time for each chain. By default, long enough for `tolerance`.
        dt: the step. The default shrinks until it suits the drift. A given step that is too
            large draws a `StepSizeWarning`. It is shortened so that whole steps fill T.
        tolerance: the squared angle between the estimate and its T → ∞ value that the default
            T aims for.
        journal: the workflow's hook for progress and resuming.
    """
    require(problem)
    d = problem.d
    chains, tolerance = checks.whole("chains", chains), checks.positive("tolerance", tolerance)
    seed = checks.whole("seed", seed, least=0)
    eps = None if eps is None else checks.non_negative("eps", eps)
    T = None if T is None else checks.positive("T", T)
    step = work.geometric_step(d) if dt is None else checks.positive("dt", dt)

    field = Field(problem, work.evaluations(d, problem.k, T, step, chains, tolerance))
    if eps is None or T is None:
        probe = Probe(problem, field, seed)
        eps = probe.eps() if eps is None else eps
        T = probe.time(eps, chains, tolerance) if T is None else T

    steps = math.ceil(round(T / step, 9)) or 1
    most_steps = steps * _MOST_REFINEMENT if dt is None else steps
    saved = journal.restore() if journal else None
    if saved:
        steps = int(saved["steps"])
    while True:
        process = Chains(field, eps, T, steps, chains, seed, refinable=steps < most_steps)
        if saved:
            process.resume(saved)
            saved = None
        process.complete(journal)
        if not process.needs_refining():
            break
        steps = min(math.ceil(steps * min(1.5 * process.strain() / _REFINE_ABOVE, 8)), most_steps)
    return _finish(process, problem, T, seed)


class Chains(Simulation):
    """Independent chains of Algorithm 1 at a fixed step."""

    def __init__(
        self,
        field: Field,
        eps: float,
        T: float,
        steps: int,
        chains: int,
        seed: int,
        refinable: bool = False,
    ) -> None:
        d = field.d
        self.field, self.eps, self.dt, self.chains = field, float(eps), T / steps, chains
        self.refinable = refinable
        rng = stream(seed, "method", d)
        start = sphere.uniform(rng, chains, d)
        # Two groups: the plain sum plus or minus the signed sum is twice one group's sum.
        self.signs = as_float32(np.where(np.arange(chains) < chains / 2, 1, -1))
        state = {
            "steps": np.array(steps),
            "position": as_float32(start.T),
            "previous": as_float32(np.stack([start.T, field(start).T])),
            "chain_sums": np.zeros((d, chains)),
            "drift_sum": np.zeros((d, chains)),
            "moment_sums": np.zeros((3 * d, d)),
            "changes": np.zeros((3, chains)),
        }
        super().__init__(steps, d, rng, state)

    @property
    def theta(self) -> np.ndarray:
        """The current iterates (chains, d)."""
        return self.state["previous"][0].T

    def advance(self, limit: int) -> int:
        flops = (self.field.flops + 1000 * self.field.d) * max(self.chains, 16)
        steps = min(limit, 1 + int(1e10 / flops))
        names = ("position", "previous", "chain_sums", "drift_sum", "moment_sums", "changes")
        arrays = [self.state[name] for name in names]
        langevin_kernels.advance(
            self.field.arrays, self.rng, steps, self.dt, self.eps, self.signs, *arrays
        )
        return steps

    def observe(self) -> State:
        second, _, cross = np.split(self.state["moment_sums"], 3)
        return {
            "theta": self.theta,
            "mean": self.state["chain_sums"].sum(axis=1),
            "second": (second + second.T) / 2,
            "drift": self.state["drift_sum"].sum(axis=1),
            "cross": cross + cross.T,
        }

    def strain(self) -> float:
        """Return ε·dt times the drift's size or its rate of change, for the worst chain."""
        moved, changed, size = self.state["changes"]
        rate = changed / np.maximum(moved, np.finfo(float).tiny)
        worst = np.max([rate, size / max(int(self.state["step"]), 1)])
        return self.eps * self.dt * math.sqrt(worst)

    def diverged(self) -> bool:
        lengths = np.sum(self.state["position"] ** 2, axis=0)
        return not (np.all(np.abs(lengths - 1) < 0.01) and np.isfinite(self.state["changes"]).all())

    def needs_refining(self) -> bool:
        return self.refinable and not self.diverged() and self.strain() > _REFINE_ABOVE

    def should_stop(self) -> bool:
        # The first few steps are too few to judge a chain by.
        return self.diverged() or (int(self.state["step"]) >= 32 and self.needs_refining())


def _finish(process: Chains, problem: Problem, T: float, seed: int) -> Run:
    d, chains, diverged = problem.d, process.chains, process.diverged()
    too_coarse = process.dt > 4 * work.geometric_step(d)
    too_large = diverged or too_coarse or process.strain() > _WARN_ABOVE
    if too_large:
        cause = f"the sphere at d = {d}" if too_coarse else f"the drift at eps = {process.eps:.3g}"
        effect = "the run diverged" if diverged else "the averages are biased"
        message = f"dt = {process.dt:.3g} is too large for {cause}, and {effect}: lower dt or eps"
        warnings.warn(message, StepSizeWarning, stacklevel=4)

    means, second_moments = process.averages("mean", chains), process.averages("second", chains)
    chain_means = process.state["chain_sums"].T / process.steps
    diagnostics = {"chain_means": chain_means}
    if chains > 1:
        signed_second = np.split(process.state["moment_sums"], 3)[1]
        diagnostics["mean_contrast"] = process.signs @ chain_means / chains
        diagnostics["second_contrast"] = signed_second / (chains * process.steps)
    else:
        diagnostics["mean_contrast"] = process.time_contrast(means)
        diagnostics["second_contrast"] = process.time_contrast(second_moments)
    if isinstance(problem, SingleIndex) and not diverged:
        diagnostics["nearest_samples"] = nearest_samples(problem, second_moments[-1], chain_means)
    return Run(
        parameters={
            "method": "langevin",
            "eps": process.eps,
            "T": T,
            "dt": process.dt,
            "chains": chains,
            "seed": seed,
            "step_too_large": bool(too_large),
        },
        steps=process.checkpoints,
        means=means,
        second_moments=second_moments,
        iterates=process.state["history_theta"].astype(np.float64),
        drift_means=process.averages("drift", chains),
        drift_moments=process.averages("cross", chains),
        diverged=diverged,
        diagnostics=diagnostics,
    )
