"""Counting a method's work, and keeping it within a budget.

The unit is the gradient of one sample at one point. A tensor has no single samples, so there it is
one whole drift, of which a batch is a share.
"""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from . import checks
from .errors import BudgetError
from .formula import round_digits

_PROBE_SHARE = 0.03  # of what is left of a budget, for any one probe


@dataclass
class Meter:
    budget: float = math.inf
    spent: float = 0
    is_whole: bool = True  # false once some work may have gone uncounted

    @property
    def total(self) -> float:
        """What was spent, to digits that do not depend on the order of the sum."""
        return round_digits(self.spent)


# A method may call another, and then both count.
_METERS: ContextVar[tuple[Meter, ...]] = ContextVar("meters", default=())


@contextmanager
def metered(budget: float | None = None) -> Iterator[Meter]:
    meter = Meter() if budget is None else Meter(checks.positive("budget", budget))
    with _counted_by((*_METERS.get(), meter)):
        yield meter


def spend(gradients: float) -> None:
    """Count work that is about to be done, or refuse it if it would pass a budget."""
    meters = _METERS.get()
    for meter in meters:
        if meter.spent + gradients > meter.budget * (1 + 1e-12):
            raise BudgetError(meter.budget)
    for meter in meters:
        meter.spent += gradients


@contextmanager
def spending(gradients: float) -> Iterator[None]:
    """Count a call as a whole, and not again for any drift that it calls in turn."""
    spend(gradients)
    with uncounted():
        yield


def uncounted() -> AbstractContextManager[None]:
    """Charge nothing to any meter, as for a check, which is not the method's work."""
    return _counted_by(())


def is_metered() -> bool:
    return bool(_METERS.get())


def lose_count() -> None:
    """Note that some work may have gone uncounted."""
    for meter in _METERS.get():
        meter.is_whole = False


def spent() -> float:
    """Return what the innermost meter shows."""
    return meters[-1].spent if (meters := _METERS.get()) else 0


def probe_size(usual: float, gradients_each: float, least: int = 1) -> float:
    """Return how many evaluations a probe takes: the usual number, or fewer under a budget."""
    left = min((meter.budget - meter.spent for meter in _METERS.get()), default=math.inf)
    if _PROBE_SHARE * left >= usual * gradients_each:
        return usual
    return min(usual, max(math.floor(_PROBE_SHARE * left / gradients_each), least))


def steps_within(budget: float, gradients_each: float, besides: float = 0) -> int:
    """Return how many steps a budget pays for, if it must also pay for so much `besides` them."""
    steps = math.floor((checks.positive("budget", budget) - besides) / gradients_each)
    if steps < 1:
        raise BudgetError(budget)
    return checks.count("the steps that the budget pays for", steps)


def require_one_length(name: str, length: object, budget: float | None) -> None:
    if length is not None and budget is not None:
        raise ValueError(f"budget takes the place of {name}: give only one of them")


@contextmanager
def _counted_by(meters: tuple[Meter, ...]) -> Iterator[None]:
    token = _METERS.set(meters)
    try:
        yield
    finally:
        _METERS.reset(token)
