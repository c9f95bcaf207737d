"""A link's derivative as plain numbers, so that a new link compiles nothing."""

import math
from functools import lru_cache

import numpy as np

from ..links import Link


def slope_table(link: Link, reach: float) -> tuple[np.ndarray, float]:
    """Return σ′ on at least [-reach, reach] as (coefficients, radius), by rising power.

    A polynomial has one row, in t itself. Any other link has a cubic for each of many equal
    cells of [-radius, radius], in the position within the cell (0 to 1). Cells are 1/32 wide
    with an edge at 0, so a kink there is exact and one elsewhere is blurred over its cell.
    """
    if link.polynomial is not None:
        slope = np.polynomial.polynomial.polyder(link.polynomial)
        return slope[None].astype(np.float32), 0.0
    radius = 2.0 ** math.ceil(math.log2(max(reach, 8.0)))
    return _cubics(link, radius), radius


@lru_cache(maxsize=16)
def _cubics(link: Link, radius: float) -> np.ndarray:
    cells = min(int(64 * radius), 2**18)
    positions = (1 + np.polynomial.chebyshev.chebpts1(4)) / 2
    t = -radius + (np.arange(cells)[:, None] + positions) * (2 * radius / cells)
    # A link may overflow far out, where no Gaussian input ever falls.
    slopes = np.clip(np.nan_to_num(link.derivative(t)), -1e30, 1e30)
    cubics = np.linalg.solve(np.vander(positions, increasing=True), slopes.T).T
    return np.ascontiguousarray(cubics, dtype=np.float32)
