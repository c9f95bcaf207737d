"""Make calls in this process or in several, with the same warnings and the same errors."""

import copy
import copyreg
import os
import pickle
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Self, TypeVar

from .errors import noted
from .threads import one_thread

Call = TypeVar("Call", bound=Callable[[], Any])

# The workers share the cores, so no library that a call loads should start threads of its own.
_ONE_THREAD = {
    "BLIS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


def call_here(call: Callable[[], Any]) -> Any:
    """Make a call in this process. An error gains a note with `str(call)`."""
    with noted(f"In {call}"), one_thread():
        return call()


class Workers:
    """Processes that last for one `with` block. With a count of 1, this process makes the calls.

    `joblib.Parallel` would use its processes again, with the modules and the working folder that
    they had. Nor could it tell which call a killed one was making, so each has its own executor.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self._executors = [_executor() for _ in range(count)] if count > 1 else []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for executor in self._executors:
            executor.shutdown(kill_workers=True)

    def as_finished(self, calls: Iterable[Call]) -> Iterator[tuple[Call, Any]]:
        """Yield each call with its result as it ends. An error gains a note with `str(call)`."""
        if self.count == 1:
            yield from ((call, call_here(call)) for call in calls)
            return

        import cloudpickle

        waiting, idle = deque(calls), list(self._executors)
        running: dict[Future, tuple[Call, Any]] = {}
        while waiting or running:
            while waiting and idle:
                call, executor = waiting.popleft(), idle.pop()
                with noted(f"In sending {call} to a worker"):
                    # The executor would pickle it in another thread, while this one goes on.
                    running[executor.submit(_in_worker, cloudpickle.dumps(call))] = call, executor
            ended = wait(running, return_when=FIRST_COMPLETED).done
            # Results come first, so that an error loses none.
            for future in sorted(ended, key=lambda future: future.exception() is not None):
                call, executor = running.pop(future)
                idle.append(executor)
                with noted(f"In {call}"):
                    result, given = future.result()
                    for warning in given:
                        _warn_again(*warning)
                yield call, result


def _executor() -> Any:
    from joblib.externals.loky import ProcessPoolExecutor  # slow to import

    return ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, whatever signal ends it."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGKILL)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _in_worker(pickled_call: bytes) -> tuple[Any, list[tuple]]:
    call = pickle.loads(pickled_call)
    with one_thread(), warnings.catch_warnings(record=True, action="default") as given:
        try:
            result = call()
        except Exception as error:
            if not _survives_pickle(error):
                copyreg.pickle(type(error), _reduce_without_init)
            raise
    return result, [(str(w.message), w.category, w.filename, w.lineno) for w in given]


def _survives_pickle(error: Exception) -> bool:
    """Pickle calls the class with the message, which is wrong if it has arguments of its own."""
    try:
        return str(copy.copy(error)) == str(error)  # a copy is put together as a pickle is
    except Exception:
        return False


def _reduce_without_init(error: Exception) -> tuple:
    return type(error).__new__, (type(error), *error.args), vars(error)


def _warn_again(text: str, category: type[Warning], file: str, line: int) -> None:
    try:
        warning = category(text)
    except TypeError:  # a class with arguments of its own
        warning = UserWarning(text)
    warnings.warn_explicit(warning, type(warning), file, line)
