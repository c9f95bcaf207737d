"""Algorithm 1 and SGD as the paper writes them, and the driver that averages their steps."""

from . import uniform_points as uniform_points  # a method of the config, and not of the library
