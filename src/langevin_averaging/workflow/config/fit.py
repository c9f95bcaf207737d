"""Refuse a method or an estimator that does not apply to a model, before any work."""

from ...estimators import ESTIMATORS
from ...helpers.errors import KeyedError
from ...method import Dynamics
from ...models.model import Model
from ..own import functions
from ..own.function_model import FunctionModel
from ..store.cells import Call, Cell
from .grid import Curve
from .history import reads_history
from .schema import within


def check(curve: Curve) -> None:
    model, rank = curve.cell.model, curve.cell.rank
    _check_model(curve.cell)
    with within(f"methods.{curve.method}"):
        _check_call(curve.call, curve.cell)
        with within("estimators"):
            for name in curve.estimators or ():
                _check_estimator(name, curve.call, model, rank)


def check_abilities(curve: Curve) -> None:
    """Refuse a method or an estimator that needs more than the model's problems can do."""
    model, method = curve.cell.model, curve.call.described
    options, abilities = curve.call.arguments_at(model.low), model.abilities
    if not method.needs_data(options):
        return
    if curve.cell.rank > 1 and not abilities.second_moment:
        raise KeyedError("rank", "a subspace needs a d × d array, and a lazy tensor has none")
    with within(f"methods.{curve.method}"):
        remedy = ". `first: limit` needs no more" if method.name == "warm_start" else ""
        if not abilities.has_drift and method.sum_order(model, options) is None:
            raise ValueError(
                f"it needs the rows, and a lazy data set gives only weighted sums of them{remedy}"
            )
        if not abilities.many_queries and method.queries(model, options) is None:
            raise ValueError(
                "it needs a stored tensor. A lazy one answers a few queries or gives its limit, "
                f"and never both{remedy}"
            )
        for name in ESTIMATORS.keys() & (curve.estimators or ()):
            if ESTIMATORS[name].needs_second_moment(model.k) and not abilities.second_moment:
                cause = (
                    f"{name} needs the second moment, which a run on a lazy tensor does not keep"
                )
                raise KeyedError("estimators", cause)
            if ESTIMATORS[name].needs_data and not abilities.unchanged_by_use:
                cause = f"{name} reads the data again, and a lazy tensor is gone after its run"
                raise KeyedError("estimators", cause)


def count_truths(cell: Cell) -> int:
    """Return how many directions a cell's model hides. It is 0 for one that gives no truth."""
    if not isinstance(cell.model, FunctionModel):
        return int(cell.model.planted)
    with within("model"):
        truth = cell.model.example(cell.seeds[0])[1]
    return 0 if truth is None else len(truth)


def _check_model(cell: Cell) -> None:
    model, rank, truths = cell.model, cell.rank, count_truths(cell)
    if rank >= model.d:
        raise KeyedError("rank", f"it must be less than d = {model.d}")
    if truths not in (0, 1, rank):
        raise KeyedError("rank", f"it is {rank}, and the model's truth has {truths} rows")
    if model.is_ladder and not truths:
        raise KeyedError("n", "the model gives no truth, so a ladder would have no threshold")


def _check_call(call: Call, cell: Cell) -> None:
    model, rank = cell.model, cell.rank
    method, options = call.described, call.arguments
    if isinstance(method, functions.OwnMethod):
        with within("function"):
            method.check(options)
    elif rank > 1 and not (isinstance(method, Dynamics) or method.takes("rank")):
        raise ValueError(f"it finds one direction, and rank is {rank}")
    elif isinstance(model, FunctionModel):
        method.accept(model.example(cell.seeds[0])[0], options)
    elif not issubclass(model.problem, method.problem):
        models = " and ".join(method.models())
        raise ValueError(f"applies to {models} only, not to {model.shown_name()}")
    if method.needs_law(options) and not model.has_law():
        raise ValueError("it needs the law of the data: a built-in model, with no student")
    method.require(model, options)


def _check_estimator(name: str, call: Call, model: Model, rank: int) -> None:
    if name not in ESTIMATORS:
        estimator = functions.estimator(name, model.k, rank)
        if model.is_ladder and reads_history(estimator, call.arguments, rank):
            raise ValueError(
                f"{name} reads a run's earlier checkpoints, and a ladder keeps only the last. "
                "List the values of n, or use burn_in for a tail average"
            )
    elif ESTIMATORS[name].needs_held_out and not model.held_out_size(model.low):
        raise ValueError(f"{name} needs new samples, and {model.shown_name()} has none to give")
    elif rank > 1 and not ESTIMATORS[name].subspace:
        raise ValueError(f"{name} gives one direction, and rank is {rank}")
