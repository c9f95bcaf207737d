"""Metrics, thresholds, exponents and the theory they are compared with."""
