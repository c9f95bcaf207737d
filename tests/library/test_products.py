"""The kernels' own matrix product against NumPy's, at sizes that end inside a tile or a panel."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from langevin_averaging.kernels import products


@settings(deadline=None, derandomize=True, database=None)
@given(rows=st.integers(1, 110), columns=st.integers(1, 50), terms=st.integers(1, 70))
@example(rows=96, columns=32, terms=1)
@example(rows=49, columns=17, terms=64)
def test_outer_products_are_added_to_the_sums_and_to_nothing_else(rows, columns, terms):
    rng = np.random.default_rng(0)
    left, right = (rng.standard_normal((size, terms), np.float32) for size in (rows, columns))
    before = rng.standard_normal((rows + 2, columns))
    after, work = before.copy(), products.outer_workspace(columns, terms)
    products.set_right(right, work)
    products.add_outer_products(left, work, after[1:-1])
    assert_allclose(after[1:-1] - before[1:-1], left.astype(float) @ right.T, atol=1e-4)
    assert_array_equal(after[[0, -1]], before[[0, -1]])
