"""A chain-step of Algorithm 1: against the peers, and against the matrix-product rate."""

from collections.abc import Sequence
from functools import cache

import langevin_averaging as la
from langevin_averaging.kernels.field import Field
from langevin_averaging.models.problem import Problem
from langevin_averaging.sphere import geometric_step

from .. import agreement, ours
from ..peers import geoopt_rsgld, gradients, jax_scan, numpy_loop
from ..report import Report
from ..sizes import Sizes
from ..timing import Contender, fastest_forms, laps_of, race
from .machine import add_rate, matrix_product

_SAMPLERS = (numpy_loop.Sampler, jax_scan.Sampler, geoopt_rsgld.Sampler)
_SLOW_STEPS, _FAST_STEPS = 2, 32  # steps a call, with and without a pass over the data


def measure(sizes: Sizes, report: Report) -> None:
    ours.compile_seconds("langevin")
    agreement.check_stationary_law(_SAMPLERS)

    for link in ("h_3", "square_gaussian"):
        work = f"Algorithm 1 chain-step, {link}, n = {sizes.n:,}"
        report.add_steps(work, single_index_race(link, sizes))

    for k, d in ((3, sizes.d), (4, sizes.order_four_d)):
        problem, _ = la.tensor_pca(d, k, n=10 * d**2)
        product = matrix_product(sizes)
        contenders, field = _race(problem, sizes, alongside=[product])
        work = f"Algorithm 1 chain-step, tensor k = {k}, d = {d}"
        report.add_steps(work, contenders)
        add_rate(report, work, field, contenders[0], product)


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
