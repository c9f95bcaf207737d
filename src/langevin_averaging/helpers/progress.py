"""The progress of a long loop inside a problem, which has no argument to ask for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_QUIET_SECONDS = 10  # before a bar appears
_LISTENER: ContextVar[Callable[[float], None] | None] = ContextVar("listener", default=None)


@contextmanager
def reported_to(listener: Callable[[float], None]) -> Iterator[None]:
    """Hand the fraction that is done to `listener`, in place of a bar."""
    token = _LISTENER.set(listener)
    try:
        yield
    finally:
        _LISTENER.reset(token)


def blocks(samples: int, size: int) -> Iterator[int]:
    """Yield the size of each block of so many samples, and show how far they have got."""
    from tqdm.auto import tqdm  # slow to import

    listener = _LISTENER.get()
    look = {"desc": "drawing", "unit": " samples", "unit_scale": True, "leave": False}
    with tqdm(total=samples, delay=_QUIET_SECONDS, disable=bool(listener), **look) as bar:
        for done in range(0, samples, size):
            if listener:
                listener(done / samples)
            yield (count := min(size, samples - done))
            bar.update(count)
