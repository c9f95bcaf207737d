"""Time our kernels beside NumPy, JAX and geoopt on one core, and write the tables."""

import argparse
import importlib
import importlib.util
import os
import sys
import tempfile
import time
from pathlib import Path

from .one_core import pin

SECTIONS = (
    "machine",
    "sgd",
    "langevin",
    "sampled",
    "plain",
    "overlap",
    "cost",
    "growth",
    "lazy",
    "lazy_sums",
    "workers",
)
WITHOUT_PEERS = ("plain", "cost", "growth", "lazy", "lazy_sums", "workers")
DOCS = Path(__file__).resolve().parent.parent / "docs"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--smoke", action="store_true", help="tiny sizes: the timings mean nothing")
    parser.add_argument("--only", choices=SECTIONS, help="run one section")
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help="where data/ and figures/ go (default: docs/; a temporary folder for a partial run)",
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    missing = [name for name in ("jax", "torch", "geoopt") if not importlib.util.find_spec(name)]
    if missing and arguments.only not in WITHOUT_PEERS:
        sys.exit(
            f"the benchmark needs {', '.join(missing)}: "
            "pip install -c requirements.lock -r benchmarks/requirements.txt"
        )
    partial = arguments.smoke or arguments.only
    output = arguments.output or (Path(tempfile.mkdtemp(prefix="benchmark-")) if partial else DOCS)
    pin()
    with tempfile.TemporaryDirectory() as empty_cache:
        if not partial:  # so that our compile time is a real one, as JAX's is
            os.environ["NUMBA_CACHE_DIR"] = empty_cache
        run([arguments.only] if arguments.only else list(SECTIONS), arguments.smoke, output)


def run(names: list[str], smoke: bool, output: Path) -> None:
    # Numerical libraries read their thread counts on import, so these wait for `pin`.
    from .report import Report
    from .sizes import FULL, SMOKE

    report = Report()
    for name in names:
        started = time.perf_counter()
        section = importlib.import_module(f".sections.{name}", __package__)
        section.measure(SMOKE if smoke else FULL, report)
        print(f"{name}: {time.perf_counter() - started:.0f} s", file=sys.stderr)
    print(report.markdown())
    for path in report.write(output):
        print(f"wrote {path}")


if __name__ == "__main__":
    main()
