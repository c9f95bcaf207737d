"""The config's schema: the one source of validation, defaults and the reference in the docs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    create_model,
    model_validator,
)

from ...claims import LONG_STUDIES, STUDIES, THEOREM_1
from ...curves import search
from ...curves.decisions import MOST_SEEDS
from ...curves.naming import LEVEL, checked_level
from ...helpers.checks import suggestion
from ...helpers.errors import ConfigError, KeyedError
from ...helpers.keys import Key, Values, as_list, match, plain
from ...method import METHODS
from ...models.model import MODELS
from ...plots.kinds import FONT_SIZE, FORMATS, KINDS, WIDTH, two_keys
from . import model_entries, reading
from .options import (
    DIMENSION,
    ORDER,
    MethodEntry,
    OwnMethodEntry,
    Seeds,
    Sizes,
    entry_of,
)
from .section import Checked, Section, field_of, number, safe_name

FIGURES = tuple(KINDS)


@contextmanager
def within(key: str) -> Iterator[None]:
    """Report any mistake found inside as one in `key`."""
    try:
        yield
    except ValidationError as error:
        path, cause = _first_mistake(error)
        raise KeyedError(".".join([key, *path]), cause) from None
    except KeyedError as error:
        raise KeyedError(f"{key}.{error.key}", str(error)) from None
    except ValueError as error:
        raise KeyedError(key, str(error)) from None


def _first_mistake(error: ValidationError) -> tuple[list[str], str]:
    mistake = error.errors()[0]
    path, inner = [str(part) for part in mistake["loc"]], mistake.get("ctx", {}).get("error")
    if isinstance(inner, KeyedError):
        path.append(inner.key)
    if mistake["type"] == "missing":
        return path, "this key is required"
    return path, str(inner) if inner else mistake["msg"].lower()


def _methods(value: Any) -> dict[str, list[MethodEntry]]:
    pairs: list[tuple[Any, Any]] = []
    for item in as_list(value):
        pairs += item.items() if isinstance(item, Mapping) else [(item, None)]
    if not pairs or value is None:
        raise ValueError(f"give at least one method; choose from {', '.join(METHODS)}")
    methods: dict[str, list[MethodEntry]] = {}
    for key, entries in pairs:
        listed = entries if isinstance(entries, list) else [entries]
        ours = plain(key) in METHODS and not any(map(_names_function, listed))
        name = plain(key) if ours else str(key)
        if name in methods and isinstance(value, Mapping):
            raise KeyedError(str(key), "this key is repeated; give one method a list of entries")
        with within(str(key)):
            entries = as_list(entries)
            if not ours and not all(map(_names_function, entries)):
                if plain(key) in METHODS:
                    raise ValueError("give `function` in all of its entries, or in none")
                raise ValueError(
                    f"unknown method; {suggestion(name, METHODS)} "
                    "(your own method needs 'function: module:name')"
                )
            schema = entry_of(name) if ours else OwnMethodEntry
            checked = [schema.model_validate(entry or {}) for entry in entries]
        methods.setdefault(safe_name(name), []).extend(checked)
    return methods


def _names_function(entry: Any) -> bool:
    return isinstance(entry, Mapping) and "function" in map(plain, entry)


def _caption(value: Any) -> str:
    if isinstance(value, Mapping | list):
        raise ValueError("expected text; put it in quotes if it holds a colon or brackets")
    return "" if value is None else str(value)


def _inputs(value: Any) -> list[str]:
    texts = [] if value == [] else as_list(value)
    for text in texts:
        if isinstance(text, Mapping | list) or text in (None, ""):
            raise ValueError(
                "expected the names of files or folders, or [] for none; put a name in quotes if "
                "it holds {d} or {seed}"
            )
        try:
            str(text).format(d=2, seed=0)
        except (LookupError, ValueError, AttributeError, TypeError):
            raise ValueError(f"in {text!r} only {{d}} and {{seed}} can be filled in") from None
    return list(map(str, texts))


def _by_method(check: Callable[[Any], str]) -> BeforeValidator:
    def checked(value: Any) -> dict[str, str]:
        if not isinstance(value, Mapping | None):
            raise ValueError("expected method names, each with a colon and its value")
        found = {}
        for key, item in (value or {}).items():
            with within(str(key)):
                found[str(key)] = check(item)
        return found

    return BeforeValidator(checked)


class Experiment(Section):
    """A grid of runs, with its tables and its figure. Lists multiply into the grid."""

    model: Annotated[list[Any], BeforeValidator(model_entries.entries)] = Field(
        description=f"{model_entries.BUILT_IN.description()}, or your own `function` or `file`"
    )
    k: Annotated[list[str] | None, Checked(ORDER)] = Field(
        None, description="the tensor's order, or that of the Hermite link"
    )
    d: Annotated[list[str], Checked(DIMENSION)] = Field(
        [], description="the dimension; a formula may use k. Required, unless a file gives it"
    )
    n: Sizes = Field(
        [],
        description="the sample size, rounded to a whole number; a ladder; or `auto`, which "
        "searches for one. A formula may use the model's numeric keys. Required as d is",
    )
    rank: Annotated[int, number("whole")] = Field(
        1, description="the dimension of the subspace to estimate and score"
    )
    seeds: Seeds = Field(
        [0],
        description="a count (3 means seeds 0, 1 and 2), a list of seeds, or a range with both "
        "its ends, as in `{from: 100, to: 123}`",
    )
    tune: Annotated[int, number("whole", least=0, most=MOST_SEEDS)] = Field(
        0, description="a count of further seeds, on which each method's best setting is picked"
    )
    seeds_per_job: Annotated[int, number("whole")] = Field(
        1, description="above 1, a job takes so many seeds from their data to their metrics"
    )
    level: Annotated[float, number("positive"), AfterValidator(checked_level)] = Field(
        LEVEL, description="the mean of overlap² over seeds that defines a threshold"
    )
    methods: Annotated[dict[str, list[Any]], BeforeValidator(_methods)] = Field(
        description="method names, each with its keys, or with a list of such entries"
    )
    inputs: Annotated[list[str] | None, BeforeValidator(_inputs)] = Field(
        None,
        description="files or folders that your functions read, beside those that Python opens. "
        "`{d}` and `{seed}` are filled in, and `[]` says that there are none",
    )
    figure: Annotated[str | None, BeforeValidator(lambda word: match(word, FIGURES))] = Field(
        None,
        description=f"{', '.join(f'`{kind}`' for kind in FIGURES)}. By default `scaling` for a "
        "ladder, `trajectories` for SGD at one d, `index` for a file, and `grid` otherwise",
    )
    caption: Annotated[str, BeforeValidator(_caption)] = Field(
        "", description="plain text for the report"
    )
    title: Annotated[str, BeforeValidator(_caption)] = Field(
        "", description="plain text above the figure"
    )
    legend: Annotated[dict[str, str], _by_method(_caption)] = Field(
        {}, description="plain text for some methods' names, as in `{mine: Our method}`"
    )
    theory: Annotated[dict[str, str], _by_method(Values("any", variables="k").text)] = Field(
        {}, description="the exponent that you expect of some methods, as in `{mine: k/2}`"
    )
    against: Annotated[str, BeforeValidator(_caption)] = Field(
        "",
        description="the numeric key of a model or a method that a `scaling` figure draws n* "
        "against. By default d, or at a single d the first such key that has a list",
    )
    per: Annotated[str | None, BeforeValidator(Values("any", variables="k").text)] = Field(
        None,
        description="the power of d by which a `scaling` figure divides n*, such as `2` or "
        "`ceil(k/2)`. A curve with that exponent is then flat",
    )
    axes: Annotated[list[str], BeforeValidator(two_keys)] = Field(
        [],
        description="the two numeric keys that a `heat` figure is drawn over, as in `[n, eps]`. "
        "Each is n, d, k, or a key of a model or a method. With a ladder, one is n",
    )
    store_data: bool = Field(
        False,
        description="draw its data sets once and store them, even above `storage.data_mb`. That "
        "saves time where several long runs read one",
    )

    def has_file(self) -> bool:
        return any(isinstance(entry, model_entries.FileEntry) for entry in self.model)

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        for key in ("legend", "theory"):
            given = getattr(self, key)
            for name in [name for name in given if name not in self.methods]:
                if plain(name) not in self.methods.keys() & METHODS.keys():
                    hint = suggestion(name, self.methods)
                    raise KeyedError(f"{key}.{name}", f"it is not among the methods; {hint}")
                given[plain(name)] = given.pop(name)  # a built-in name may be in any letter case
        if self.figure == "heat" and not self.axes:
            raise KeyedError("axes", "a heat figure requires this key, as in [n, eps]")
        if self.axes and self.figure != "heat":
            raise KeyedError("axes", "it needs `figure: heat`")
        kinds = list(map(model_entries.kind_of, self.model))
        taken = {key.name for kind in kinds for key in kind.keys}
        for key in sorted(self.model_fields_set - taken - Experiment.model_fields.keys()):
            if kinds[0].name == "function":
                raise KeyedError(key, "a key for your function goes beside `function`, in `model`")
            raise KeyedError(key, f"{' or '.join(kind.name for kind in kinds)} takes no {key}")
        if self.store_data and (drawn := [kind.name for kind in kinds if not kind.stores_arrays]):
            raise KeyedError(
                "store_data", f"a {drawn[0]} model's data cannot be stored; leave it out"
            )
        if self.tune and self.has_file():
            raise KeyedError("tune", "a data file has no truth to score the settings against")
        files_only = all(kind.is_file for kind in kinds)
        entries = [entry for listed in self.methods.values() for entry in listed]
        for key in ("d", "n"):
            if files_only and any(getattr(each, key) for each in (self, *entries)):
                raise KeyedError(key, "the file gives it; leave it out")
            if not files_only and not getattr(self, key):
                raise KeyedError(key, "this key is required")
        fixed = [(each, each.kind.fixed_order(each.named)) for each in model_entries.variants(self)]
        if free := [variant.kind.name for variant, order in fixed if order is None]:
            if self.k is None:
                cause = f"this key is required: nothing here fixes it for {free[0]}"
                hint = ". Give k, or a link such as `identity`" if free[0] == "file" else ""
                raise KeyedError("k", cause + hint)
        elif self.k is not None:
            for variant, order in fixed:
                if self.k != [str(order)]:
                    given = ", ".join(f"{name}: {text}" for name, text in variant.named.items())
                    raise KeyedError("k", f"the model ({given}) fixes k = {order}; leave k out")
        return self


def _with_its_models(key: Key) -> str:
    names = [f"`{name}`" for name, kind in MODELS.items() if kind.planted and key in kind.keys]
    return f"{key.description}. For {' and '.join(names)}"


# Every model's own keys are keys of an experiment.
_MODEL_KEYS: dict[str, Any] = {
    key.name: field_of(replace(key, description=_with_its_models(key)), key.default)
    for kind in MODELS.values()
    if kind.planted
    for key in kind.keys
}
WithModelKeys = create_model("Experiment", __base__=Experiment, **_MODEL_KEYS)


class _Studies(Values):
    def texts(self, value: Any) -> list[str]:
        return [] if value == [] else [name for name in super().texts(value) if name != THEOREM_1]


class Claims(Section):
    """Tests of the paper's claims. `claims: {}` runs all the short ones."""

    studies: Annotated[list[str], Checked(_Studies("word", (THEOREM_1, *STUDIES)))] = Field(
        [name for name in STUDIES if name not in LONG_STUDIES],
        description=f"the studies to run. Long, and only if named: {', '.join(LONG_STUDIES)}. "
        f"{THEOREM_1} runs nothing, and is always judged",
    )
    seed: Annotated[int, number("whole", least=0, most=10**12)] = Field(
        0, description="the seed of them all"
    )
    effort: Annotated[float, number("positive", most=None)] = Field(
        1, description="a factor on the simulation work; more of it narrows the errors"
    )
    prefix: Annotated[str, BeforeValidator(safe_name)] = Field(
        "claim", description="the figures are named `<prefix>_<study>`"
    )


