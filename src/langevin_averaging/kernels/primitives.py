"""Small pieces that several kernels share."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .compiler import inline


@inline
def slope_at(t: Any, table: np.ndarray, radius: float) -> Any:
    """Evaluate a `slopes.slope_table` at one float32 point."""
    cells = table.shape[0]
    cell = 0
    if cells > 1:
        position = t * np.float32(cells / (2 * radius))
        edge = np.floor(position)
        t = position - edge
        cell = min(max(np.int32(edge) + cells // 2, 0), cells - 1)
    value = np.float32(0.0)
    for power in range(table.shape[1] - 1, -1, -1):
        value = multiply_add(value, t, table[np.uintp(cell), np.uintp(power)])
    return value


@intrinsic
def multiply_add(typing_context: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a·b + c in float32, as one instruction where the processor has it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        declaration = ir.FunctionType(ir.FloatType(), [ir.FloatType()] * 3)
        function = builder.module.declare_intrinsic("llvm.fmuladd", [ir.FloatType()], declaration)
        return builder.call(function, arguments)

    return types.float32(types.float32, types.float32, types.float32), generate


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    """Ask the processor to start loading the cache line at an integer address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        declaration = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, declaration, "llvm.prefetch.p0")
        read, keep, data = word(0), word(3), word(1)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), read, keep, data])
        return context.get_dummy_value()

    return types.void(types.int64), generate
