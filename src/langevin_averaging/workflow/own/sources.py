"""What the source of a user's module says: the modules it imports, and the readers it names."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from . import files

# Python does not hear which files these read, or which files they pick from a folder.
_UNHEARD_PACKAGES = {
    *("pyarrow", "fastparquet", "polars", "duckdb", "sqlite3", "sqlalchemy", "lmdb"),
    *("h5py", "netCDF4", "xarray", "zarr", "safetensors", "cv2", "subprocess", "ctypes"),
}
_UNHEARD_FUNCTIONS = {
    *("read_parquet", "read_feather", "read_orc", "read_hdf", "HDFStore", "read_spss"),
    *("read_sql", "read_sql_query", "read_sql_table", "os.system", "os.popen"),
    *("glob", "iglob", "rglob", "iterdir", "listdir", "scandir", "os.walk"),
}


def reached_from(module: str) -> list[Path]:
    """Return the source of a module, and of each module of the user's that it may import."""
    folders, package = list(map(Path, sys.path)), module.split(".")[0]
    found = list(_sources_of(module, folders))
    if file := getattr(sys.modules.get(module), "__file__", None):  # an import hook may find it
        found.append(Path(file))
    reached: list[Path] = []
    while found:
        source = found.pop(0).absolute()
        if source not in reached and files.is_users(source, [package]):
            reached.append(source)
            for name, level in _imports(_nodes(source)):
                found += _sources_of(name, [source.parents[level - 1]] if level else folders)
    return reached


def unheard_reader(source: Path) -> str | None:
    """Return a reader that a module names, and that Python cannot hear."""
    nodes = _nodes(source)
    imported = {name for name, level in _imports(nodes) if not level}
    packages = {name.split(".")[0] for name in imported}
    dotted = imported | {ast.unparse(n) for n in nodes if isinstance(n, ast.Attribute)}
    functions = dotted | {name.rpartition(".")[2] for name in dotted}
    return min((packages & _UNHEARD_PACKAGES) | (functions & _UNHEARD_FUNCTIONS), default=None)


def _imports(nodes: list[ast.AST]) -> Iterator[tuple[str, int]]:
    """Yield each dotted name that a module imports, with the number of its leading dots."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((alias.name, 0) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = f"{node.module}." if node.module else ""
            yield from ((start + alias.name, node.level) for alias in node.names)


def _sources_of(name: str, folders: list[Path]) -> Iterator[Path]:
    """Yield the files that the import of a dotted name may run."""
    for folder in folders:
        for part in name.split("."):
            yield from filter(Path.is_file, (folder / f"{part}.py", folder / part / "__init__.py"))
            folder = folder / part


def _nodes(source: Path) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(source.read_bytes())))
    except (OSError, SyntaxError, ValueError):  # it is compiled, or its import says what is wrong
        return []