class Limits(Section):
    """A config past one of the first four is refused before any job starts."""

    jobs: Annotated[int, number("whole")] = Field(500_000, description="runs in the whole grid")
    memory_gb: Annotated[float, number("positive")] = Field(256, description="of one job")
    hours: Annotated[float, number("positive")] = Field(1000, description="of one job")
    disk_gb: Annotated[float, number("positive")] = Field(2000, description="of all results")
    auto_n: Annotated[int, number("whole", least=search.LEAST_CAP, most=None)] = Field(
        search.MOST_N, description="`n: auto` stops at the last power of 2 up to this"
    )
    auto_memory_gb: Annotated[float, number("positive")] = Field(
        search.MOST_GB, description="and before its data set would take more than this"
    )
    auto_seconds: Annotated[float, number("positive")] = Field(
        search.MOST_SECONDS, description="or one run on lazy single-index data longer than this"
    )


class Storage(Section):
    """What is kept on disk."""

    data_mb: Annotated[float, number("non-negative")] = Field(
        16, description="a larger new data set is stored as a recipe, and drawn again by each job"
    )
    save_seconds: Annotated[float, number("non-negative")] = Field(
        30, description="how often a long run saves the state that it can resume from"
    )
    keep_runs: bool = Field(
        False, description="use stored simulations although the package has changed since"
    )


