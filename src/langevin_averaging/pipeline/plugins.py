"""Find a user's own method."""

import inspect
import os
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from ..checks import suggestion
from .cells import Call

# Jobs inherit this, and so find the same modules.
_FOLDERS = "LANGEVIN_AVERAGING_FOLDERS"


def search_in(folders: Iterable[Path]) -> None:
    os.environ[_FOLDERS] = os.pathsep.join(str(folder.resolve()) for folder in folders)


def load(name: str) -> Callable[..., Any]:
    """Import 'module:function'."""
    folders = [folder for folder in os.environ.get(_FOLDERS, "").split(os.pathsep) if folder]
    sys.path += [folder for folder in folders if folder not in sys.path]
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


def seed_argument(function: Callable[..., Any], seed: int) -> dict[str, int]:
    """Offer the seed to a function that asks for it."""
    return {"seed": seed} if "seed" in inspect.signature(function).parameters else {}


def check(call: Call) -> None:
    """Refuse a function that cannot be found, or cannot take the call's arguments."""
    function = load(str(call.function))
    signature = inspect.signature(function)
    try:
        signature.bind("problem", **seed_argument(function, 0), **call.arguments)
    except TypeError as error:
        raise ValueError(f"{call.function}{signature} cannot be called: {error}") from None


def source_files(name: str) -> list[Path]:
    load(name)
    file = getattr(sys.modules[name.split(":")[0]], "__file__", None) or ""
    return [Path(file).resolve()] if file.endswith(".py") else []
