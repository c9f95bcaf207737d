"""Algorithm 1 as geoopt's RSGLD on the log-density −2εL. The calls match `numpy_loop`'s."""

import geoopt
import numpy as np
import torch

from .gradients import Gradient


class _Sphere(geoopt.Sphere):
    # geoopt's samplers all ask for a reversible retraction, though RSGLD never reverses a step.
    reversible = True


class Sampler:
    name = "geoopt"
    compile_seconds = None

    def __init__(
        self, gradient: Gradient, start: np.ndarray, eps: float, dt: float, steps: int
    ) -> None:
        torch.manual_seed(0)
        self.term, self.eps = gradient.term, eps
        self.blocks = list(zip(*map(torch.from_numpy, gradient.arrays), strict=True))
        self.theta = geoopt.ManifoldParameter(torch.tensor(start), manifold=_Sphere())
        self.sampler = geoopt.samplers.RSGLD([self.theta], epsilon=dt)
        self.path = torch.empty((steps, *start.shape))

    def _gradient(self, theta: torch.Tensor) -> torch.Tensor:
        return sum(self.term(torch, theta, *block) for block in self.blocks)

    def _log_density(self) -> torch.Tensor:
        # RSGLD uses only the gradient. A linear stand-in with the closed-form one spares it
        # the loss itself and autograd's stored intermediates.
        return torch.sum(self.theta * (2 * self.eps * self._gradient(self.theta.detach())))

    def gradient(self, theta: np.ndarray) -> np.ndarray:
        return self._gradient(torch.from_numpy(theta)).numpy()

    def __call__(self) -> tuple[np.ndarray, np.ndarray]:
        for iterate in self.path:
            self.sampler.step(self._log_density)
            iterate.copy_(self.theta.detach())
        points = self.path.flatten(end_dim=1)
        return points.mean(dim=0).numpy(), (points.T @ points / len(points)).numpy()
