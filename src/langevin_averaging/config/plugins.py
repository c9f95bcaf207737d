"""Find a user's own method."""

import inspect
import sys
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ..checks import suggestion
from ..errors import ConfigError
from ..method import METHODS, Method, Options, Supply
from ..store.cells import Call

_folders: list[Path] = []


def search_in(folders: Iterable[Path]) -> None:
    """Let users' modules be imported from these folders, after all installed ones."""
    _folders[:] = folders
    sys.path += [str(folder) for folder in _folders if str(folder) not in sys.path]


def find_file(name: str) -> Path:
    for folder in [*_folders, Path.cwd()]:
        if (path := folder / Path(name).expanduser()).is_file():
            return path
    raise ConfigError(f"there is no file {name!r} beside the config or in the working folder")


def load(name: str) -> Callable[..., Any]:
    """Import 'module:function'."""
    module_name, function_name = name.split(":")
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
    """A user's function. It gets the problem first, and the seed if it has such a parameter."""

    shares_job = False

    def __init__(self, name: str) -> None:
        self.name = name

    def needs_data(self, options: Options) -> bool:
        return True

    def needs_law(self, options: Options) -> bool:
        return False

    def takes(self, argument: str) -> bool:
        return argument in inspect.signature(load(self.name)).parameters

    def bind(self, supply: Supply, options: Options) -> Callable[[], Any]:
        function = load(self.name)
        return partial(function, supply.problems(supply.n), **self._seed(supply.seed), **options)

    def check(self, options: Options) -> None:
        """Refuse a function that cannot take these options."""
        signature = inspect.signature(load(self.name))
        try:
            signature.bind("problem", **self._seed(0), **options)
        except TypeError as error:
            raise ValueError(f"{self.name}{signature} cannot be called: {error}") from None

    def _seed(self, seed: int) -> dict[str, int]:
        return {"seed": seed} if self.takes("seed") else {}


def method_of(call: Call) -> Method:
    return OwnMethod(call.function) if call.function else METHODS[call.method]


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
