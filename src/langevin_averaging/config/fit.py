"""Refuse a method that does not apply to a model, before any work."""

from ..errors import KeyedError
from ..estimators import ESTIMATORS
from ..method import Dynamics
from ..models.model import Model
from ..models.problem import require
from ..store.cells import Call
from . import plugins


def check_model(model: Model, rank: int) -> None:
    if rank >= model.d:
        raise KeyedError("rank", f"it must be less than d = {model.d}")
    if model.truths() not in (0, 1, rank):
        raise KeyedError("rank", f"it is {rank}, and the model's truth has {model.truths()} rows")
    if model.is_ladder and not model.truths():
        raise KeyedError("n", "the model gives no truth, so a ladder would have no threshold")


def check_call(call: Call, model: Model, rank: int, estimators: tuple[str, ...]) -> None:
    method, options = plugins.method_of(call), call.arguments
    if isinstance(method, plugins.OwnMethod):
        try:
            method.check(options)
        except ValueError as error:
            raise KeyedError("function", str(error)) from None
    elif rank > 1 and not (isinstance(method, Dynamics) or method.takes("rank")):
        raise ValueError(f"it finds one direction, and rank is {rank}")
    elif (example := model.example()) is not None and method.problem is not object:
        require(example, method.problem, method.name)
    elif not issubclass(model.problem, method.problem):
        models = " and ".join(method.models())
        raise ValueError(f"applies to {models} only, not to {model.shown_name()}")
    if method.needs_law(options) and not model.has_law():
        raise ValueError("it needs the law of the data: a built-in model, with no student")
    method.require(model)
    for name in estimators:
        try:
            _check_estimator(name, model, rank)
        except ValueError as error:
            raise KeyedError("estimators", str(error)) from None


def _check_estimator(name: str, model: Model, rank: int) -> None:
    if name not in ESTIMATORS:
        plugins.estimator(name, model.k, rank)
    elif ESTIMATORS[name].needs_held_out and not model.held_out_size(model.low):
        raise ValueError(f"{name} needs new samples, and {model.shown_name()} has none to give")
    elif rank > 1 and not ESTIMATORS[name].subspace:
        raise ValueError(f"{name} gives one direction, and rank is {rank}")
