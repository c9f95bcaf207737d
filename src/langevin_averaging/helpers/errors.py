"""Errors that a user can mend, shown as one message without a traceback, and a warning."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def noted(note: str) -> Iterator[None]:
    """Let any error pass as it is, with a note that its traceback shows."""
    try:
        yield
    except Exception as error:
        error.add_note(note)
        raise


class ConfigError(ValueError):
    """The config is wrong, or asks for more than its limits allow."""


class KeyedError(ValueError):
    """A mistake in one key of the mapping that is being validated."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


class MethodError(ValueError):
    """A user's method returned something that is no direction."""


class NoDirectionError(ValueError):
    """The data favour no direction, as when every label is zero. A sweep flags such a run."""


class BudgetError(ValueError):
    """The budget, which is its argument, does not pay for a method's first step."""

    def __str__(self) -> str:
        return (
            f"budget = {self.args[0]:.6g} is too small for the method's probes and one step. The "
            "exact drift costs n gradients for each chain"
        )


class CacheError(OSError):
    """A stored file cannot be used."""


class LaterFormatError(CacheError):
    """A later release wrote the file, so it may neither be read nor be replaced."""


class ConvergenceWarning(UserWarning):
    """An iteration ended at a point that is not stationary. A sweep flags such a run."""
