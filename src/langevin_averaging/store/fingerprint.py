"""A hash of the code that a job runs, since Snakemake does not see edits to imported modules."""

import ast
import hashlib
import inspect
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]


def package_file(module: str) -> Path:
    """Return the file of one of this package's modules, such as 'stages.data'."""
    return PACKAGE.joinpath(*module.split(".")).with_suffix(".py")


def file_of(definition: Any) -> Path:
    """Return the file in which a class or function is defined."""
    return Path(inspect.getfile(definition)).resolve()


def fingerprint(files: Iterable[Path]) -> str:
    """Hash the content of these files and of all that they import from beside them."""
    reached, waiting = set(), list(files)
    while waiting:
        if (file := waiting.pop()) not in reached:
            reached.add(file)
            waiting += _imports(file)
    # Neither paths nor time stamps count, so a new environment or a copy reruns nothing.
    return hashlib.sha256(b"".join(sorted(map(_digest, reached)))).hexdigest()[:16]


@cache
def _digest(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).digest()


@cache
def _imports(file: Path) -> list[Path]:
    root = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
    # An installed module's neighbours are other libraries, not part of it.
    installed = root.name in ("site-packages", "dist-packages")
    own = root / file.relative_to(root).parts[0] if installed else root
    found = []
    for node in _run_time_nodes(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            found += [_source(root.joinpath(*alias.name.split("."))) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = file.parents[node.level - 1] if node.level else root
            base = base.joinpath(*(node.module or "").split("."))
            found += [_source(base / alias.name) or _source(base) for alias in node.names]
    return [source for source in found if source and source.is_relative_to(own)]


def _run_time_nodes(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not (isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from _run_time_nodes(child)


def _source(stem: Path) -> Path | None:
    candidates = (stem.parent / f"{stem.name}.py", stem / "__init__.py")
    return next((file for file in candidates if file.is_file()), None)
