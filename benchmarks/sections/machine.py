"""The hardware, the versions, and the limits that no kernel can beat on one core."""

import os
import platform
from importlib.metadata import version
from pathlib import Path

import numba
import numpy as np
from threadpoolctl import threadpool_info

from langevin_averaging.kernels.field import Field

from ..report import Report
from ..sizes import Sizes
from ..timing import Contender, laps_of, race

_PACKAGES = ("langevin-averaging", "numpy", "scipy", "numba", "jax", "jaxlib", "torch", "geoopt")


def measure(sizes: Sizes, report: Report) -> None:
    product = matrix_product(sizes)
    stream = np.ones(sizes.stream_bytes // 4, np.float32)
    reading = Contender("Memory bandwidth, reading", "", laps_of(stream.max, stream.nbytes))
    rng, out = np.random.Generator(np.random.SFC64(0)), np.empty(2**14, np.float32)
    _draw_normals(rng, out)
    draws = {
        "NumPy": lambda: rng.standard_normal(dtype=np.float32, out=out),
        "Numba": lambda: _draw_normals(rng, out),
    }
    normals = [
        Contender(f"One normal, {name}", "", laps_of(draw, len(out)))
        for name, draw in draws.items()
    ]
    race([product, reading, *normals], sizes.repeats, sizes.lap_seconds)
    for limit, value, unit in [
        (product, 1e-9 / product.step_seconds, "GFLOP/s"),
        (reading, 1e-9 / reading.step_seconds, "GB/s"),
        *((normal, 1e9 * normal.step_seconds, "ns") for normal in normals),
    ]:
        report.add("limits", {"Limit of one core": limit.name, "Value": value, "Unit": unit})
    for item, description in _describe().items():
        report.add("machine", {"Item": item, "Value": description})


def matrix_product(sizes: Sizes) -> Contender:
    """Return a large square product, whose "step" is one floating-point operation."""
    side = sizes.matrix_side
    left, right, out = np.random.default_rng(0).standard_normal((3, side, side), dtype=np.float32)
    lap = laps_of(lambda: np.matmul(left, right, out=out), 2 * side**3)
    return Contender(f"float32 matrix product, {side} × {side}", "", lap)


def add_rate(report: Report, work: str, field: Field, step: Contender, product: Contender) -> None:
    """Count only the operations of the drift's products, but over the time of the whole step."""
    rate, peak = field.flops / step.step_seconds, 1 / product.step_seconds
    rates = {"Executed (GFLOP/s)": 1e-9 * rate, "Matrix product (GFLOP/s)": 1e-9 * peak}
    report.add("rates", {"Work": work} | rates | {"Share (%)": 100 * rate / peak})


@numba.njit
def _draw_normals(rng: np.random.Generator, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = rng.standard_normal()


def _describe() -> dict[str, str]:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    blas = {
        f"{pool['internal_api']} {pool['version']} ({pool.get('architecture')})"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return {
        "Processor": _processor(),
        "Cores used": f"1 of {os.cpu_count()}",
        "Caches": _caches(),
        "Memory": f"{memory / 2**30:.0f} GiB",
        "System": f"{platform.system()} {platform.machine()}",
        "BLAS": ", ".join(sorted(blas)),
        "Python": platform.python_version(),
    } | {package: version(package) for package in _PACKAGES}


def _processor() -> str:
    source = Path("/proc/cpuinfo")
    lines = source.read_text().splitlines() if source.exists() else []
    facts = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    vectors = [name.upper() for name in ("avx2", "avx512f") if name in facts.get("flags", "")]
    return ", ".join([facts.get("model name", platform.processor()), *vectors])


def _caches() -> str:
    levels = []
    for cache in sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*")):
        level, kind, size = ((cache / x).read_text().strip() for x in ("level", "type", "size"))
        if kind != "Instruction":
            levels.append(f"L{level} {size.replace('K', ' KiB')}")
    return ", ".join(levels)