class Figures(Section):
    """The size and the files of every figure. A change redraws them, and reruns nothing else."""

    width: Annotated[float, number("positive", most=50), Field(ge=2)] = Field(
        WIDTH, description="in inches, from 2 to 50. Panels wrap to fit, and the height follows"
    )
    font_size: Annotated[float, number("positive", most=50), Field(ge=4)] = Field(
        FONT_SIZE, description="of all text, in points, from 4 to 50"
    )
    formats: Annotated[list[str], Checked(Values("word", FORMATS))] = Field(
        ["png", "pdf"], description="the files to write. Fonts in a PDF are TrueType"
    )


class Cluster(Section):
    """How profiles/slurm places jobs."""

    login_seconds: Annotated[float, number("non-negative")] = Field(
        2, description="a job that is estimated at no more than this is not submitted"
    )


def _experiments(value: Any) -> dict[str, Experiment]:
    if not isinstance(value, Mapping):
        raise ValueError("expected experiment names, each with its keys")
    experiments: dict[str, Experiment] = {}
    for key, content in value.items():
        name = safe_name(key)
        if name.lower() in map(str.lower, experiments):
            raise KeyedError(name, "this name is repeated, in another letter case")
        with within(name):
            experiments[name] = WithModelKeys.model_validate(content or {})
    return experiments


