"""A config's whole work: its cells, their costs, and the files that it ends in."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from . import costs, grid, paths, plugins, schema
from .cells import Cell, Data
from .costs import Cost
from .errors import ConfigError
from .values import KeyedError

GB = 1e9


class Plan:
    """Expands a checked config, and refuses it if it passes its limits."""

    def __init__(self, config: schema.Config) -> None:
        self.config = config
        self.run_cost = cache(self._run_cost)
        self._check_size()
        self.curves: dict[str, list[grid.Curve]] = {}
        self.cells: dict[str, list[Cell]] = {}
        self.figure_kinds: dict[str, str] = {}
        for name, experiment in config.experiments.items():
            with _reporting(name):
                self.curves[name] = grid.expand(experiment)
                self.cells[name] = list(dict.fromkeys(curve.cell for curve in self.curves[name]))
                self.figure_kinds[name] = _figure_kind(experiment, self.cells[name])
                for curve in self.curves[name]:
                    if curve.call.function:
                        with schema.within(f"methods.{curve.method}.function"):
                            plugins.check(curve.call)
        limits = config.limits
        self.check_memory(limits.memory_gb, f"limits.memory_gb is {limits.memory_gb:g}")
        self._check_time_and_disk()

    @classmethod
    def from_files(
        cls, files: Sequence[Path], overrides: Mapping[str, Any] | None = None
    ) -> "Plan":
        plugins.search_in([*(Path(file).parent for file in files), Path.cwd()])
        return cls(schema.load(files, overrides))

    def is_stored(self, data: Data) -> bool:
        return costs.is_stored(data, self.config.storage.data_mb)

    def has_ladder(self, experiment: str) -> bool:
        return any(cell.data.is_ladder for cell in self.cells[experiment])

    def tables(self, experiment: str) -> list[str]:
        names = ["metrics", "trajectories"]
        names += ["thresholds", "exponents"] if self.has_ladder(experiment) else []
        return [paths.table(experiment, name) for name in names]

    def cached_files(self, experiment: str) -> dict[str, Cost]:
        """Return the one output of each job before the tables, with that job's cost."""
        files: dict[str, Cost] = {}
        for cell in self.cells[experiment]:
            run = self.run_cost(cell)
            data = costs.data_job(cell.data, self.is_stored(cell.data))
            files |= dict.fromkeys(paths.data_files(cell), data)
            files |= dict.fromkeys(paths.run_files(cell), run)
            files[paths.cell_file(paths.TRUTH, cell)] = self.truth_cost(cell.data.d, cell.seeds)
            files[paths.cell_file(paths.ESTIMATES, cell)] = costs.estimate_job(cell, run)
            files[paths.cell_file(paths.METRICS, cell)] = costs.metrics_job(cell, run)
        return files

    def truth_cost(self, d: int, seeds: Sequence[int]) -> Cost:
        size = 8 * d * len(seeds)
        return Cost(0.3, 120 * costs.MB + 3 * size, 4096 + size)

    def table_cost(self, *experiments: str) -> Cost:
        cells = [cell for name in experiments for cell in self.cells[name]]
        return costs.table_job(sum(costs.metrics_job(c, self.run_cost(c)).disk for c in cells))

    def check_memory(self, available_gb: float, limit: str) -> None:
        for name, cell in self._all_cells():
            if (needed := self.run_cost(cell).memory / GB) > available_gb:
                raise ConfigError(
                    f"experiments.{name}: {_describe(cell)} needs about {needed:.3g} GB of "
                    f"memory, and {limit}"
                )

    def _run_cost(self, cell: Cell) -> Cost:
        try:
            return costs.run_job(cell, self.is_stored(cell.data))
        except OverflowError:
            return Cost(*[float("inf")] * 3)

    def _all_cells(self) -> Iterator[tuple[str, Cell]]:
        return ((name, cell) for name, cells in self.cells.items() for cell in cells)

    def _check_size(self) -> None:
        counts = {}
        for name, experiment in self.config.experiments.items():
            with _reporting(name):
                counts[name] = grid.count_runs(experiment)
        if sum(counts.values()) > self.config.limits.jobs:
            name = max(counts, key=lambda name: counts[name])
            experiment = self.config.experiments[name]
            raise ConfigError(
                f"experiments.{name}: its {len(experiment.seeds):,} seeds, {len(experiment.d)} "
                f"values of d and other lists multiply to {counts[name]:,} runs, of "
                f"{sum(counts.values()):,} in all, and limits.jobs is {self.config.limits.jobs:,}"
            )

    def _check_time_and_disk(self) -> None:
        limits, disk = self.config.limits, 0.0
        for name, cell in self._all_cells():
            cost = self.run_cost(cell)
            if cost.seconds / 3600 > limits.hours:
                raise ConfigError(
                    f"experiments.{name}: {_describe(cell)} needs about "
                    f"{cost.seconds / 3600:.3g} hours, and limits.hours is {limits.hours:g}"
                )
            data = costs.data_job(cell.data, self.is_stored(cell.data))
            disk += (cost.disk + data.disk) * len(cell.seeds) / GB
            if disk > limits.disk_gb:
                raise ConfigError(
                    f"experiments.{name}: with {len(cell.seeds):,} seeds of {_describe(cell)} the "
                    f"results pass {disk:.3g} GB, and limits.disk_gb is {limits.disk_gb:g}"
                )


@contextmanager
def _reporting(experiment: str) -> Iterator[None]:
    try:
        yield
    except KeyedError as error:
        raise ConfigError(f"experiments.{experiment}.{error.key}: {error}") from None


def _describe(cell: Cell) -> str:
    data, call = cell.data, cell.calls[0]
    sizes = [f"k = {data.k}", f"d = {data.d}", f"n = {float(data.high):.3g}"]
    sizes += [
        f"{name} = {paths.spell(value)}"
        for name, value in call.options
        if name in ("T", "steps", "chains", "dt") and value != "auto"
    ]
    return f"{call.function or call.method} on {data.model} at {', '.join(sizes)}"


def _figure_kind(experiment: schema.Experiment, cells: list[Cell]) -> str:
    """Return the kind of figure, after checking that the experiment gives what it shows."""
    ladder = any(cell.data.is_ladder for cell in cells)
    timed = {cell.stage for cell in cells if not cell.data.is_ladder}
    if experiment.figure is None:
        small = len({cell.data.d for cell in cells}) == 1 and len(cells) <= 24
        return "scaling" if ladder else "trajectories" if timed == {"sgd"} and small else "grid"
    dynamics = (bool(timed - {"direct"}), "langevin or sgd at a fixed n")
    fits, need = {
        "grid": (True, ""),
        "scaling": (ladder, "a ladder of n"),
        "map": ("langevin" in timed, "langevin at a fixed n"),
        "rates": ("sgd" in timed, "sgd at a fixed n"),
    }.get(experiment.figure, dynamics)
    if not fits:
        raise KeyedError("figure", f"{experiment.figure} needs {need}")
    return experiment.figure
