"""The parity of k decides which average holds θ*, and whether its sign can be known."""


def is_signed(k: int) -> bool:
    """Tell whether θ* and −θ* can be told apart."""
    return bool(k % 2 == 1)


def moment_order(k: int) -> int:
    """Return 1 if the signal is in the average of θ, and 2 if it is in that of θθᵀ."""
    return 1 if is_signed(k) else 2


def credited(overlap: float, k: int) -> float:
    """Return an overlap as it counts: with its sign only where that can be known."""
    return overlap if is_signed(k) else abs(overlap)
