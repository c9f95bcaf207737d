"""A chain-step with the batch that `auto` picks: against the exact drift, the peers and n."""

from typing import Any

import numpy as np

import langevin_averaging as la
from langevin_averaging import sphere
from langevin_averaging.dynamics import batch_choice, batches
from langevin_averaging.sphere import geometric_step

from .. import agreement, ours
from ..peers.sampled import InJax, InNumPy
from ..report import Report
from ..sizes import Sizes
from ..timing import OURS, Contender, laps_of, race, timed
from .machine import add_rate, matrix_product

_STEPS = 32  # a call


def measure(sizes: Sizes, report: Report) -> None:
    for k, n in ((5, sizes.out_of_cache_n), (4, sizes.n)):
        problem = la.single_index(sizes.d, n, la.links.hermite(k))[0]
        _compare(f"h_{k}, n = {n:,}", problem, sizes, report)
    for k, d in ((3, sizes.d), (4, sizes.sampled_order_four_d)):
        problem = la.tensor_pca(d, k, n=d**2)[0]
        _compare(f"tensor k = {k}, d = {d}, n = d²", problem, sizes, report)


def _compare(case: str, problem: Any, sizes: Sizes, report: Report) -> None:
    d, chains, compiling = problem.d, sizes.chains, ours.compile_seconds("langevin")
    run = {"eps": None, "T": None, "dt": geometric_step(d), "evaluations": 1e7, "compiled": True}
    batch, set_up = timed(lambda: batch_choice.choose(problem, "auto", seed=0, **run))
    if batch is None:  # the exact drift is cheaper, as it can be at a smoke test's sizes
        return
    eps, field = batch.probe.for_defaults(batch.size).eps(), batch.drift()
    laps = ours.chain_laps(field, eps, chains, _STEPS)
    us = Contender(OURS, f"batch of {batch.size:,}", laps, compiling, set_up)
    # No peer's exact form is ahead of ours, and one step of it can take seconds.
    exact, product = ours.langevin(problem, eps, chains, 1)[0], matrix_product(sizes)
    peers, fewer = [], []
    if isinstance(problem, la.SingleIndex):
        peers = [_peer(kind, problem, eps, chains, batch.size) for kind in (InJax, InNumPy)]
        tenth = la.SingleIndex(
            *(a[: problem.n // 10] for a in (problem.X, problem.y)), problem.link
        )
        drift = batches.terms_of(tenth, True).sampled(batch.size, np.random.default_rng(0))
        fewer = [Contender(OURS, "", ours.chain_laps(drift, eps, chains, _STEPS))]
    race([us, exact, product, *peers, *fewer], sizes.repeats, sizes.lap_seconds)

    def over_ours(others: list[Contender], place: int = 0) -> float | None:
        return others[place].step_seconds / us.step_seconds if others else None

    row = {"Problem": case, "ε": eps, "Batch": batch.size, "Step (µs)": 1e6 * us.step_seconds}
    row |= {"Exact / ours": over_ours([exact]), "JAX / ours": over_ours(peers)}
    row |= {"NumPy / ours": over_ours(peers, 1), "Ours at a tenth of n / ours": over_ours(fewer)}
    report.add("sampled", row | {"Choosing the batch (s)": set_up})
    add_rate(report, f"Algorithm 1 chain-step, sampled, {case}", field, us, product)


def _peer(kind: Any, problem: la.SingleIndex, eps: float, chains: int, batch: int) -> Contender:
    start = agreement.uniform_points(chains, problem.d)
    peer = kind(problem, start, eps, geometric_step(problem.d), _STEPS, batch)
    rows = peer.draw()[1][0]
    gradient = peer.gradient(np, start, problem.X[rows], peer.labels[rows])
    expected = batches.Rows(problem, compiled=False).batch_drift(rows)(start)
    agreement.require_close(f"{peer.name}: a batch", sphere.project(start, gradient), expected)
    return Contender(peer.name, "", laps_of(peer, _STEPS * chains), peer.compile_seconds)
