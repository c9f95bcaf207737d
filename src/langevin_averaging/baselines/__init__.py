"""The methods that Algorithm 1 is compared with. Each returns a unit vector (d,).

A file holds one method and its description. Importing it here adds it to the library and to the
config.
"""

from .amp import amp as amp
from .averaged_gradient import averaged_gradient as averaged_gradient
from .homotopy import homotopy as homotopy
from .label_transform import generative_exponent as generative_exponent
from .label_transform import label_transform as label_transform
from .limit import stationary_limit as stationary_limit
from .online_sgd import online_sgd as online_sgd
from .optimal_spectral import optimal_spectral as optimal_spectral
from .partial_trace import partial_trace as partial_trace
from .power_iteration import power_iteration as power_iteration
from .sgd_limit import sgd_limit as sgd_limit
from .sliced import save as save
from .sliced import sir as sir
from .smoothed_sgd import smoothed_sgd as smoothed_sgd
from .unfolding import unfolding as unfolding
from .warm_start import warm_start as warm_start

__all__ = [name for name, value in list(globals().items()) if callable(value)]
