"""How far from the equator an iterate may be. Widths are rms(θ·θ*)·√d, which is 1 on it."""

from typing import Any

UNIFORM_SHARE = 0.99  # of uniform points lie within the band that figures draw
# A run's status. SGD's heavy-tailed steps give it a wider band.
_BAND, _WIDER = 1.5, {"sgd": 2.5}
CLAIM_WIDTH = 2.0  # what the studies of the claims allow, for either dynamics
STUCK_CHAIN = 0.6  # a chain is stuck if its own average has this overlap with one sample


def band(method: str) -> float:
    """Return the greatest width at which a run of this dynamics is on the equator."""
    return _WIDER.get(method, _BAND)


def uniform_range(d: Any) -> Any:
    """Return the |θ·θ*| that a uniform point keeps below. Its square is Beta(1/2, (d − 1)/2)."""
    from scipy.special import betaincinv

    return betaincinv(0.5, (d - 1) / 2, UNIFORM_SHARE) ** 0.5
