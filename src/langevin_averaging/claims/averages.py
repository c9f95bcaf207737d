"""What Theorems 2 and 3 share: a time average against its predicted value, to first order in ε."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .. import sphere
from ..theory import bounds, parity
from ..theory.exact_laws import brownian_average_error
from . import runs
from .statistics import Row, bootstrap, rms
from .verdict import BEYOND, HIGHER_ORDER, INTEGRATOR_BIAS, WITHIN, Verdict, decide

_SAMPLE_FACTOR = 100  # at these small d, 10·d^⌈k/2⌉ samples leave a loss that is mostly noise
_WIDEST_ANGLE = 0.5  # radians: noise that could tilt the average further hides its direction


@dataclass(frozen=True)
class Case:
    """Runs on one problem. Their time, summed over chains, is `multiple` times the bound on T."""

    model: str
    k: int
    d: int
    eps: tuple[float, ...]
    chains: int
    multiple: float


def regime(k: int, d: int, eps: float, T: float, chains: int) -> str:
    """Place a run against the theorems, which speak of one chain."""
    return WITHIN if chains == 1 and bounds.is_proved(k, d, eps, T) else BEYOND


def prediction(problem: runs.BuiltIn, eps: float) -> np.ndarray:
    """Return the predicted mean (d,) for odd k, or second moment less I/d (d, d) for even k."""
    if parity.moment_order(problem.k) == 1:
        return 2 * eps / (problem.d - 1) * problem.uniform_average(1)
    return eps / problem.d * problem.uniform_average(2)


def measure(cases: tuple[Case, ...], seed: int, effort: float) -> list[Row]:
    """Return a row for each run at each doubling of its time. The last has `final` set."""
    rows: list[Row] = []
    for case in cases:
        problem, _ = runs.draw(case.model, case.k, case.d, seed, _SAMPLE_FACTOR)
        for eps in case.eps:
            own_seed = runs.run_seed(seed, len(rows))
            T = effort * case.multiple * bounds.least_time(case.k, case.d, eps) / case.chains
            dt = runs.default_step(problem, eps, own_seed)
            batches = runs.batch_averages(problem, eps, T, dt, case.chains, own_seed)
            rows += _compare(case, eps, batches, prediction(problem, eps))
    return rows


def _compare(case: Case, eps: float, batches: runs.Batches, predicted: np.ndarray) -> list[Row]:
    d, order = case.d, predicted.ndim
    values = batches.means if order == 1 else batches.second_moments - np.eye(d) / d
    length = float(np.linalg.norm(predicted))
    relative, unit = values.reshape(len(values), -1) / length, predicted.ravel() / length
    freedom = d if order == 1 else d * (d + 1) // 2 - 1
    spread = float((relative @ unit).std(ddof=1))
    batch_miss, batch_miss_error = bootstrap(rms, np.linalg.norm(relative - unit, axis=1))
    rows = []
    for count in (2**power for power in range(runs.BATCHES.bit_length())):
        T, average = batches.T * count / runs.BATCHES, relative[:count].mean(axis=0)
        noise = math.sqrt(brownian_average_error(d, T, order) / case.chains) / length
        rows.append(
            {
                "kind": "average",
                "case": runs.name(case.model, case.k, d),
                "k": case.k,
                "d": d,
                "eps": float(eps),
                "chains": case.chains,
                "T": T,
                "time_over_bound": T * case.chains / bounds.least_time(case.k, d, eps),
                "regime": regime(case.k, d, eps, T, case.chains),
                "final": count == runs.BATCHES,
                "size": float(average @ unit),
                "size_error": spread / math.sqrt(count),
                "angle": math.acos(np.clip(sphere.normalise(average) @ unit, -1, 1)),
                "noise_angle": math.atan(noise * math.sqrt(1 - 1 / freedom)),
                # The length of Gaussian noise varies as one coordinate over √2.
                "angle_error": noise / math.sqrt(2 * freedom),
                "batch_miss": batch_miss,
                "batch_miss_error": batch_miss_error,
            }
        )
    return rows


def judge(frame: pd.DataFrame, theorem: str, quantity: str) -> list[Verdict]:
    verdicts = []
    for case, group in frame[frame["kind"] == "average"].groupby("case", sort=False):
        finals = group[group["final"]].to_dict("records")
        for row in finals:
            verdicts += _size_and_direction(row, theorem, quantity)
        if len(finals) > 1 and finals[0]["chains"] == 1:
            verdicts.append(_error_in_eps(case, finals[0], finals[-1], theorem))
    return verdicts


def _size_and_direction(row: Row, theorem: str, quantity: str) -> list[Verdict]:
    chains = "1 chain" if row["chains"] == 1 else f"{row['chains']:.0f} chains"
    setting = f"{row['case']}, ε={row['eps']:g}, T={row['T']:.0f}, {chains}"
    # The theorems' O(ε) has no constant. This is how far a unit drift moves the mean.
    higher_order = min(row["eps"] * runs.relaxation_time(row["d"]), HIGHER_ORDER)
    allowance = INTEGRATOR_BIAS + higher_order
    size = decide(
        f"{theorem}: size of the {quantity}",
        setting,
        row["regime"],
        measured=row["size"],
        test="equal",
        predicted=1.0,
        error=row["size_error"],
        allowance=allowance,
    )
    direction = decide(
        f"{theorem}: direction of the {quantity} (angle)",
        setting,
        row["regime"],
        measured=row["angle"],
        test="at most",
        predicted=row["noise_angle"],
        error=row["angle_error"],
        allowance=allowance,
        resolution=_WIDEST_ANGLE - row["noise_angle"],
    )
    return [size, direction]


def _error_in_eps(case: str, small: Row, large: Row, theorem: str) -> Verdict:
    """Test "O(ε) relative error" with T a fixed multiple of its bound: each batch is such a run."""
    span = math.log(large["eps"] / small["eps"])
    errors = [row["batch_miss_error"] / row["batch_miss"] for row in (small, large)]
    multiple = small["time_over_bound"] / runs.BATCHES
    regimes = {regime(r["k"], r["d"], r["eps"], r["T"] / runs.BATCHES, 1) for r in (small, large)}
    return decide(
        f"{theorem}, read literally: relative error O(ε) at the least T (slope in ε)",
        f"{case}, ε={small['eps']:g} to {large['eps']:g}, T={multiple:.2g} × its bound, 1 chain",
        WITHIN if regimes == {WITHIN} else BEYOND,
        measured=math.log(large["batch_miss"] / small["batch_miss"]) / span,
        test="at least",
        predicted=1.0,
        error=math.hypot(*errors) / span,
        allowance=2 * INTEGRATOR_BIAS / span,
    )
