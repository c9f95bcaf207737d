"""θ* for each seed, in a file that only the metrics stage reads."""

from ..sphere import hidden_direction
from ..store.paths import parse_seeds
from .origin import Origin


def main(origin: Origin, d: int, seeds: list[str], output: str) -> None:
    listed = parse_seeds(seeds)
    writer = origin.writer(d=d, seeds=listed)
    arrays = {"seed": listed, "theta_star": [hidden_direction(d, seed) for seed in listed]}
    writer.arrays(output, arrays)
