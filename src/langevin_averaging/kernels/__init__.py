"""The compiled fast path, and the only place that imports Numba."""
