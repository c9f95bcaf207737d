"""θ* for each seed, in a file that only the metrics stage reads."""

from typing import Any

from ..pipeline.storage import save_arrays
from ..sphere import hidden_direction


def main(spec: dict[str, Any], output: str) -> None:
    directions = [hidden_direction(spec["d"], seed) for seed in spec["seeds"]]
    save_arrays(output, {"seed": spec["seeds"], "theta_star": directions}, spec)
