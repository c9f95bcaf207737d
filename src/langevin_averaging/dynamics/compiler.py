"""How every kernel is compiled."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# Reordering sums lets loops vectorise. NaN and infinity keep their meaning, to show divergence.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
# Numba's cache notices edits to a kernel's own file only, so the files that kernels share are
# made part of its name.
_SHARED = b"".join(
    Path(__file__).with_name(name).read_bytes()
    for name in ("compiler.py", "lanes.py", "primitives.py", "products.py", "drift_kernels.py")
)
_REVISION = hashlib.sha256(_SHARED).hexdigest()[:8]
# Versions whose internals `_QuickCache` is tested with. Any other loads kernels in the usual way.
_QUICK_LOADING = {(0, 68)}


class _QuickCache(FunctionCache):
    """Load a kernel without importing all that Numba needs to compile one, SciPy included.

    That takes longer than most jobs' work. On a miss, the compiler imports it for itself.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first call and cache on disk.

    Call a kernel with one signature only. Jobs that compile at once then write equal entries
    under equal names, each by an atomic rename, and cannot mix up each other's cache index.
    """
    return _cached(function)


def bare_kernel(function: Callable[..., Any]) -> Any:
    """Compile a kernel that allocates nothing, without counting references to its arrays.

    The counts are atomic operations, and in a short loop they cost more than the arithmetic.
    """
    return _cached(function, _nrt=False)


def _cached(function: Callable[..., Any], **options: Any) -> Any:
    function.__qualname__ += f"_{_REVISION}"
    options |= {"cache": True, "nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    compiled = numba.njit(**options)(function)
    if numba.version_info.short in _QUICK_LOADING and not numba.config.DISABLE_JIT:
        compiled._cache = _QuickCache(function)
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """Compile into each calling kernel."""
    return numba.njit(inline="always", fastmath=_FAST_MATH, error_model="numpy")(function)


def as_float32(array: np.ndarray) -> np.ndarray:
    """Return the one array type that kernels are compiled for, copying only if need be."""
    return np.require(array, np.float32, ["C", "W", "A", "E"])
