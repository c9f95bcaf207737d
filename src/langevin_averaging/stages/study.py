"""Take the measurements for one of the paper's claims."""

from importlib import import_module

from ..store.storage import save_table
from .origin import Origin


def main(origin: Origin, study: str, effort: float, seed: int, output: str) -> None:
    rows = import_module(f"..claims.{study}", __package__).measure(seed, effort)
    save_table(output, rows, origin.record(study=study, effort=effort, seed=seed))
