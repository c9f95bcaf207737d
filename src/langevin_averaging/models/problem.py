"""What a method is given: the data and the link, never θ*."""

from typing import Any

from .single_index import SingleIndex
from .tensor_pca import TensorPCA

Problem = SingleIndex | TensorPCA


def require(problem: Any, *kinds: type, name: str = "problem") -> None:
    """Refuse an argument that is none of `kinds`, which default to both models."""
    kinds = kinds or (SingleIndex, TensorPCA)
    if not isinstance(problem, kinds):
        wanted = " or ".join(kind.__name__ for kind in kinds)
        hint = ": the generators return (problem, theta_star)" if isinstance(problem, tuple) else ""
        raise ValueError(f"{name} must be a {wanted}, not a {type(problem).__name__}{hint}")
