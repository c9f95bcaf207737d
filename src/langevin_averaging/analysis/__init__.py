"""Metrics, thresholds and exponents."""
