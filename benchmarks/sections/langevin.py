"""A chain-step of Algorithm 1: against the peers, and against the matrix-product rate."""

from collections.abc import Sequence
from functools import cache

import langevin_averaging as la
from langevin_averaging.dynamics.defaults import geometric_step
from langevin_averaging.kernels.field import Field
from langevin_averaging.models.problem import Problem

from .. import agreement, ours
from ..peers import geoopt_rsgld, gradients, jax_scan, numpy_loop
from ..report import Report, text
from ..sizes import Sizes
from ..timing import Contender, fastest, fastest_forms, laps_of, race
from .machine import matrix_product

_SAMPLERS = (numpy_loop.Sampler, jax_scan.Sampler, geoopt_rsgld.Sampler)
_SLOW_STEPS, _FAST_STEPS = 2, 32  # steps a call, with and without a pass over the data
_LEAST_SHARE = 0.6  # of the matrix-product rate


def measure(sizes: Sizes, report: Report) -> None:
    ours.compile_seconds("langevin")
    agreement.check_stationary_law(_SAMPLERS)

    for link, least in (("h_3", 25), ("square_gaussian", 1)):
        work = f"Algorithm 1 chain-step, {link}, n = {sizes.n:,}"
        _add_comparison(report, work, single_index_race(link, sizes), least)

    for k, d in ((3, sizes.d), (4, sizes.order_four_d)):
        problem, _ = la.tensor_pca(d, k, n=10 * d**2)
        product = matrix_product(sizes)
        contenders, field = _race(problem, sizes, alongside=[product])
        work = f"Algorithm 1 chain-step, tensor k = {k}, d = {d}"
        _add_comparison(report, work, contenders, 1.5)

        # Only the packed product's operations count, but over the time of the whole step.
        seconds, peak = contenders[0].step_seconds, 1 / product.step_seconds
        share = field.flops / seconds / peak
        target = f"{_LEAST_SHARE:.0%} of the matrix-product rate"
        report.add_target(work, target, f"{text(100 * share)}%", share >= _LEAST_SHARE)
        row = {
            "Work": work,
            "Executed (GFLOP/s)": 1e-9 * field.flops / seconds,
            "Matrix product (GFLOP/s)": 1e-9 * peak,
            "Share (%)": 100 * share,
            "Dense equivalent (GFLOP/s)": 1e-9 * 2 * d**k / seconds,
        }
        report.add("rates", row)


@cache
def single_index_race(link: str, sizes: Sizes) -> list[Contender]:
    """Return the timed implementations, ours first."""
    function = la.links.hermite(3) if link == "h_3" else link
    return _race(la.single_index(sizes.d, sizes.n, function)[0], sizes)[0]


def _race(
    problem: Problem, sizes: Sizes, alongside: Sequence[Contender] = ()
) -> tuple[list[Contender], Field]:
    eps, dt = 0.1 * problem.d, geometric_step(problem.d)
    peer_steps = _SLOW_STEPS if isinstance(problem, la.SingleIndex) else _FAST_STEPS
    polynomial = isinstance(problem, la.TensorPCA) or problem.link.polynomial is not None
    us, field = ours.langevin(problem, eps, sizes.chains, _FAST_STEPS if polynomial else peer_steps)

    start = agreement.uniform_points(sizes.chains, problem.d)
    forms = []
    for gradient in gradients.forms(problem):
        samplers = [kind(gradient, start, eps, dt, peer_steps) for kind in _SAMPLERS]
        agreement.check_drifts(problem, field, samplers)
        for sampler in samplers:
            lap = laps_of(sampler, peer_steps * sizes.chains)
            forms.append(Contender(sampler.name, gradient.form, lap, sampler.compile_seconds))
    contenders = [us, *fastest_forms(forms, sizes.lap_seconds)]
    race([*contenders, *alongside], sizes.repeats, sizes.lap_seconds)
    return contenders, field


def _add_comparison(report: Report, work: str, contenders: list[Contender], least: float) -> None:
    report.add_steps(work, contenders)
    best = fastest(contenders[1:])
    ratio = best.step_seconds / contenders[0].step_seconds
    target = "ahead of the best peer" if least == 1 else f"{least:g}× the best peer"
    report.add_target(work, target, f"{text(ratio)}× {best.name}", ratio >= least)
