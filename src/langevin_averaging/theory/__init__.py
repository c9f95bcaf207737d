"""What the paper proves or assumes, the cases that can be solved exactly, and predictions."""

from .prediction import threshold

__all__ = ["threshold"]
