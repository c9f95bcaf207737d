"""Our kernels beside NumPy, JAX and geoopt, on one core. Run `python -m benchmarks`."""
