"""Online SGD's overlap m as a Markov chain on a grid, which reaches any n by squaring.

A gradient G with the part T towards θ* takes m to (m + η T √(1 − m²)) / √(1 + η² ‖G‖²).
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .online_gradients import Gradients

MOST_STEPS = 1e100
_CELLS = 256
_LOOKS_PER_OCTAVE = 16
_NO_CHANCE = 1e-150  # a product of two smaller numbers would be subnormal, and slow


def overlap_grid(d: int) -> tuple[np.ndarray, int]:
    """Return overlaps from −1 to 1, and the index of the start d^(−1/2).

    They are finest at the start, where a run spends its time. They are spaced by angle, which
    makes them fine near ±1 too, where it settles.
    """
    start, width = math.asin(d**-0.5), d**-0.5 / 2
    low, high = np.arcsinh((np.array([-1, 1]) * math.pi / 2 - start) / width)
    below = round(_CELLS * low / (low - high))
    places = np.r_[np.linspace(low, 0, below + 1), np.linspace(0, high, _CELLS - below + 1)[1:]]
    return np.sin(start + width * np.sinh(places)), below


@dataclass(frozen=True)
class OverlapChain:
    """The chain at any constant rate, from the overlap whose index is `start`."""

    overlaps: np.ndarray
    start: int
    gradients: Gradients

    def steps_to(self, lr: float, levels: Sequence[float]) -> list[float]:
        """Return the n at which the mean of m² first reaches each of these rising levels."""
        found: list[float] = []
        for (n, before), (later, after) in pairwise(self._mean_squares(lr)):
            for level in levels[len(found) :]:
                if max(before, after) >= level:
                    share = 0 if before >= level else (level - before) / (after - before)
                    found.append(n + share * (later - n))
            if len(found) == len(levels):
                break
        return found + [math.inf] * (len(levels) - len(found))

    def mean_square(self, lr: float, steps: float) -> float:
        """Return the mean of m² after so many steps."""
        for (n, before), (later, after) in pairwise(self._mean_squares(lr)):
            if later >= steps:
                return before + (after - before) * (steps - n) / (later - n)
        return after

    def balanced_rate(self, level: float) -> float:
        """Return the greatest rate whose pull to the equator is half the signal, up to m² = level.

        That pull is m η² E‖G‖² / 2 for a small rate. The best rate is of this order.
        """
        gradients = self.gradients
        squares = np.bincount(gradients.row, gradients.chance * gradients.square)
        way = slice(self.start, np.searchsorted(self.overlaps, math.sqrt(level)))
        return float(np.min(gradients.mean[way] / (self.overlaps[way] * squares[way])))

    def _mean_squares(self, lr: float) -> Iterator[tuple[float, float]]:
        """Yield n and the mean of m² after n steps, from n = 0 until the start is forgotten."""
        step = self._transition(lr)
        law, n, stride = np.eye(len(step))[self.start], 0.0, 1.0
        while n < MOST_STEPS:
            yield n, float(law @ self.overlaps**2)
            if n >= 2 * _LOOKS_PER_OCTAVE * stride:
                if np.ptp(step, axis=0).max() < 1e-9:
                    return
                step, stride = _squared(step), 2 * stride
            law, n = law @ step, n + stride

    def _transition(self, lr: float) -> np.ndarray:
        """Return the chance that one step leads from each overlap to each other."""
        row, chance, towards, square, mean_towards = self.gradients
        m, sines = self.overlaps[row], np.sqrt(1 - self.overlaps**2)
        push, stretch = lr * towards * sines[row], lr**2 * square
        norm = np.sqrt(1 + stretch)
        # This form of m′ − m keeps its digits when the move is far below the rounding of m.
        pull = m * stretch / (1 + norm)
        move = (push - pull) / norm
        gaps = np.diff(self.overlaps)
        # At ±1 there is one neighbour, so no move counts as short.
        below, above = np.pad(gaps[:-1], 1), np.pad(gaps[1:], 1)
        short = (-below[row] < move) & (move < above[row])
        step, blur = _jumps(self.overlaps, row[~short], chance[~short], (m + move)[~short])

        # The pushes may cancel to below their rounding, so their mean is taken in closed form.
        shrinking = (push * stretch / (1 + norm) + pull) / norm
        mean = lr * sines * mean_towards - np.bincount(
            row, chance * np.where(short, shrinking, push)
        )
        share = np.bincount(row, chance * short)
        mean = np.clip(mean, -share * below, share * above)
        spread = np.bincount(row, chance * short * move**2) - blur
        step += _neighbours(gaps, mean[1:-1], spread[1:-1])
        np.fill_diagonal(step, 0)
        return step + np.diag(np.maximum(1 - step.sum(axis=1), 0))


def _jumps(
    overlaps: np.ndarray, source: np.ndarray, chance: np.ndarray, landing: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Share each long move between the ends of the cell in which it lands, which keeps its mean.

    Return those chances, and the variance that the sharing adds to a step from each overlap.
    """
    size = len(overlaps)
    cell = np.clip(np.searchsorted(overlaps, landing) - 1, 0, size - 2)
    gap = np.diff(overlaps)[cell]
    share = np.clip((landing - overlaps[cell]) / gap, 0, 1)
    step = np.zeros(size**2)
    step += np.bincount(source * size + cell, chance * (1 - share), size**2)
    step += np.bincount(source * size + cell + 1, chance * share, size**2)
    blur = np.bincount(source, chance * share * (1 - share) * gap**2, size)
    return step.reshape(size, size), blur


def _neighbours(gaps: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Return chances of moves to the two neighbours that have this mean and this mean square.

    The mean square is raised where a chance would otherwise be negative.
    """
    below, above = gaps[:-1], gaps[1:]
    spread = np.maximum(spread, np.maximum(mean * above, -mean * below))
    down = (spread - mean * above) / (below * (below + above))
    up = (spread + mean * below) / (above * (below + above))
    return np.diag(np.r_[down, 0], -1) + np.diag(np.r_[0, up], 1)


def _squared(step: np.ndarray) -> np.ndarray:
    """No chance is negative, so even a tiny one keeps its digits beside a diagonal that is near 1.

    Only the rows' sums would drift, by an error that doubles with each squaring.
    """
    step = np.where(step < _NO_CHANCE, 0, step)
    step = step @ step
    return step / step.sum(axis=1, keepdims=True)
