"""Online SGD's default rate, which its runs and its prediction share."""

_SEARCHES = 20  # the most that a default rate times its steps may be, in search times


def full_rate(d: int, k: int, tensor: bool) -> float:
    """Return c·d^(−k/2), and c/d for k = 1. Tensors' gradients are less noisy, so c is larger."""
    scale = 0.1 if not tensor else 1.6 if k >= 3 else 0.4
    return scale * d ** -max(k / 2, 1)


def longest_time(d: int, k: int, c_k: float) -> float:
    """Return the most that a default rate times its steps may be, for a link with this c_k."""
    # The time that m′ = k c_k² m^(k−1) takes from m = d^(−1/2). Below k = 3 it is at most about
    # log(d)/4c_k², which 5/c_k² covers at any d.
    search = d ** (k / 2 - 1) / (k * (k - 2)) if k >= 3 else 5
    return _SEARCHES * search / c_k**2
