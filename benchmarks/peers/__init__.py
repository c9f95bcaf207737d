"""What a researcher would write instead: a NumPy loop, a jitted JAX scan, or geoopt's RSGLD.

All work in float32 and record the mean and the second moment. A sampler takes an Euler step and
normalises, which is one drift evaluation a step, as in our scheme.
"""
