"""The choice between a problem's own drift and a compiled form of it."""

from ..models.problem import Drift, Problem, offers, plain_drift


def fastest_drift(problem: Problem, evaluations: float) -> Drift:
    """Return a `Field` where one computes the very same drift, and else the problem's own."""
    if offers(problem):
        from ..kernels.field import compiled_field  # Numba is loaded only when it is needed

        if field := compiled_field(problem, evaluations):
            return field
    return plain_drift(problem)
