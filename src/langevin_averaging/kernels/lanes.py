"""Sixteen float32 numbers as one value in compiled code.

Numba vectorises simple loops by itself, but it cannot keep a tile of a product in registers, nor
look up a table for several points at once. These operations are plain LLVM vector instructions,
so they compile on any processor. Offsets count entries from an array's start, and are
not checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 16
_WORD = ir.IntType(32)
_FLOATS, _WORDS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(_WORD, WIDTH)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


_LANES = _Lanes()


def _address(context: Any, builder: Any, kind: Any, place: Any, to: Any) -> Any:
    array, offset = place
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), to.as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any, **flags: Any) -> Any:
    declaration = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, declaration, name)
    return builder.call(function, arguments, **flags)


def _shuffle(builder: Any, left: Any, right: Any, order: Any) -> Any:
    order = list(order)
    return builder.shuffle_vector(left, right, ir.VectorType(_WORD, len(order))(order))


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _WORD(0))
    return _shuffle(builder, first, first, [0] * WIDTH)


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return _call(builder, f"llvm.fmuladd.v{WIDTH}f32", _FLOATS, a, b, c)


def _on_values(signature: Any, build: Callable[..., Any]) -> Any:
    return signature, lambda context, builder, _, arguments: build(builder, *arguments)


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """Put one number in every lane."""
    return _on_values(_LANES(types.float32), _spread)


@intrinsic
def multiply(typing: Any, a: Any, b: Any) -> Any:
    return _on_values(_LANES(_LANES, _LANES), lambda builder, a, b: builder.fmul(a, b))


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a·b + c."""
    return _on_values(_LANES(_LANES, _LANES, _LANES), _multiply_add)


@intrinsic
def total(typing: Any, a: Any) -> Any:
    """Sum the lanes, pairwise."""

    def build(builder: Any, value: Any) -> Any:
        while (half := value.type.count // 2) >= 1:
            halves = [_shuffle(builder, value, value, range(i, i + half)) for i in (0, half)]
            value = builder.fadd(*halves)
        return builder.extract_element(value, _WORD(0))

    return _on_values(types.float32(_LANES), build)


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, arguments, _FLOATS), align=4)

    return _LANES(array, types.intp), build


@intrinsic
def load_spread(typing: Any, array: Any, offset: Any) -> Any:
    """Put the one entry at `offset` in every lane."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, arguments, ir.FloatType())
        return _spread(builder, builder.load(address))

    return _LANES(array, types.intp), build


@intrinsic
def load_first(typing: Any, array: Any, offset: Any, count: Any) -> Any:
    """Load `count` entries, with zeros in the other lanes. Memory past them is not read."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, arguments[:2], _FLOATS)
        mask = builder.icmp_signed("<", _WORDS(list(range(WIDTH))), _spread(builder, arguments[2]))
        name = f"llvm.masked.load.v{WIDTH}f32.p0"
        return _call(builder, name, _FLOATS, address, _WORD(4), mask, _FLOATS(None))

    return _LANES(array, types.intp, types.int32), build


@intrinsic
def store(typing: Any, array: Any, offset: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, arguments[:2], _FLOATS)
        builder.store(arguments[2], address, align=4)
        return context.get_dummy_value()

    return types.void(array, types.intp, _LANES), build


@intrinsic
def accumulate(typing: Any, sums: Any, offset: Any, value: Any) -> Any:
    """Add the lanes to the 16 entries at `offset` of a float64 array."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        doubles = ir.VectorType(ir.DoubleType(), WIDTH)
        address = _address(context, builder, sums, arguments[:2], doubles)
        added = builder.fadd(builder.load(address, align=8), builder.fpext(arguments[2], doubles))
        builder.store(added, address, align=8)
        return context.get_dummy_value()

    return types.void(sums, types.intp, _LANES), build


@intrinsic
def piecewise_cubic(typing: Any, cubics: Any, position: Any, cells: Any) -> Any:
    """Evaluate `cubics` (cells, 4) at positions counted in cells from the table's middle."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        table, position, cells = arguments
        edge = _call(builder, f"llvm.floor.v{WIDTH}f32", _FLOATS, position)
        # Clamped before it becomes an integer, so that not even NaN can point outside the table.
        half = _spread(builder, builder.sitofp(builder.ashr(cells, _WORD(1)), ir.FloatType()))
        cell, last = builder.fadd(edge, half), builder.fadd(half, half)
        last = builder.fsub(last, _FLOATS([1.0] * WIDTH))
        cell = builder.select(builder.fcmp_ordered(">", cell, _FLOATS(None)), cell, _FLOATS(None))
        cell = builder.select(builder.fcmp_ordered("<", cell, last), cell, last)
        offsets = builder.shl(builder.fptosi(cell, _WORDS), _WORDS([2] * WIDTH))
        row_type, rows = ir.VectorType(ir.FloatType(), 4), []
        for lane in range(WIDTH):
            offset = builder.zext(builder.extract_element(offsets, _WORD(lane)), ir.IntType(64))
            address = _address(context, builder, cubics, (table, offset), row_type)
            rows.append(builder.load(address, align=4))
        columns = _transpose(builder, rows)
        value, within = columns[3], builder.fsub(position, edge)
        for column in columns[2::-1]:
            value = _multiply_add(builder, value, within, column)
        return value

    return _LANES(cubics, _LANES, types.int32), build


def _transpose(builder: Any, rows: list[Any]) -> list[Any]:
    """Turn one row of four for each lane into four columns, by shuffles within groups of four."""

    def join(parts: list[Any]) -> Any:
        if len(parts) == 1:
            return parts[0]
        left, right = join(parts[: len(parts) // 2]), join(parts[len(parts) // 2 :])
        return _shuffle(builder, left, right, range(2 * left.type.count))

    def mix(left: Any, right: Any, *pattern: int) -> Any:
        order = [group + i % 4 + WIDTH * (i // 4) for group in range(0, WIDTH, 4) for i in pattern]
        return _shuffle(builder, left, right, order)

    a, b, c, d = (join(rows[i::4]) for i in range(4))
    pairs = [(mix(a, b, *p), mix(c, d, *p)) for p in ((0, 4, 1, 5), (2, 6, 3, 7))]
    return [mix(*pair, *pattern) for pair in pairs for pattern in ((0, 1, 4, 5), (2, 3, 6, 7))]
