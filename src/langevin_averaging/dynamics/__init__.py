"""Algorithm 1 and SGD as the paper writes them, and the driver that averages their steps."""

# Importing a method's description adds it to the config.
from . import langevin_method as langevin_method
from . import uniform_points as uniform_points
