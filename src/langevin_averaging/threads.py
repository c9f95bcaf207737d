"""BLAS rounds differently on different numbers of threads, so every public function uses one."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep every BLAS that is loaded to one thread. It also serves as a decorator."""
    with _thread_pools(len(sys.modules)).limit(limits=1):
        yield


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Look for libraries again after any import: SciPy brings a BLAS of its own."""
    return ThreadpoolController()
