"""All that a prediction or a source of fresh samples knows of a model."""

from typing import Any, NamedTuple, Self

from .. import links
from ..helpers import checks


class Law(NamedTuple):
    """Tensor PCA if there is no link, and else the single-index model."""

    d: int
    k: int
    link: links.Link | None = None
    noise: float = 1.0

    @classmethod
    def checked(cls, d: int, k: int | None = None, link: Any = None, noise: float = 1.0) -> Self:
        if (link is None) == (k is None):
            raise ValueError("give link (single-index model) or k (tensor PCA), and not both")
        d = checks.count("d", d, least=2)
        if k is not None:
            if noise != 1:
                raise ValueError("noise belongs to a link: a tensor's noise is set by n alone")
            return cls(d, checks.count("k", k))
        sigma, noise = links.get(link), checks.non_negative("noise", noise, checks.MOST_NOISE)
        return cls(d, sigma.information_exponent, sigma, noise)
