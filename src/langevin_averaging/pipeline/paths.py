"""File names. A path says what was computed, defaults included, and not which experiment asked."""

import hashlib
import re
from collections.abc import Sequence

from ..formula import format_number
from .cells import Call, Cell, Data, Value

_DATA = "{model}/k={k}/d={d}/n={n}"
TRUTH = "results/data/truth/d={d}/seed={seeds}.npz"
DATA = f"results/data/{_DATA}/seed={{seed}}.npz"
LANGEVIN = f"results/runs/{_DATA}/langevin/{{options}}/eps={{eps}}/T={{T}}/seed={{seed}}.npz"
SGD = f"results/runs/{_DATA}/sgd/{{options}}/lr={{lr}}/steps={{steps}}/seed={{seed}}.npz"
DIRECT = f"results/runs/{_DATA}/direct/{{methods}}/seed={{seed}}.npz"
ESTIMATES = f"results/estimates/{_DATA}/{{run}}/seed={{seeds}}.npz"
METRICS = f"results/metrics/{_DATA}/{{run}}/seed={{seeds}}.parquet"
TABLE = "results/tables/{experiment}/{table}.parquet"
STUDY = "results/claims/{study}/effort={effort}/seed={seed}.parquet"
CODE = "results/code/{code}"
FIGURE = "figures/{name}.{extension}"
ALL_METRICS = "results/metrics.parquet"
ALL_EXPONENTS = "results/exponents.parquet"
CLAIMS = "results/claims.parquet"
SUMMARY = "results/report/summary.rst"

# The parameters that are wildcards of their own, and end a run's folder.
OWN_WILDCARDS = {"langevin": ("eps", "T"), "sgd": ("lr", "steps")}


def table(experiment: str, name: str) -> str:
    return TABLE.format(experiment=experiment, table=name)


def log(pattern: str) -> str:
    """Return the log that goes with an output."""
    return "results/logs/" + pattern.removeprefix("results/").rsplit(".", 1)[0] + ".log"


def slug(text: str, longest: int = 60, safe: str = r"\w.=+-") -> str:
    """Return short, safe text as it is. Of any other keep a readable part, and add a hash."""
    readable = re.sub(f"[^{safe}]+", "_", text, flags=re.ASCII).replace("..", "_")
    if readable == text and len(text) <= longest:
        return text
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    return f"{readable[: longest - 13].strip('_./')}@{digest}"


def spell(value: Value) -> str:
    return format_number(value) if isinstance(value, float) else str(value)


def model_part(data: Data) -> str:
    if data.link is None or data.noise is None:
        return data.model
    return f"{data.model}/link={slug(data.link, 40)}/noise={spell(data.noise)}"


def data_wildcards(data: Data) -> dict[str, Value]:
    n = f"{data.low}-{data.high}x{data.points}" if data.is_ladder else data.high
    return {"model": model_part(data), "k": data.k, "d": data.d, "n": n}


def run_part(calls: Sequence[Call]) -> str:
    """Return the folders between a data set's and the seed."""
    first = calls[0]
    if first.method in OWN_WILDCARDS:
        options, last = dict(first.options), OWN_WILDCARDS[first.method]
        names = [*(name for name in options if name not in last), *last]
        return "/".join([first.method, *(f"{name}={spell(options[name])}" for name in names)])
    words = [
        [
            (call.function or call.method).replace(":", "."),
            *(f"{name}={spell(value)}" for name, value in call.options),
        ]
        for call in calls
    ]
    if len(calls) == 1 and len("/".join(words[0])) <= 80:
        return "/".join(["direct", *map(slug, words[0])])
    names_only = "+".join(dict.fromkeys(call[0] for call in words))
    return "direct/" + slug(
        f"{names_only} {' '.join(map(repr, words))}", min(len(names_only), 67) + 13
    )


def seeds_part(seeds: Sequence[int]) -> str:
    """Spell sorted seeds as ranges: 0-7, or 0-2+5."""
    ranges: list[list[int]] = []
    for seed in seeds:
        if ranges and ranges[-1][-1] == seed - 1:
            ranges[-1][1:] = [seed]
        else:
            ranges.append([seed])
    return slug("+".join("-".join(map(str, ends)) for ends in ranges), 30)


def data_files(cell: Cell) -> list[str]:
    wildcards = data_wildcards(cell.data)
    return [DATA.format(**wildcards, seed=seed) for seed in cell.seeds]


def run_files(cell: Cell) -> list[str]:
    folder = f"results/runs/{_DATA.format(**data_wildcards(cell.data))}/{run_part(cell.calls)}"
    return [f"{folder}/seed={seed}.npz" for seed in cell.seeds]


def cell_file(pattern: str, cell: Cell) -> str:
    """Fill TRUTH, ESTIMATES or METRICS, each of which covers all the seeds of a cell."""
    return pattern.format(
        **data_wildcards(cell.data), run=run_part(cell.calls), seeds=seeds_part(cell.seeds)
    )
