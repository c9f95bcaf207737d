"""Counting the calls that a user's method makes to the drift of a user's problem.

The package's own problems and methods count for themselves. Here neither side is ours, so the
problem's functions are wrapped where they are defined, for the length of the call. The method
still gets the very object that the model returned, and may copy it or test its class.

Counting must not change what runs. Only Python functions are wrapped, since compiled code could
not call a wrapper. Where some work may have gone unseen, there is no count.
"""

import inspect
import math
import operator
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from ..helpers import work
from ..models.problem import drift_gradients

# The functions that are counted, each with its parameters as the manual names them.
_PARAMETERS = {
    "drift": ("theta",),
    "row_drift": ("theta", "rows"),
    "sampled_drift": ("theta", "rng", "batch_size"),
}


@dataclass
class _Watch:
    """What the wrappers of one call share. A meter counts only in the thread that made it."""

    thread: int = field(default_factory=threading.get_ident)
    saw_all: bool = True


def call_counted(method: Callable[..., Any], problem: Any, /, **options: Any) -> Any:
    if _is_ours(method):
        return method(problem, **options)
    watch = _Watch()
    try:
        with ExitStack() as stack:
            for name in _PARAMETERS:
                function = getattr(problem, name, None)
                if function is not None and not _is_ours(function):
                    stack.enter_context(_wrapped(problem, name, watch))
            return method(problem, **options)
    finally:
        if not watch.saw_all:
            work.lose_count()


def _is_ours(function: Any) -> bool:
    module = getattr(function.func if isinstance(function, partial) else function, "__module__", "")
    return str(module).startswith("langevin_averaging.")


@contextmanager
def _wrapped(problem: Any, name: str, watch: _Watch) -> Iterator[None]:
    function, original = getattr(problem, name), inspect.getattr_static(problem, name, None)
    is_python = isinstance(function, FunctionType | MethodType | partial)
    if is_python and name in getattr(problem, "__dict__", ()):
        assign = partial(object.__setattr__, problem, name)
    elif is_python and isinstance(original, FunctionType | staticmethod | classmethod):
        owner = next(kind for kind in type(problem).__mro__ if name in vars(kind))
        assign = partial(setattr, owner, name)
    else:
        watch.saw_all = False
        yield
        return
    assign(_Counted(original, problem, name, watch))
    try:
        yield
    finally:
        assign(original)


class _Counted:
    """Stands in for one of a problem's functions, in the problem itself or in its class."""

    def __init__(self, function: Any, problem: Any, name: str, watch: _Watch) -> None:
        self.__wrapped__, self._problem, self._name, self._watch = function, problem, name, watch

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        if threading.get_ident() != self._watch.thread:
            self._watch.saw_all = False
        elif work.is_metered():  # not inside a call that is counted as a whole
            try:
                gradients = self._gradients(arguments, named)
            except Exception:  # the function may take anything, such as an array that JAX traces
                self._watch.saw_all = False
            else:
                with work.spending(gradients):
                    return self.__wrapped__(*arguments, **named)
        return self.__wrapped__(*arguments, **named)

    def __get__(self, problem: Any, kind: type | None = None) -> Any:
        function = self.__wrapped__.__get__(problem, kind)
        if problem is None:
            return function
        return _Counted(function, problem, self._name, self._watch)

    def __getattribute__(self, attribute: str) -> Any:
        """Pass for the function's class, so that `numba.njit` can compile the function itself."""
        if attribute == "__class__":
            return type(self.__wrapped__)
        return super().__getattribute__(attribute)

    def __getattr__(self, attribute: str) -> Any:
        if attribute == "__code__":  # what is compiled from it runs unseen
            self._watch.saw_all = False
        return getattr(self.__wrapped__, attribute)

    def __deepcopy__(self, memo: dict) -> "_Counted":
        parts = deepcopy((self.__wrapped__, self._problem), memo)
        return _Counted(*parts, self._name, self._watch)

    def __reduce__(self) -> tuple:
        """A pickle, as for another process, holds the function itself."""
        self._watch.saw_all = False
        return operator.getitem, ([self.__wrapped__], 0)

    def _gradients(self, arguments: tuple, named: dict[str, Any]) -> float:
        values = arguments
        if named or len(arguments) < len(_PARAMETERS[self._name]):
            call = inspect.signature(self.__wrapped__).bind(*arguments, **named)
            call.apply_defaults()
            by_name = [call.kwargs[name] for name in _PARAMETERS[self._name] if name in call.kwargs]
            values = (*call.args, *by_name)
        points = math.prod(np.asarray(values[0]).shape[:-1])
        if self._name == "row_drift":
            return points * _row_count(values[1], getattr(self._problem, "n", None))
        if self._name == "sampled_drift":
            return points * operator.index(values[2])
        return points * drift_gradients(self._problem)


def _row_count(rows: Any, n: Any) -> int:
    """Return how many of n rows a slice, a mask, or one or more indices pick."""
    if isinstance(rows, slice):
        return len(range(n)[rows])
    rows = np.asarray(rows)
    if rows.dtype == bool:
        return int(np.count_nonzero(rows))
    if rows.size and not np.issubdtype(rows.dtype, np.integer):
        raise TypeError("these are no indices")
    return rows.size