class Config(Section):
    """The top level."""

    experiments: Annotated[dict[str, Experiment], BeforeValidator(_experiments)] = Field(
        {}, description="experiments by name; the name is that of the tables and the figure"
    )
    claims: Annotated[Claims | None, BeforeValidator(lambda value: value or {})] = Field(
        None, description="test the paper's claims"
    )
    limits: Limits = Field(
        Limits.model_validate({}), description="guards against a slip of the keyboard"
    )
    storage: Storage = Field(Storage.model_validate({}), description="what is kept on disk")
    figures: Figures = Field(
        Figures.model_validate({}), description="the figures' width, font size and formats"
    )
    cluster: Cluster = Field(
        Cluster.model_validate({}), description="how the SLURM profile places jobs"
    )

    @model_validator(mode="after")
    def _check_names(self) -> "Config":
        if not self.experiments and self.claims is None:
            raise KeyedError("experiments", "give at least one experiment")
        if self.claims is not None:
            taken = {f"{self.claims.prefix}_{study}" for study in (THEOREM_1, *self.claims.studies)}
            for name in taken & set(self.experiments):
                raise KeyedError(f"experiments.{name}", "a claim's figure has this name")
        return self


def validate(content: Mapping[str, Any]) -> Config:
    """Return the checked config, or raise a ConfigError that names the key and the cause."""
    try:
        return Config.model_validate(content)
    except ValidationError as error:
        path, cause = _first_mistake(error)
        raise ConfigError(f"{'.'.join(path)}: {cause}") from None


def load(paths: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Config:
    """Read and check config files. Later files, and then `overrides`, are laid over earlier."""
    content: dict[str, Any] = {}
    for path in paths:
        content = reading.merge(content, reading.read(Path(path)))
    return validate(reading.merge(content, overrides or {}))
