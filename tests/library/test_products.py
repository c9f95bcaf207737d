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


def test_two_tiles_at_once_give_the_bits_of_one_at_a_time():
    rng = np.random.default_rng(0)
    matrix, tiles = (rng.standard_normal(shape, np.float32) for shape in [(20, 9), (2, 10, 16)])
    together, apart = np.zeros((2, 2, 24, 16), np.float32)
    products.add_product(matrix, 0, 20, 9, 9, 1, tiles, 1, together)
    for i in (0, 1):
        products.add_product(matrix, 0, 20, 9, 9, 1, tiles[i : i + 1], 1, apart[i : i + 1])
    assert_array_equal(together, apart)
    assert_allclose(together[:, :20], matrix @ tiles[:, 1:], atol=1e-5)
