"""What the paper proves or assumes, the cases that can be solved exactly, and predictions."""

from .averaging import squared_overlap, time_needed
from .gap import floor, power_threshold
from .online import online_rate, online_threshold
from .prediction import threshold

__all__ = [
    "floor",
    "online_rate",
    "online_threshold",
    "power_threshold",
    "squared_overlap",
    "threshold",
    "time_needed",
]
