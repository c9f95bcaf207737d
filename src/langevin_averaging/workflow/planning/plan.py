"""A config's whole work: its cells, their costs, and the files that it ends in."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any

from ...claims import THEOREM_1
from ...curves import columns, naming
from ...helpers.checks import suggestion
from ...helpers.cost import GB, MB, Cost
from ...helpers.errors import ConfigError, KeyedError
from ...models.lazy_tensor import how_many_fit
from ...models.model import Model
from ...plots import kinds
from ..config import fit, grid, schema
from ..own import files as own_files
from ..store import paths
from ..store.cells import Cell, Labels
from . import costs, declared


class Plan:
    """Expands a valid config on first use. With `check`, refuses one that cannot be run."""

    def __init__(
        self, config: schema.Config, folders: Sequence[Path] = (), check: bool = True
    ) -> None:
        self.config, self.folders = config, list(dict.fromkeys(folders))
        self.names = list(config.experiments)
        own_files.search_in(self.folders)
        self.formats = [each for each in kinds.FORMATS if each in config.figures.formats]
        self.run_cost = cache(self._run_cost)
        self._metrics_bytes = cache(self._sum_metrics_bytes)
        if check:
            self._check_size()
            self._check_abilities()
            limit = config.limits.memory_gb
            self.check_memory(limit, f"limits.memory_gb is {limit:g}")
            self._check_time_and_disk()
            self._check_experiments()  # last, since it builds a user's model at its full size

    @classmethod
    def from_files(
        cls, files: Sequence[Path], overrides: Mapping[str, Any] | None = None
    ) -> "Plan":
        folders = [*(Path(file).parent.resolve() for file in files), Path.cwd()]
        own_files.search_in(folders)  # the schema may ask a user's function for its parameters
        return cls(schema.load(files, overrides), folders)

    def is_stored(self, model: Model) -> bool:
        if not model.stores_arrays:
            return False
        small = model.stored_bytes() <= self.config.storage.data_mb * MB
        return small or model.is_file or model in self._asked_to_store

    @cached_property
    def _asked_to_store(self) -> set[Model]:
        # Not from `cells`: a cluster's node would then expand every experiment.
        asking = [each for each in self.config.experiments.values() if each.store_data]
        limits = self.config.limits
        return {curve.cell.model for each in asking for curve in grid.expand(each, limits)}

    @cached_property
    def declared(self) -> declared.Declared:
        inputs = {name: each.inputs or [] for name, each in self.config.experiments.items()}
        # Without any, a cluster's node need not expand the experiments.
        names = self.names if any(inputs.values()) else []
        return declared.Declared(inputs, {name: self.cells_with_scan(name) for name in names})

    @cached_property
    def curves(self) -> dict[str, list[grid.Curve]]:
        curves = {}
        for name, experiment in self.config.experiments.items():
            with _reporting(name):
                curves[name] = grid.expand(experiment, self.config.limits)
        return curves

    @cached_property
    def cells(self) -> dict[str, list[Cell]]:
        return {name: cells_of(self.curves[name]) for name in self.names}

    @cached_property
    def scans(self) -> dict[str, list[grid.Curve]]:
        """The curves on the tuning seeds, for each experiment that has `tune`."""
        scans = {}
        for name, experiment in self.config.experiments.items():
            if experiment.tune:
                with _reporting(name):
                    scans[name] = grid.expand(grid.scan_of(experiment), self.config.limits)
        return scans

    def cells_with_scan(self, name: str) -> list[Cell]:
        return [*self.cells[name], *cells_of(self.scans.get(name, []))]

    @cached_property
    def ladders(self) -> list[str]:
        """The experiments that have a ladder of n."""
        return [name for name in self.names if grid.has_ladder(self.config.experiments[name])]

    def figure_kind(self, name: str) -> str:
        """Return the kind of figure, after checking that the experiment gives what it shows."""
        settings = [
            kinds.MethodSetting(
                method=cell.calls[0].method,
                d=cell.model.d,
                ladder=cell.model.is_ladder,
                file=cell.model.is_file,
                timed=cell.may_be_runs,
                eps=cell.calls[0].arguments.get("eps"),
                tuned=name in self.scans,
            )
            for cell in self.cells[name]
        ]
        with schema.within("figure"):
            return kinds.choose(self.config.experiments[name].figure, settings)

    def figures(self, *names: str) -> list[str]:
        return [f"figures/{name}.{suffix}" for name in names for suffix in self.formats]

    def ladder_figures(self, experiment: str) -> list[str]:
        return self.figures(*(f"{experiment}/{kind}" for kind in kinds.LADDER_VIEWS))

    def tuning_figures(self, experiment: str) -> list[str]:
        return self.figures(f"{experiment}/tuning")

    @property
    def claim_prefix(self) -> str:
        return self.config.claims.prefix if self.config.claims else "claim"

    def study_files(self) -> dict[str, str]:
        claims = self.config.claims
        if claims is None:
            return {}
        return {name: paths.study_file(name, claims.effort, claims.seed) for name in claims.studies}

    def claim_sources(self) -> dict[str, str]:
        """Return the table behind each claim's figure. Theorem 1's is made of the ladders."""
        from_ladders = (
            {THEOREM_1: paths.ALL_THRESHOLDS} if self.config.claims and self.ladders else {}
        )
        return self.study_files() | from_ladders

    def verdict_files(self) -> list[str]:
        return [paths.CLAIMS] if self.config.claims else []

    def tables(self, experiment: str) -> list[str]:
        return [paths.table(experiment, name) for name in self.table_names(experiment)]

    def table_names(self, experiment: str) -> list[str]:
        names = ["metrics", "trajectories"]
        names += ["thresholds", "exponents"] if experiment in self.ladders else []
        names += ["coefficients", "index"] if self.config.experiments[experiment].has_file() else []
        names += ["tuning"] if experiment in self.scans else []
        return names

    def leftovers(self, experiment: str) -> list[str]:
        """Return the files that it would have with a ladder, a data file or `tune`, and has not."""
        files = []
        if experiment not in self.ladders:
            views = product(kinds.LADDER_VIEWS, kinds.FORMATS)
            files += [f"figures/{experiment}/{view}.{suffix}" for view, suffix in views]
            files += paths.of_ladder(experiment)
        if not self.config.experiments[experiment].has_file():
            files += paths.of_data_file(experiment)
        if experiment not in self.scans:
            files += [f"figures/{experiment}/tuning.{suffix}" for suffix in kinds.FORMATS]
            files.append(paths.table(experiment, "tuning"))
        return files

    def targets(self, prefix: str = "") -> list[str]:
        """Return the files that the experiments whose names start with `prefix` end in."""
        names = [name for name in self.names if name.startswith(prefix)]
        tables = [table for name in names for table in self.tables(name)]
        further = [
            file for name in names if name in self.ladders for file in self.ladder_figures(name)
        ]
        further += [
            file for name in names if name in self.scans for file in self.tuning_figures(name)
        ]
        if not prefix:
            names += [f"{self.claim_prefix}_{study}" for study in self.claim_sources()]
            tables += [*paths.ALL_TABLES, paths.SUMMARY]
            tables += [*self.verdict_files(), *self.study_files().values()]
        return [*self.figures(*names), *further, *tables]

    def table_cost(self, *experiments: str) -> Cost:
        return costs.table_job(sum(map(self._metrics_bytes, experiments)))

    def check_memory(self, available_gb: float, limit: str) -> None:
        for name, cell in self.all_cells():
            if (needed := self.run_cost(cell).memory / GB) > available_gb:
                model, advice = cell.model, ""
                if not model.abilities.many_queries:
                    spare = available_gb * GB - costs.LEAST_RUN_BYTES
                    advice = f". {how_many_fit(model.d, model.k, spare)}"
                raise ConfigError(
                    f"experiments.{name}: {self._describe(cell, 'memory')} needs about "
                    f"{needed:.3g} GB of memory, and {limit}{advice}"
                )

    def _run_cost(self, cell: Cell) -> Cost:
        try:
            return costs.run_job(cell, not cell.block and self.is_stored(cell.model))
        except OverflowError:
            return Cost(*[float("inf")] * 3)

    def _sum_metrics_bytes(self, experiment: str) -> float:
        cells = self.cells_with_scan(experiment)
        return sum(costs.metrics_job(cell, self.run_cost(cell)).disk for cell in cells)

    def all_cells(self) -> Iterator[tuple[str, Cell]]:
        return ((name, cell) for name in self.names for cell in self.cells_with_scan(name))

    def _check_size(self) -> None:
        counts = {}
        for name, experiment in self.config.experiments.items():
            with _reporting(name):
                counts[name] = grid.count_runs(experiment)
                if experiment.tune:
                    counts[name] += grid.count_runs(grid.scan_of(experiment))
        if sum(counts.values()) > self.config.limits.jobs:
            name = max(counts, key=lambda name: counts[name])
            experiment = self.config.experiments[name]
            seeds = len(experiment.seeds) + experiment.tune
            raise ConfigError(
                f"experiments.{name}: its {seeds:,} seeds, {len(experiment.d)} "
                f"values of d and other lists multiply to {counts[name]:,} runs, of "
                f"{sum(counts.values()):,} in all, and limits.jobs is {self.config.limits.jobs:,}"
            )

    def _check_abilities(self) -> None:
        """Come before the costs, which a method does not have on a model that it cannot use."""
        for name in self.names:
            with _reporting(name):
                for curve in self.curves[name]:
                    fit.check_abilities(curve)

    def _check_experiments(self) -> None:
        if self.config.claims and not self.claim_sources():
            raise ConfigError(f"claims.studies: {THEOREM_1} needs an experiment with a ladder of n")
        by_path: dict[str, Cell] = {}
        for name in self.cells:
            with _reporting(name):
                declared.check(self.config.experiments[name].inputs, self.cells[name])
                self._try_out(name)
                for curve in self.curves[name]:
                    path = paths.metrics_file(curve.cell)
                    if by_path.setdefault(path, curve.cell) != curve.cell:
                        cause = f"two values, such as 1 and '1', would share the file {path}"
                        raise KeyedError(f"methods.{curve.method}", cause)
                self.figure_kind(name)
                self._check_against(name)
                self._check_axes(name)

    def _try_out(self, name: str) -> None:
        """Check that the methods fit the models. A user's code is tried once it has its inputs."""
        has_inputs = not self.declared.missing(name)

        def ready(curve: grid.Curve) -> bool:
            return has_inputs or not (curve.cell.functions or curve.cell.estimators)

        for curve in filter(ready, self.curves[name]):
            fit.check(curve)
        scanned = filter(ready, self.scans.get(name, []))
        if not all(fit.count_truths(curve.cell) for curve in scanned):
            raise KeyedError("tune", "the model gives no truth to score the settings against")

    def _check_against(self, name: str) -> None:
        if against := self.config.experiments[name].against:
            given = [c.cell.model.options | c.call.arguments for c in self.curves[name]]
            known = {"d": 0} | {
                k: v for each in given for k, v in each.items() if type(v) in (int, float)
            }
            if against not in known:
                raise KeyedError("against", f"it is no numeric key; {suggestion(against, known)}")

    def _check_axes(self, name: str) -> None:
        if not (axes := self.config.experiments[name].axes):
            return
        values = defaultdict(set)
        for curve in self.curves[name]:
            model = curve.cell.model
            if model.is_ladder and "n" not in axes:
                raise KeyedError("axes", "with a ladder of n, one of the two must be n")
            for n in (model.low, model.high):
                given = model.options | curve.call.arguments_at(n)
                numbers = columns.numbers(given, "noise", *columns.RUN_SETTINGS)
                for key, value in ({"n": n, "d": model.d, "k": model.k} | numbers).items():
                    values[key].add(value)
        with schema.within("axes"):
            kinds.check_axes(axes, {key: len(found) for key, found in values.items()})

    def _check_time_and_disk(self) -> None:
        limits, disk = self.config.limits, 0.0
        for name, cell in self.all_cells():
            cost = self.run_cost(cell)
            if cost.seconds / 3600 > limits.hours:
                raise ConfigError(
                    f"experiments.{name}: {self._describe(cell, 'seconds')} needs about "
                    f"{cost.seconds / 3600:.3g} hours, and limits.hours is {limits.hours:g}"
                )
            data = costs.data_job(cell.model, not cell.block and self.is_stored(cell.model))
            disk += (cost.disk + data.disk) * len(cell.seeds) / GB
            if disk > limits.disk_gb:
                raise ConfigError(
                    f"experiments.{name}: with {len(cell.seeds):,} seeds of "
                    f"{self._describe(cell, 'disk')} the results pass {disk:.3g} GB, and "
                    f"limits.disk_gb is {limits.disk_gb:g}"
                )
        claims = self.config.claims
        if claims is None:
            return
        seconds = [costs.study_job(name, claims.effort).seconds for name in self.study_files()]
        if (hours := max(seconds, default=0) / 3600) > limits.hours:
            raise ConfigError(
                f"claims.effort: at {claims.effort:g} a study needs about {hours:.3g} hours, and "
                f"limits.hours is {limits.hours:g}"
            )

    def _describe(self, cell: Cell, resource: str) -> str:
        """Name the call that needs the most of a resource, with every number that it is given."""
        alone = {call: self.run_cost(replace(cell, calls=(call,))) for call in cell.calls}
        model, call = cell.model, max(alone, key=lambda call: getattr(alone[call], resource))
        given = [("k", model.k), ("d", model.d), ("n", model.high), *call.options]
        numbers = [f"{key} = {value:g}" for key, value in given if not isinstance(value, str)]
        return f"{call.function or call.method} on {model.name} at {', '.join(numbers)}"


def default_config(project: Path) -> Path:
    """Return the working folder's config.yaml, or else the one beside the Snakefile."""
    return Path("config.yaml") if Path("config.yaml").exists() else project / "config.yaml"


def cells_of(curves: list[grid.Curve]) -> list[Cell]:
    return list(dict.fromkeys(curve.cell for curve in curves))


def labels_of(curves: list[grid.Curve]) -> list[str]:
    """Return curves as their jobs are told them."""
    place = {cell: index for index, cell in enumerate(cells_of(curves))}
    taken: dict[str, set[str]] = defaultdict(set)
    for c in curves:
        taken[c.method] |= c.method_keys.keys()
    labels = [
        Labels(
            place[c.cell],
            c.cell.calls.index(c.call),
            c.method,
            naming.setting(naming.together(c.method_keys, c.model_keys, taken[c.method])),
            naming.to_column(c.method_keys),
            naming.to_column(c.model_keys),
            c.n_formula,
            c.estimators,
        )
        for c in curves
    ]
    return [json.dumps(each._asdict()) for each in labels]


@contextmanager
def _reporting(experiment: str) -> Iterator[None]:
    try:
        yield
    except KeyedError as error:
        raise ConfigError(f"experiments.{experiment}.{error.key}: {error}") from None
