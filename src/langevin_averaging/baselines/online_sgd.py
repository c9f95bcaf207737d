"""Online SGD (Ben Arous, Gheissari and Jagannath 2021): each sample is used once."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .. import sphere
from ..helpers import checks, work
from ..helpers.cost import Cost
from ..helpers.errors import KeyedError, NoDirectionError
from ..helpers.keys import Key, Value, Values
from ..helpers.streams import stream
from ..helpers.threads import one_thread
from ..method import BUDGET, JobInputs, Method, Options
from ..models.index_sums import IndexSums
from ..models.model import Model
from ..models.problem import order
from ..models.rows import has_own_rows, require_rows
from ..models.sampler import Sampler, require_sampler
from ..models.tensor import Tensor
from ..models.tensor_pca import TensorPCA
from ..theory import bounds, online_defaults
from ..theory.online import online_rate, online_threshold
from .one_pass import OnePass

_CHUNK = 2**14
_NO_SMOOTHING = (0.0, np.zeros(0), np.zeros(0))
_RATES = Values("positive", ("auto", "best"))
START = Key(
    "start",
    Values("word", ("theory", "random")),
    "at overlap d^(−1/2), as the theory assumes, or uniform",
    default="theory",
    always_named=True,  # the theory's start uses θ*, so a curve's name must show it
)


@one_thread()
def online_sgd(
    sampler: Any,
    *,
    n: int | None = None,
    lr: float | str | None = None,
    start: Any = None,
    budget: float | None = None,
    seed: int = 0,
) -> np.ndarray:
    """Return the iterate after n steps, each on a sample that no other step uses.

    Args:
        sampler: a `Sampler`, which draws the samples. Or a data set, whose rows are then taken
            in a random order: a `SingleIndex`, or your own problem with `n` and `row_drift`.
        n: for a data set, by default all of its rows.
        lr: by default c·d^(-k/2), and c/d for k = 1. c is 0.1, but tensors' gradients are less
            noisy: there c is 1.6, and 0.4 below order 3. Except on tensors, the default falls as
            1/n once n is far more than the search for θ* needs. From a random start, only the
            second half of the run takes that lower rate. 'best' is the constant rate with the least
            predicted threshold from the theory's start, `theory.online_rate`. It follows from the
            model's law alone, and so needs a `Sampler`.
        start: 'theory' (overlap d^(-1/2), which a `Sampler` supplies, and its default), 'random'
            (the default on a data set), or a vector.
        budget: the most gradients that it may spend. It then stops before n steps if it must.
    """
    fresh = isinstance(sampler, Sampler)
    constant = None if lr is None else _constant_rate(sampler, lr)
    start = ("theory" if fresh else "random") if start is None else start
    with work.metered(budget):
        n = _samples_to_take(sampler, n)
        if budget is not None:
            n = min(n, work.steps_within(budget, 1))
        rng = stream(seed, "fresh", sampler.d)
        theta = starting_point(sampler, start, rng)
        take = partial(descend, sampler, rng=rng) if fresh else OnePass(sampler, rng).descend
        for steps, rate in [(n, constant)] if constant else _default_rates(sampler, n, start):
            theta = take(theta, steps, rate)
    return theta


def _constant_rate(sampler: Any, lr: float | str) -> float:
    if not isinstance(lr, str):
        return checks.positive("lr", lr)
    if lr != "best":
        raise ValueError(f"lr must be a positive, finite number or 'best', not {lr!r}")
    if not isinstance(sampler, Sampler):
        raise ValueError("lr='best' needs a Sampler, since a data set does not know its own law")
    if _draws_tensors(sampler):
        return online_rate(sampler.d, sampler.k)
    return online_rate(sampler.d, link=sampler.link, noise=sampler.noise)


def _samples_to_take(problem: Any, n: int | None) -> int:
    if isinstance(problem, Sampler):
        require_sampler(problem)
        return checks.count("n", n)
    require_rows(problem, "online_sgd")
    if n is not None and checks.count("n", n) > problem.n:
        raise ValueError(f"n must be at most the problem's {problem.n:,} rows, not {n:,}")
    return int(problem.n if n is None else n)


def _default_rates(sampler: Any, n: int, start: Any) -> list[tuple[int, float]]:
    """Return the parts of a run, each with its steps and its rate."""
    k = order(sampler, "unless lr is given")
    lr = online_defaults.full_rate(sampler.d, k, _draws_tensors(sampler))
    late = n // 2 if isinstance(start, str) and start == "random" else n
    # A tensor's gradients are Gaussian, and throw no iterate off θ*, so its rate stays.
    low = lr if _draws_tensors(sampler) else capped_rate(sampler, lr, late)
    if low < lr and late < n:
        # Only the full rate's noise carries an unlucky start away from the equator, or across it.
        return [(n - late, lr), (late, low)]
    return [(n, low)]


def _draws_tensors(sampler: Any) -> bool:
    return isinstance(sampler, Sampler) and sampler.kind is TensorPCA


def capped_rate(sampler: Any, lr: float, steps: int) -> float:
    """Lower `lr` until `steps` steps last no longer than a fixed number of searches for θ*.

    A link's rare, huge gradients throw the iterate off θ*, and at a fixed rate a longer run meets
    more of them. A lower rate also lets a long run end nearer to θ*.
    """
    d, k = sampler.d, sampler.k
    # A user's loss shows no c_k, and a student's may be 0 at the order that it shares.
    has_link = not (has_own_rows(sampler) or _draws_tensors(sampler))
    c_k = (has_link and float(sampler.link.hermite_coefficients[k])) or 1
    longest = online_defaults.longest_time(d, k, c_k)
    return lr if lr * steps <= longest else longest / steps


def finishing_rate(sampler: Sampler, steps: int) -> float:
    """Return the rate that suits `steps` steps from a start at overlap d^(-1/4)."""
    scale = 0.1 if not _draws_tensors(sampler) else 1 if sampler.k >= 3 else 0.4
    return capped_rate(sampler, scale * sampler.d ** -max((sampler.k + 2) / 4, 1), steps)


def starting_point(sampler: Any, start: Any, rng: np.random.Generator) -> np.ndarray:
    if not isinstance(start, str):
        return checks.direction("start", start, sampler.d)
    if checks.one_of("start", start, ("theory", "random")) == "theory":
        if not isinstance(sampler, Sampler):
            raise ValueError("start='theory' needs a Sampler, since a data set does not know θ*")
        return sampler.theory_start(rng)
    return sphere.uniform(rng, sampler.d)


def descend(
    sampler: Sampler,
    start: np.ndarray,
    steps: int,
    lr: float,
    rng: np.random.Generator,
    smoothing: tuple[float, np.ndarray, np.ndarray] = _NO_SMOOTHING,
) -> np.ndarray:
    """Take `steps` steps. `smoothing` is λ with the nodes and weights of its average."""
    from ..kernels import overlap_chain
    from ..kernels.compiler import call
    from ..kernels.slopes import slope_table

    work.spend(steps)

    def evolve(m: float) -> float:
        for done in range(0, steps, _CHUNK):
            count = min(_CHUNK, steps - done)
            if sampler.kind is TensorPCA:
                m = call(overlap_chain.tensor_steps, rng, m, count, lr, sampler.d, sampler.k)
                continue
            inputs = np.empty((4, count))
            call(overlap_chain.draw_inputs, rng, sampler.d, sampler.noise, inputs)
            labels = sampler.link(inputs[0]) + inputs[3]
            table = slope_table(sampler.link, 16.0)
            m = call(overlap_chain.single_index_steps, inputs, labels, m, lr, *smoothing, *table)
        if not np.isfinite(m):
            raise NoDirectionError(f"the iterate overflowed: lower lr = {lr:.3g}, or the noise")
        return m

    return sampler.follow_overlap(start, evolve, rng)


class OnlineSgd(Method):
    name = "online_sgd"
    function = staticmethod(online_sgd)
    summary = "SGD that uses each of n samples once"
    keys = (
        Key(
            "lr",
            _RATES,
            "the learning rate. `best` is the constant one with the least predicted threshold, "
            "and needs fresh samples",
        ),
        START,
        Key(
            "sampling",
            Values("word", ("fresh", "fixed")),
            "new samples, or one pass over the data set. On your own model or file the defaults "
            "are `fixed` and `start: random`",
            default="fresh",
        ),
        replace(
            BUDGET,
            description="the most `gradients` that it may spend, if fewer than one pass takes",
        ),
    )
    problem = IndexSums | Tensor
    compiled = True

    def defaults_on(self, model: Model) -> dict[str, str]:
        return {} if model.has_law() else {"sampling": "fixed", "start": "random"}

    def settle(self, options: dict[str, Value]) -> dict[str, Value]:
        if (options["sampling"], options["start"]) == ("fixed", "theory"):
            raise KeyedError("start", "a pass over a data set does not know θ*: give `random`")
        if (options["sampling"], options["lr"]) == ("fixed", "best"):
            raise KeyedError(
                "lr",
                "`best` is predicted for fresh samples from a built-in model, and not for a pass "
                "over a data set: give a number or `auto`",
            )
        unused = {("sampling", "fresh"), ("budget", "none")}
        return {name: value for name, value in options.items() if (name, value) not in unused}

    def needs_data(self, options: Options) -> bool:
        return options.get("sampling") == "fixed"

    def needs_law(self, options: Options) -> bool:
        return not self.needs_data(options)

    def require(self, model: Model, options: Options) -> None:
        if self.needs_data(options) and issubclass(model.problem, Tensor):
            raise KeyedError("sampling", "a tensor has no rows to pass over")

    def accept(self, problem: Any, options: Options) -> None:
        require_rows(problem, self.name)

    def bind(self, given: JobInputs, options: Options) -> Callable[[], Any]:
        arguments = {name: value for name, value in options.items() if name != "sampling"}
        if self.needs_data(options):  # a file's n also counts the rows that are held out
            arguments |= {"sampler": given.problems(given.n), "n": None}
        return super().bind(given, arguments)

    def exponent(self, model: Model) -> float:
        return bounds.local_exponent(model.k)

    def threshold(self, model: Model, options: Options) -> float:
        plain = (options["start"], options["sampling"], options["budget"])
        if plain != ("theory", "fresh", "none") or not model.has_law():
            return math.nan
        lr = _RATES.resolve(_RATES.text(options["lr"]), d=model.d, k=model.k)
        law = model.sampler_arguments()
        return online_threshold(model.d, **law, lr=None if lr == "auto" else lr)

    def cost(self, model: Model, n: int, options: Options) -> Cost:
        return Cost(n * (7e-8 + model.seconds_per_row_step))
