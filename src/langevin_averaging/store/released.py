"""Judge the simulations that earlier releases stored, for `keep_runs`."""

import ast
from collections.abc import Iterator
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

from ..errors import CacheError
from ..fingerprint import digest, has_effect, spelled
from ..own.files import FOLDERS
from ..streams import checksum
from . import storage


def as_today(record: dict[str, Any]) -> dict[str, Any]:
    """Leave out `like`, the built-in model that 0.2.0 priced a user's model as."""
    if "cell" not in record:
        return record
    data = {name: value for name, value in record["cell"]["data"].items() if name != "like"}
    return record | {"cell": record["cell"] | {"data": data}}


def draws_alike(data: str) -> bool:
    """Check a run of 0.1.0, which has no checksum of the random streams, by its data set's."""
    try:
        arrays, record = storage.load_arrays(data, only=["checksum"])
    except (FileNotFoundError, CacheError):
        return True
    cell = record["cell"]
    return str(arrays["checksum"]) == checksum(cell["seeds"][0], cell["data"]["d"])


def own_code(*functions: str) -> str:
    """Return the one hash that 0.2.0 kept of these functions' modules and of those they import."""
    finder = ModuleFinder(list(map(str, FOLDERS)))
    try:
        for function in functions:
            finder.import_hook(function.split(":")[0])
        files = [Path(vars(module)["__file__"]) for module in finder.modules.values()]
        return digest(sorted("\n".join([file.name, *_pieces(file)]) for file in files))
    except (ImportError, AttributeError, TypeError, SyntaxError):  # installed, or no plain package
        return "unknown"


def _pieces(file: Path) -> list[str]:
    body, imports = ast.parse(file.read_bytes()).body, (ast.Import, ast.ImportFrom)
    names = [
        spelled(
            ast.Import([alias])
            if isinstance(node, ast.Import)
            else ast.ImportFrom(node.module, [alias], node.level)
        )
        for node in body
        if isinstance(node, imports)
        for alias in node.names
    ]
    return [*sorted(names), *_statements([node for node in body if not isinstance(node, imports)])]


def _statements(body: list[ast.stmt], prefix: str = "") -> Iterator[str]:
    for node in filter(has_effect, body):
        if isinstance(node, ast.ClassDef):
            members, node.body = node.body, []
            yield prefix + spelled(node)
            yield from _statements(members, f"{prefix}{node.name}.")
        else:
            yield prefix + spelled(node)
