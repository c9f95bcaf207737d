"""The progress bar of a run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(shown: bool, done: int, steps: int) -> Iterator[Callable[[int], object]]:
    """Yield the function to tell of more steps. The bar goes to stderr."""
    if not shown:
        yield lambda count: None
        return
    # It is slow to import, and most runs show no bar.
    from tqdm.auto import tqdm

    with tqdm(total=steps, initial=done, unit="step", unit_scale=True) as bar:
        yield bar.update
