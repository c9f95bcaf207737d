"""A Python file as the pieces that a job may use, without comments, docstrings or formatting."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

# Any other decorator may register a function, which is then called without being named.
_INERT = {"abstractmethod", "cache", "cached_property", "classmethod", "contextmanager"}
_INERT |= {"dataclass", "lru_cache", "one_thread", "property", "staticmethod"}


class Import(NamedTuple):
    level: int
    module: str
    name: str


@dataclass(frozen=True)
class Piece:
    """One statement of a module or of a class.

    Attributes:
        names: it has an effect only if all of these are mentioned: its own, and its class's.
        mentions: the names, attributes and strings in it.
    """

    text: str
    names: frozenset[str]
    mentions: frozenset[str]
    imports: tuple[Import, ...]


@lru_cache(maxsize=1024)
def pieces(source: bytes) -> list[Piece]:
    """Return a file's imports in sorted order, and then its other pieces in theirs."""
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError):  # a compiled module, say: all its bytes count
        return [Piece(source.hex(), frozenset(), frozenset(), ())]
    imports = [
        _piece(ast.ImportFrom(node.module, [alias], node.level), alias.asname or alias.name)
        if isinstance(node, ast.ImportFrom)
        else _piece(ast.Import([alias]), alias.asname or alias.name.split(".")[0])
        for node in body
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    ]
    others = [node for node in body if not isinstance(node, ast.Import | ast.ImportFrom)]
    return [*sorted(imports, key=lambda piece: piece.text), *_split(others)]


def _split(body: list[ast.stmt]) -> Iterator[Piece]:
    for node in filter(_has_effect, body):
        if not isinstance(node, ast.ClassDef):
            yield _piece(node, _bound_name(node))
            continue
        members, node.body = node.body, []
        yield (header := _piece(node, _bound_name(node)))
        for part in _split(members):
            yield replace(part, text=f"{node.name}.{part.text}", names=part.names | header.names)


def _bound_name(node: ast.stmt) -> str | None:
    """Return the name through which alone a statement has an effect, if there is one."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name
        case ast.FunctionDef() | ast.ClassDef():
            decorators = {ast.unparse(each).split("(")[0] for each in node.decorator_list}
            return node.name if decorators <= _INERT else None
    return None


def _piece(node: ast.AST, name: str | None) -> Piece:
    mentions: set[str] = set()
    imports: list[Import] = []

    def spell(value: Any) -> str:
        """Leave out what differs between versions of Python: new fields are empty or None."""
        match value:
            case list():
                return f"[{','.join(map(spell, filter(_has_effect, value)))}]"
            case ast.Constant():
                return spell(value.value)
            case ast.Name(ctx=ast.Store()):
                return f"bind {value.id!a}"  # to bind a name is not to mention it
            case ast.Import():
                imports.extend(Import(0, alias.name, "") for alias in value.names)
            case ast.ImportFrom():
                imports.extend(Import(value.level, value.module or "", a.name) for a in value.names)
                return f"from{value.level, value.module}{spell(value.names)}"
            case ast.JoinedStr():
                return f"f{spell([p for p in value.values if getattr(p, 'value', None) != ''])}"
        if not isinstance(value, ast.AST):
            mentions.update([value] if isinstance(value, str) else [])
            return ascii(value)
        spelled = {key: spell(field) for key, field in ast.iter_fields(value) if field}
        parts = [f"{key}={text}" for key, text in spelled.items() if text != "[]"]
        return f"{type(value).__name__}({','.join(parts)})"

    text = spell(node)
    # Python itself calls the names with double underscores, and a star imports them all.
    names = [name] if name and not name.startswith(("__", "*")) else []
    return Piece(text, frozenset(names), frozenset(mentions), tuple(imports))


def _has_effect(node: Any) -> bool:
    bare_constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not (bare_constant or isinstance(node, ast.Pass))
