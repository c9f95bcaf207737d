"""File names. A path says what was computed, defaults included, and not which experiment asked.

The rules spell the same patterns out, for their readers.
"""

import hashlib
import re
from collections.abc import Sequence

from ...helpers.keys import Value, spell
from ...method import METHODS, Dynamics
from ...models.model import Model
from ...models.sizes import SEARCHED
from .cells import Call, Cell

_DATA = "{model}/k={k}/d={d}/n={n}"
TRUTH = "results/data/truth/d={d}/seed={seeds}.npz"
OWN_TRUTH = f"results/data/truth/{_DATA}/seed={{seeds}}.npz"
DATA = f"results/data/{_DATA}/seed={{seed}}.npz"
RUN = f"results/runs/{_DATA}/{{run}}/seed={{seed}}.npz"
ESTIMATES = f"results/estimates/{{view}}{_DATA}/{{run}}/seed={{seeds}}.npz"
METRICS = f"results/metrics/{{view}}{_DATA}/{{run}}/seed={{seeds}}.parquet"
BLOCK = METRICS.replace("metrics/", "metrics/blocks/")
BLOCK_RUN = RUN.replace("runs/", "block_runs/")  # no rule's output
RUNGS = f"results/rungs/{{view}}{_DATA}/{{run}}/rungs.npz"
# Empty unless one of these is asked for.
VIEW = r"(?:rank=\d+/)?(?:estimators=[^/]+/)?(?:search=[^/]+/)?"
TABLE = "results/tables/{experiment}/{table}.parquet"
STUDY = "results/claims/{study}/effort={effort}/seed={seed}.parquet"
RECORD = "results/records/{name}.json"
ALL_METRICS = "results/metrics.parquet"
ALL_THRESHOLDS = "results/thresholds.parquet"
ALL_EXPONENTS = "results/exponents.parquet"
ALL_TABLES = (ALL_METRICS, ALL_THRESHOLDS, ALL_EXPONENTS)
CLAIMS = "results/claims.parquet"
SUMMARY = "results/report/summary.rst"


def table(experiment: str, name: str) -> str:
    return TABLE.format(experiment=experiment, table=name)


def exports(thresholds: str, exponents: str) -> list[str]:
    """Return the exponents' copy for a spreadsheet, and both tables' copies for a paper."""
    copies = [(exponents, "csv"), (exponents, "tex"), (thresholds, "tex")]
    return [file.removesuffix("parquet") + suffix for file, suffix in copies]


def of_ladder(experiment: str) -> list[str]:
    """Return the tables that an experiment has if it has a ladder."""
    tables = [table(experiment, "thresholds"), table(experiment, "exponents")]
    return [*tables, *exports(*tables)]


def of_data_file(experiment: str) -> list[str]:
    return [table(experiment, name) for name in ("coefficients", "index")]


def study_file(study: str, effort: float, seed: int) -> str:
    return STUDY.format(study=study, effort=spell(float(effort)), seed=seed)


def slug(text: str, longest: int = 60, safe: str = r"\w.=+-") -> str:
    """Return short, safe text as it is. Of any other keep a readable part, and add a hash."""
    readable = re.sub(f"[^{safe}]+", "_", text, flags=re.ASCII).replace("..", "_")
    if readable == text and len(text) <= longest:
        return text
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    return f"{readable[: longest - 13].strip('_./')}@{digest}"


def model_part(model: Model) -> str:
    pairs = [folder.partition("=") for folder in model.folders()]
    folders = [
        f"{name}={slug(value, 40)}" if model.planted else slug(name + sign + value, 80)
        for name, sign, value in pairs
    ]
    return "/".join([model.name, *folders])


def data_wildcards(model: Model) -> dict[str, Value]:
    ladder = f"{model.low}-{model.high}x{'auto' if model.is_searched else model.points}"
    n = ladder if model.is_ladder else model.high
    return {"model": model_part(model), "k": model.k, "d": model.d, "n": n}


def parse_sizes(n: str) -> dict[str, int]:
    """Return a model's `low`, `high` and `points` from the n of a path."""
    ends = [SEARCHED if word == "auto" else int(word) for word in re.split("[-x]", n)]
    low, high, points = ends if len(ends) == 3 else (ends[0], ends[0], 1)
    return {"low": low, "high": high, "points": points}


def run_part(calls: Sequence[Call]) -> str:
    """Return the folders between a data set's and the seed."""
    if isinstance(method := METHODS.get(calls[0].method), Dynamics):
        options, last = dict(calls[0].options), method.wildcards
        names = [*(name for name in options if name not in last), *last]
        return "/".join([method.name, *(f"{name}={slug(spell(options[name]))}" for name in names)])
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


def seed_ranges(seeds: Sequence[int]) -> list[str]:
    """Spell sorted seeds as ranges, such as 0-2 and 5."""
    ranges: list[list[int]] = []
    for seed in seeds:
        if ranges and ranges[-1][-1] == seed - 1:
            ranges[-1][1:] = [seed]
        else:
            ranges.append([seed])
    return ["-".join(map(str, ends)) for ends in ranges]


def seeds_part(seeds: Sequence[int]) -> str:
    return slug("+".join(seed_ranges(seeds)), 30)


def view_part(cell: Cell) -> str:
    rank = f"rank={cell.rank}/" if cell.rank > 1 else ""
    own = slug("+".join(cell.estimators).replace(":", "."))
    view = f"{rank}estimators={own}/" if own else rank
    if search := cell.search:
        words = [spell(search.level), *seed_ranges(search.seeds), *search.estimators]
        view += f"search={slug('+'.join(words), 40)}/"
    return view


def cell_file(pattern: str, cell: Cell) -> str:
    """Fill a pattern. One with {seed} is for a cell of one seed, and one with {seeds} for any."""
    seeds = seeds_part(cell.seeds)
    return pattern.format(
        **data_wildcards(cell.model),
        run=run_part(cell.calls) if cell.calls else "",
        seed=seeds,
        seeds=seeds,
        view=view_part(cell),
    )


def metrics_file(cell: Cell) -> str:
    return cell_file(BLOCK if cell.block else METRICS, cell)
