"""How a method describes itself, for the schema, the paths, the costs and the docs."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from .helpers.cost import Cost
from .helpers.errors import KeyedError
from .helpers.keys import REQUIRED, Key, LateValues, Value
from .models.model import MODELS, Model, Problems
from .models.problem import require
from .models.sampler import Sampler

Options = Mapping[str, Any]

METHODS: dict[str, "Method"] = {}
BUDGET = Key(
    "budget",
    LateValues("positive", ("none",)),
    "the most `gradients` that a run may spend, in place of its T, steps or iterations",
    default="none",
)


@dataclass(frozen=True)
class JobInputs:
    """What a job can give a method, within a budget of n samples."""

    model: Model
    problems: Problems
    n: int
    seed: int
    journal: Any = None

    def sampler(self) -> Sampler:
        return Sampler(self.model.d, seed=self.seed, **self.model.sampler_arguments())


class Method:
    """A function that returns a direction. A subclass with a `name` is in `METHODS` once imported.

    Attributes:
        name: in the config and in paths.
        function: the library's own. Its signature gives the keys' defaults, with None as `auto`.
        summary: for the config's reference.
        keys: its options in the config.
        problem: the classes of problem that it applies to.
        shares_job: whether it is cheap enough to run in one job with others on the same data.
        compiled: whether it loads kernels.
    """

    name: str
    function: Callable[..., Any]
    summary: str
    keys: ClassVar[tuple[Key, ...]] = ()
    problem: Any = object
    shares_job = True
    compiled = False
    least_samples = 1

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            if cls.name in METHODS and METHODS[cls.name].__module__ != cls.__module__:
                raise TypeError(f"{cls.__name__} takes the name {cls.name!r} of another method")
            method = METHODS[cls.name] = cls()
            method.function = cls.function  # unbound, whether or not it is a staticmethod

    def exponent(self, model: Model) -> float:
        """Return the exponent of d in the samples that theory says it needs."""
        return math.nan

    def threshold(self, model: Model, options: Options) -> float:
        """Return the n* that is predicted for it, with no fitted constant."""
        return math.nan

    def require(self, model: Model, options: Options) -> None:
        """Refuse a model of the right class on which it still cannot work."""

    def accept(self, problem: Any, options: Options) -> None:
        """Refuse a user's problem that it does not apply to, with these options."""
        if self.problem is not object:
            require(problem, self.problem, self.name)

    def defaults_on(self, model: Model) -> dict[str, str]:
        """Return the keys whose default differs on this model."""
        return {}

    def remarks(self, model: Model, options: Options) -> list[str]:
        """Return what the preview should say about a call."""
        return []

    def cost(self, model: Model, n: int, options: Options) -> Cost:
        """Return the cost of one call, beyond that of holding the data: by default, one pass."""
        return model.sum_cost(n, self.sum_order(model, options) or 2)

    def sum_order(self, model: Model, options: Options) -> int | None:
        """Return 1 or 2 if it needs only a weighted sum of the samples, a vector or a matrix."""
        return None

    def queries(self, model: Model, options: Options) -> float | None:
        """Return at most how many points it asks a lazy tensor for, or None if it takes none."""
        return None

    def needs_data(self, options: Options) -> bool:
        return self.takes("problem")

    def needs_law(self, options: Options) -> bool:
        """Tell whether it draws from the model, or relies on how the model draws."""
        return self.takes("sampler")

    def takes(self, argument: str) -> bool:
        return argument in inspect.signature(self.function).parameters

    def settle(self, options: dict[str, Value]) -> dict[str, Value]:
        """Refuse options that clash, and drop any that has no effect beside the others."""
        return options

    def settle_budget(
        self, options: dict[str, Value], length: str, required: bool = False
    ) -> dict[str, Value]:
        """Drop a budget that is not given, or else let it take the place of the key `length`."""
        if options["budget"] == "none":
            if required and options[length] == "auto":
                raise KeyedError(length, "this key is required, unless there is a budget")
            return {name: value for name, value in options.items() if name != "budget"}
        if options[length] != self.defaults()[length]:
            raise KeyedError("budget", f"it takes the place of {length}: give only one of them")
        return options | {length: "auto"}

    def at_size(self, options: Options, n: int) -> dict[str, Any]:
        """Return the options with n put into any formula that holds it."""
        late = {key.name: key.values for key in self.keys if isinstance(key.values, LateValues)}
        return {
            name: late[name].at_size(value, n) if name in late else value
            for name, value in options.items()
        }

    def bind(self, given: JobInputs, options: Options) -> Callable[[], Any]:
        """Return the call, given its options and whatever else its signature asks for."""
        offers = {
            "problem": lambda: given.problems(given.n),
            "sampler": given.sampler,
            "n": lambda: given.n,
            "seed": lambda: given.seed,
            "journal": lambda: given.journal,
        }
        wanted = inspect.signature(self.function).parameters.keys() - options.keys()
        offered = {name: offer() for name, offer in offers.items() if name in wanted}
        return partial(self.function, **offered, **options)

    def models(self) -> list[str]:
        """Return the names of the built-in models that it applies to."""
        return [
            name
            for name, kind in MODELS.items()
            if kind.planted and issubclass(kind.problem, self.problem)
        ]

    def default(self, key: Key) -> Any:
        """Return a key's default, or `REQUIRED`."""
        if key.default is not REQUIRED:
            return key.default
        default = inspect.signature(self.function).parameters[key.name].default
        return "auto" if default is None else default

    def defaults(self) -> dict[str, Any]:
        return {key.name: self.default(key) for key in self.keys}


class Dynamics(Method):
    """A method that returns a `Run`, from which every estimator is taken afterwards.

    Attributes:
        wildcards: the keys that end its folder, if it has a rule of its own that names them.
        has_drift: whether its runs average the drift too.
    """

    shares_job = False
    wildcards: tuple[str, ...] = ()
    has_drift = False
