"""Take the measurements for one of the paper's claims."""

from importlib import import_module

from .origin import Origin


def main(origin: Origin, study: str, effort: float, seed: int, output: str) -> None:
    writer = origin.writer(study=study, effort=effort, seed=seed)
    rows = import_module(f"..claims.{study}", __package__).measure(seed, effort)
    writer.table(output, rows)
