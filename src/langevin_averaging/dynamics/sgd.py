"""The minibatch SGD of the paper's §5.2."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..helpers import checks, work
from ..helpers.cost import FLOPS, NORMAL, Cost
from ..helpers.errors import KeyedError
from ..helpers.keys import COUNT, COUNT_OR_AUTO, POSITIVE, Key, Value, Values
from ..helpers.streams import stream
from ..helpers.threads import one_thread
from ..method import BUDGET, Dynamics, JobInputs, Options
from ..models.model import Model
from ..models.problem import offers, require
from ..models.rows import has_own_rows, require_rows
from ..models.sampler import Sampler
from ..models.single_index import SingleIndex
from ..theory import bounds
from . import controls
from .descent import CompiledDescent, Descent, OwnDescent, PlainDescent, Rule, Source
from .driver import Journal, Simulation, require_room
from .run import Run
from .sticking import note_nearest_samples


@one_thread()
def sgd(
    problem: Any,
    *,
    lr: float,
    steps: int | None = None,
    budget: float | None = None,
    seed: int = 0,
    batch_size: int = 1,
    thin: int = 32,
    sign_control: bool = False,
    init: ArrayLike | None = None,
    burn_in: int = 0,
    compiled: bool = True,
    progress: bool = False,
    journal: Journal | None = None,
) -> Run:
    """Run SGD, and average its iterates.

    Args:
        problem: a `SingleIndex`, or your own with `n` and `row_drift`. Its rows are sampled with
            replacement. A `Sampler` gives fresh data.
        budget: in place of `steps`, the most gradients of single samples that the run may spend.
        thin: the second moment takes every iterate at first, and every j-th after j million
            steps, up to j = `thin`. The mean takes every iterate.
        sign_control: draw samples in proportion to |y|, and label them sign(y)·mean|y|. The
            mean gradient stays the same, but a step's size no longer depends on y.
        init: the start, (d,) or (1, d), such as another run's `last`. By default uniform.
        burn_in: how many of the `steps` come before the averages start.
        compiled: whether to take the steps in a float32 kernel, or in NumPy on the same samples.
        progress: whether to show a progress bar on stderr.
        journal: the workflow's hook for progress and resuming.
    """
    lr, batch_size = checks.positive("lr", lr), checks.count("batch_size", batch_size)
    thin = checks.whole("thin", thin)
    work.require_one_length("steps", steps, budget)
    with work.metered(budget) as meter:
        _check_problem(problem, sign_control)
        if budget is not None:
            steps = work.steps_within(budget, batch_size)
        elif steps is None:
            raise ValueError("steps has no default: give it, or a budget")
        steps = checks.count("steps", steps)
        burn_in = controls.burn_in_steps(burn_in, steps)
        point, _ = controls.starts(init, problem.d, chains=1)
        require_room(problem.d, chains=1)
        checks.count("steps × batch_size", steps * batch_size)
        # Only the kernel on a fixed data set reads a batch's rows in place.
        width = 1 if compiled and offers(problem) else problem.d
        checks.fits(f"batch_size = {batch_size}", 4 * batch_size * width)

        rng = stream(seed, "method", problem.d)
        theta = controls.first_points(rng, 1, problem.d, point)[0]
        rule = Rule(lr, batch_size, thin, burn_in)
        process = _descent(problem, theta, rule, sign_control, compiled)
        simulation = Simulation(process, steps, rng, burn_in)
        simulation.complete(journal, journal.restore() if journal else None, progress)

    parameters = {"lr": lr, "batch_size": batch_size, "seed": int(seed), "thin": thin}
    parameters |= {"fresh": True} if isinstance(problem, Sampler) else {}
    parameters |= controls.work_record(meter, simulation.done * batch_size)
    parameters |= controls.burn_in_record(burn_in, burn_in)
    run = simulation.result({"method": "sgd", **parameters, "sign_control": bool(sign_control)})
    note_nearest_samples(run, problem)
    return run


def _check_problem(problem: Any, sign_control: bool) -> None:
    if not isinstance(problem, Sampler):
        require_rows(problem, "sgd")
    elif problem.kind is not SingleIndex:
        raise ValueError("problem must be a single-index model: a tensor has no minibatches")
    if sign_control and not offers(problem):
        raise ValueError("sign_control needs a fixed data set with labels, as a SingleIndex has")


def _descent(
    problem: Any, theta: np.ndarray, rule: Rule, sign_control: bool, compiled: bool
) -> Descent:
    if has_own_rows(problem):
        return OwnDescent(theta, rule, partial(_uniform_rows, problem.n), problem)
    if isinstance(problem, Sampler):
        source, reach = _fresh(problem), 16.0
    else:
        source = _by_label_size(problem) if sign_control else _uniformly(problem)
        reach = problem.radii.max()
    if compiled:
        return CompiledDescent(theta, rule, source, problem.link, reach)
    return PlainDescent(theta, rule, source, problem.link)


def _uniform_rows(n: int, rng: np.random.Generator, count: int) -> np.ndarray:
    return rng.integers(n, size=count, dtype=np.uint32)


def _uniformly(problem: SingleIndex) -> Source:
    X, y = checks.as_float32(problem.X), checks.as_float32(problem.y)
    return lambda rng, count: (X, y, _uniform_rows(problem.n, rng, count))


def _by_label_size(problem: SingleIndex) -> Source:
    edges = np.cumsum(np.abs(problem.y), dtype=np.float64)
    X = checks.as_float32(problem.X)
    y = checks.as_float32(np.sign(problem.y) * edges[-1] / problem.n)
    return lambda rng, count: (
        X,
        y,
        np.searchsorted(edges, rng.random(count) * edges[-1]).astype(np.uint32),
    )


def _fresh(sampler: Sampler) -> Source:
    def draw(rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        batch: Any = sampler.draw(count, rng)
        require(batch, SingleIndex, "sgd")
        return batch.X, batch.y, np.arange(count, dtype=np.uint32)

    return draw


class Sgd(Dynamics):
    name = "sgd"
    function = staticmethod(sgd)
    summary = "the minibatch SGD of §5.2"
    keys = (
        Key("lr", POSITIVE, "the learning rate η"),
        Key("steps", COUNT_OR_AUTO, "the number of steps; `auto` needs a `budget`"),
        BUDGET,
        Key("batch_size", COUNT, "samples for each step"),
        Key(
            "sampling",
            Values("word", ("fixed", "fresh", "sign_control")),
            "the data set, new samples, or the data set with steps that do not depend on y",
            default="fixed",
        ),
        Key("thin", COUNT, "the longest stride of the second moment; 1 takes every iterate"),
        Key("burn_in", Values("whole", least=0), "the steps before the averages start", default=0),
    )
    wildcards = ("lr", "steps")
    problem = SingleIndex
    compiled = True

    def settle(self, options: dict[str, Value]) -> dict[str, Value]:
        options = self.settle_budget(options, "steps", required=True)
        if "budget" not in options and int(options["burn_in"]) >= int(options["steps"]):
            raise KeyedError("burn_in", f"it must be less than steps = {options['steps']}")
        return {name: value for name, value in options.items() if (name, value) != ("burn_in", 0)}

    def accept(self, problem: Any, options: Options) -> None:
        _check_problem(problem, options["sampling"] == "sign_control")

    def needs_law(self, options: Options) -> bool:
        return not self.needs_data(options)

    def needs_data(self, options: Options) -> bool:
        return options["sampling"] != "fresh"

    def bind(self, given: JobInputs, options: Options) -> Callable[[], Any]:
        arguments = dict(options, sign_control=options["sampling"] == "sign_control")
        if arguments.pop("sampling") == "fresh":
            arguments["problem"] = given.sampler()
        return super().bind(given, arguments)

    def exponent(self, model: Model) -> float:
        return bounds.averaging_exponent(model.k)

    def cost(self, model: Model, n: int, options: Options) -> Cost:
        d, batch_size = model.d, options["batch_size"]
        steps = options["steps"] or options["budget"] / batch_size
        each = (20 + 0.3 * d) * 1e-9 * (2 if n * d > 2e7 else 1)
        each += {"fresh": d * NORMAL, "sign_control": 1.2e-7}.get(options["sampling"], 0)
        kept = min(steps, 4e6 + steps / options["thin"])
        batch = batch_size * (6 if self.needs_data(options) else d)
        seconds = steps * (batch_size * each + model.seconds_per_row_step) + kept * d**2 / FLOPS
        return Cost(seconds, 8 * batch)
