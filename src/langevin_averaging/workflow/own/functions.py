"""A user's functions, named as module:function: their methods and their estimators."""

import copy
import inspect
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from ...curves.counting import call_counted
from ...helpers.checks import suggestion
from ...helpers.cost import Cost
from ...helpers.streams import method_seed
from ...method import BUDGET, JobInputs, Method, Options
from ...models.model import Model
from ...theory import parity
from .watch import WATCH


def load(name: str) -> Callable[..., Any]:
    """Import 'module:function'."""
    module_name, function_name = name.split(":")
    WATCH.enter(module_name)
    # Python's bytecode cache can miss an edit made within a second of the last import.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        module = import_module(module_name)
    except Exception as error:
        raise ValueError(
            f"cannot import {module_name} ({type(error).__name__}: {error}); "
            "it must be installed, beside the config, or in the working folder"
        ) from error
    finally:
        sys.dont_write_bytecode = before
    function = getattr(module, function_name, None)
    if not callable(function):
        functions = [name for name, value in vars(module).items() if inspect.isfunction(value)]
        raise ValueError(
            f"{module_name} has no function {function_name}; {suggestion(function_name, functions)}"
        )
    return function


class OwnMethod(Method):
    """A user's function. It gets the problem first, and a seed if it has such a parameter."""

    shares_job = False
    keys = (BUDGET,)  # which may hold n, and is passed on like any other

    def __init__(self, name: str) -> None:
        self.name = name

    def needs_data(self, options: Options) -> bool:
        return True

    def queries(self, model: Model, options: Options) -> float:
        return 0  # unknown. The tensor itself refuses those that would not fit

    def sum_order(self, model: Model, options: Options) -> int:
        return parity.moment_order(model.k)  # unknown too, so it is priced as the limit is

    def needs_law(self, options: Options) -> bool:
        return False

    def takes(self, argument: str) -> bool:
        return argument in inspect.signature(load(self.name)).parameters

    def bind(self, given: JobInputs, options: Options) -> Callable[[], Any]:
        seed = method_seed(given.seed) if given.model.uses_plain_seed else given.seed
        function = load(self.name)
        problem = given.problems(given.n)
        if given.model.views_arrays:  # the function may change them, and other rungs share them
            problem = copy.deepcopy(problem)
        return partial(call_counted, function, problem, **self._seed(seed), **options)

    def cost(self, model: Model, n: int, options: Options) -> Cost:
        copied = 4 * model.entries(n) if model.views_arrays else 0
        one_pass = super().cost(model, n, options)
        return Cost(one_pass.seconds, one_pass.memory + copied)

    def check(self, options: Options) -> None:
        """Refuse a function that cannot take these options."""
        signature = inspect.signature(load(self.name))
        try:
            signature.bind("problem", **self._seed(0), **options)
        except TypeError as error:
            raise ValueError(f"{self.name}{signature} cannot be called: {error}") from None

    def _seed(self, seed: int) -> dict[str, int]:
        return {"seed": seed} if self.takes("seed") else {}


def estimator(name: str, k: int, rank: int) -> Callable[[Any], Any]:
    """Return a user's estimator as a function of a run. It gets k and rank if it takes them."""
    function = load(name)
    signature = inspect.signature(function)
    given = {key: value for key, value in (("k", k), ("rank", rank)) if key in signature.parameters}
    try:
        signature.bind("run", **given)
    except TypeError as error:
        raise ValueError(f"{name}{signature} cannot be called with a run: {error}") from None
    return partial(function, **given)
