"""The two models that a user brings: a function of theirs, or a data file."""

import hashlib
import inspect
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from .. import checks, sphere, streams
from ..cost import Cost
from ..errors import CacheError, MethodError
from ..keys import Value
from ..models.model import MODELS, Model, Problems
from ..models.problem import dimension, offers
from ..models.single_index import LINK, LinkedModel, SingleIndex
from ..models.whitening import standardise
from . import data_file, plugins

_MOST_PROBED = 10_000  # samples, when a function is tried out before any job


@dataclass(frozen=True, kw_only=True)
class OwnModel(Model):
    """What the two share. `source` is the function or the file, as the config names it."""

    planted = False
    folder_pattern = "/[^/]+"

    source: str

    def words(self) -> list[str]:
        sizes = {field.name for field in fields(Model)}
        return [
            json.dumps({f.name: getattr(self, f.name) for f in fields(self) if f.name not in sizes})
        ]

    @classmethod
    def from_words(cls, words: Sequence[str], **sizes: int) -> Self:
        return cls.from_record({"model": cls.name, **json.loads(words[0]), **sizes})

    def answers(self, seed: int) -> dict[str, Any]:
        """Return the arrays that estimates are judged against, which no method is given."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class FunctionModel(OwnModel):
    """A function that returns (problem, truth). It is called anew for each rung of a ladder."""

    name = "function"
    problem = object

    settings: tuple[tuple[str, Value], ...] = ()
    like: str = ""  # the built-in model whose costs it has, if its problems are of that class

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", tuple(map(tuple, self.settings)))  # JSON has lists

    @classmethod
    def build(cls, options: Mapping[str, Value], **rest: Any) -> Self:
        return cls(settings=tuple(options.items()), **rest)

    @property
    def options(self) -> dict[str, Value]:
        return dict(self.settings)

    def folders(self) -> list[str]:
        return ["+".join([self.source.replace(":", "."), *(f"{k}={v}" for k, v in self.settings)])]

    def shown_name(self) -> str:
        return self.source

    def label(self) -> str:
        return f"{self.source}, k = {self.k}"

    def examined(self) -> Self:
        kinds = [kind for kind in MODELS.values() if kind.planted]
        names = (kind.name for kind in kinds if offers(self.example(), kind.problem))
        return replace(self, like=next(names, ""))

    @cached_property
    def _priced_as(self) -> Any:
        if not self.like:
            return super()
        return MODELS[self.like].from_words([], k=self.k, d=self.d, low=self.low, high=self.high)

    def entries(self, n: int) -> float:
        return self._priced_as.entries(n)

    def working_bytes(self) -> float:
        return 2 * self._priced_as.working_bytes()  # a user's arrays are mostly float64

    def drift_cost(self, n: int, evaluations: float) -> Cost:
        return self._priced_as.drift_cost(n, evaluations)

    def draw(self, seed: int) -> Problems:
        return lambda n: _call(self, n, seed)[0]

    def answers(self, seed: int) -> dict[str, Any]:
        checksum, truths = self.checksum(seed), [_call(self, n, seed)[1] for n in self.sizes]
        return {"checksum": checksum} | ({} if truths[0] is None else {"theta_star": truths})

    def checksum(self, seed: int) -> str:
        return _hash_truth(_call(self, self.low, seed)[1])

    def other_draws(self, path: Path) -> str:
        return (
            f"{self.source} gives another truth now than it gave for {path}: draw all its random "
            "numbers from np.random.default_rng(seed)"
        )

    def example(self) -> Any:
        """Try the function out, once for all the sizes and numbers of a grid."""
        key = (
            self.source,
            self.k,
            *(value for _, value in self.settings if isinstance(value, str)),
        )
        if key not in _EXAMPLES:
            n = min(self.low, _MOST_PROBED)
            try:
                (problem, first), (_, second) = (_call.__wrapped__(self, n, 0) for _ in range(2))
            except MethodError:
                raise
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise ValueError(
                    f"{self.source} fails at d = {self.d}, n = {n} ({cause})"
                ) from None
            if _hash_truth(first) != _hash_truth(second):
                raise ValueError(
                    f"{self.source} gives two truths for one seed: give it a parameter seed, and "
                    "draw all its random numbers from np.random.default_rng(seed)"
                )
            _EXAMPLES[key] = problem, first is not None
        return _EXAMPLES[key][0]

    def has_truth(self) -> bool:
        example = self.example()
        return next(truth for problem, truth in _EXAMPLES.values() if problem is example)


_EXAMPLES: dict[tuple[Any, ...], tuple[Any, bool]] = {}


def _hash_truth(truth: np.ndarray | None) -> str:
    # Half precision forgives a last digit that differs between two machines.
    rounded = b"" if truth is None else (truth.astype(np.float16) + 0).tobytes()
    return hashlib.sha256(rounded).hexdigest()


@lru_cache(maxsize=1)
def _call(model: FunctionModel, n: int, seed: int) -> tuple[Any, np.ndarray | None]:
    """Return the problem, and the truth as orthonormal rows (rank, d)."""
    function = plugins.load(model.source)
    wanted = inspect.signature(function).parameters
    offered = {name: value for name, value in (("seed", seed), ("k", model.k)) if name in wanted}
    result = function(d=model.d, n=n, **offered, **model.options)
    try:
        if not (isinstance(result, tuple) and len(result) == 2):
            raise ValueError("it must return (problem, truth), where truth may be None")
        problem, truth = result
        if getattr(problem, "k", None) is None and dimension(problem):
            object.__setattr__(problem, "k", model.k)
        if (sizes := (dimension(problem), problem.k)) != (model.d, model.k):
            raise ValueError(f"its problem has (d, k) = {sizes}, not {model.d, model.k}")
        if truth is None:
            return problem, None
        rows = sphere.orthonormal(np.atleast_2d(checks.points("truth", truth, model.d)))
        if not np.isfinite(rows).all():
            raise ValueError("the rows of its truth are zero or not independent")
    except (ValueError, AttributeError) as error:
        raise MethodError(f"{model.source}: {error}") from None
    return problem, rows


@dataclass(frozen=True, kw_only=True)
class FileModel(OwnModel, LinkedModel):
    """A table. The seed holds a quarter of its rows out, and the others are standardised.

    Attributes:
        target: the label's column.
        read: the reader's options, as JSON.
        digest: of the file's bytes, so that a changed file makes its results stale.
    """

    name = "file"
    keys = (LINK,)
    always_stored = True

    target: str = ""
    read: str = "{}"
    digest: str = ""

    @classmethod
    def fixed_sizes(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        path = plugins.find_file(given["source"])
        digest = _digest(path)
        rows, d = _shape(path, digest, given["target"], given["read"])
        return {"d": d, "low": rows - rows // 4, "high": rows - rows // 4, "digest": digest}

    def folders(self) -> list[str]:
        reading = f"+{self.read}" * (self.read != "{}")
        return [f"{self.source}+link={self.link}+label={self.target}{reading}"]

    def shown_name(self) -> str:
        return f"file:{self.source}"

    def label(self) -> str:
        return f"{Path(self.source).name}, ".replace("$", r"\$") + self.link_label()

    def has_truth(self) -> bool:
        return False

    def draw(self, seed: int) -> Problems:
        data = self._split(seed)[0]
        problem = SingleIndex(data.X, data.y, self.sigma, check=False)
        return lambda n: problem

    def answers(self, seed: int) -> dict[str, Any]:
        data, X, y = self._split(seed)
        white = {"X": data.transform(X, y)[0], "y": y.to_numpy(float), "columns": data.columns}
        return white | {"to_original": data.to_original(np.eye(self.d)), "label": self.target}

    def reading_cost(self) -> Cost:
        entries = self.entries(self.high) * 4 / 3
        return Cost(1 + 5e-7 * entries, 4e8 + 50 * entries)

    def _split(self, seed: int) -> tuple[Any, Any, Any]:
        """Return the standardised training rows, and the others as they are."""
        path = plugins.find_file(self.source)
        if _digest(path) != self.digest:
            raise CacheError(f"{path} has changed since this job was planned: run snakemake again")
        X, y = _table(path, self.digest, self.target, self.read)
        order = streams.stream(seed, "held_out", self.d).permutation(len(y))
        used, held_out = np.sort(order[: self.high]), np.sort(order[self.high :])
        try:
            return standardise(X.iloc[used], y.iloc[used]), X.iloc[held_out], y.iloc[held_out]
        except ValueError as error:
            raise MethodError(
                f"{self.source}, in the rows that seed {seed} uses: {error}"
            ) from None


def _digest(path: Path) -> str:
    status = path.stat()
    return _hash(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _hash(path: Path, *status: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@lru_cache(maxsize=1)
def _table(path: Path, digest: str, label: str, read: str) -> tuple[Any, Any]:
    return data_file.read_table(path, label, json.loads(read))


@cache
def _shape(path: Path, digest: str, label: str, read: str) -> tuple[int, int]:
    """Read the file before any job, so that a fault in it costs nothing."""
    X, y = _table.__wrapped__(path, digest, label, read)
    standardise(X, y)
    if len(X) < 8 or len(X) - len(X) // 4 <= X.shape[1]:
        raise ValueError(f"{path.name} has too few rows, {len(X)}, to hold a quarter of them out")
    return X.shape
