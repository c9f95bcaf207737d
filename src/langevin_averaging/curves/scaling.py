"""Sample-complexity curves in a notebook, by the workflow's own search, scores and fits."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..helpers import checks
from ..helpers.threads import one_thread
from ..helpers.warning_hooks import first_of_its_cause, shown_if
from ..helpers.workers import Workers
from ..models.lazy_tensor import MOST_N
from ..study import Study
from . import decisions, ladder_runs, naming, settings
from .case import Case
from .ladder_runs import LadderRuns

# This is slow to import, and most users of the package do not need it.
if TYPE_CHECKING:
    import pandas as pd

_INTERRUPTED = "la.scaling was interrupted. It returns what is done: to go on, pass resume=study"
_FAILED = "The finished runs are in this error's attribute `study`, which resume takes"


def thresholds(
    frame: "pd.DataFrame", by: str | Sequence[str] = (), level: float = naming.LEVEL
) -> tuple["pd.DataFrame", "pd.DataFrame"]:
    """Return the thresholds n*(d) and their exponents in d, with 95% intervals over seeds.

    Args:
        frame: a row for each run, with the columns d, n, seed and overlap. A missing overlap counts
            as 0. Where a row has a least_overlap, that is used.
        by: the columns that name a curve.
        level: the mean of overlap² over seeds that defines n*.
    """
    import pandas as pd

    from .thresholds import of_curves

    by = [by] if isinstance(by, str) else list(by)
    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise ValueError("frame must be a data frame with at least one row")
    for name in ("d", "n", "seed", "overlap", *by):
        if name not in frame:
            hint = checks.suggestion(str(name), list(map(str, frame.columns)))
            raise ValueError(f"frame has no column {name!r}; {hint}")
    for d in frame["d"].unique():
        checks.count("each d of frame", d)
    for n in frame["n"].unique():
        checks.positive("each n of frame", n)
    if frame["seed"].isna().any():
        raise ValueError("frame has a row with no seed")
    if np.abs(checks.real_array("frame's overlap", frame["overlap"].fillna(0))).max() > 1.001:
        raise ValueError("frame's overlap must be a cosine, from −1 to 1")
    if frame.duplicated([*by, "d", "n", "seed"]).any():
        raise ValueError("frame repeats a d, n and seed: list in `by` all that names a curve")
    return of_curves(frame, by, naming.checked_level(level))


@one_thread()
def scaling(
    model: Callable[..., Any],
    methods: Mapping[str, Callable[..., Any]],
    *,
    d: Iterable[int],
    seeds: int | Iterable[int] = 12,
    n: Literal["auto"] | Callable[..., Sequence[float]] = "auto",
    level: float = naming.LEVEL,
    model_keys: Mapping[str, Sequence[float]] | None = None,
    method_keys: Mapping[str, Mapping[str, Any]] | None = None,
    tune: int = 0,
    theory: Mapping[str, float] | None = None,
    most_n: int | None = None,
    progress: bool = True,
    workers: int = 1,
    resume: Study | None = None,
) -> Study:
    """Measure how many samples each method needs at each d, and fit the exponent.

    Ctrl-C returns what is done, with a warning. An error is raised as it is, with a note that names
    its run. Its attribute `study` holds what is done, to resume from.

    Args:
        model: `model(d, n, seed)` returns a problem or a `Sampler`, and its truth, (d,) or
            (rank, d). A sampler's truth is `sphere.hidden_direction(d, seed)`.
        methods: by name. `method(problem)` returns a direction, a subspace or a `Run`. Each call
            has a problem of its own. If it takes `seed`, it gets one that is not the model's.
            If it takes `n`, with no default but None, it gets the run's.
        seeds: a count, or the seeds themselves.
        n: "auto" searches for each threshold. A function from d to a list gives the rungs.
            It also gets those of `model_keys` that it names.
        level: the mean of overlap² over seeds that defines the threshold.
        model_keys: further arguments of the model, each with a list of numbers to try.
        method_keys: for some methods, further arguments, each with a list of values to try.
        tune: how many further seeds pick each method's best setting. The picks are in the study's
            `tuning`, and the other tables gain a curve whose setting is "tuned".
        theory: the exponent that you expect of each method, for the table and the figures.
        most_n: where a search stops. By default 10⁸, or less if the data set would pass 2 GB.
        progress: whether to show a progress bar on stderr.
        workers: how many processes make the runs. The numbers do not depend on it: a run of each
            curve is repeated in this process, and if that differs the study stops.
        resume: an earlier study, whose runs are not made again. One run of each curve is, and
            if that differs the study is refused.
    """
    from ..plots.findings import of_edges
    from .ladders import censored, flagged, plateaus

    if not callable(model):
        raise ValueError(f"model must be a function of d, n and seed, not {model!r:.40}")
    if not (isinstance(methods, Mapping) and methods and all(map(callable, methods.values()))):
        raise ValueError("methods must be a dict from names to functions of a problem")
    if not (callable(n) or (isinstance(n, str) and n == "auto")):
        raise ValueError(f"n must be 'auto' or a function from d to a list, not {n!r:.40}")
    dimensions, level = _counts("d", d, 2), naming.checked_level(level)
    listed = seeds if isinstance(seeds, Iterable) else range(checks.count("seeds", seeds))
    seeds = _counts("seeds", listed, 0)
    for name, exponent in (theory or {}).items():
        checks.non_negative(
            f"theory of {checks.one_of('a key of theory', name, methods)}", exponent
        )
    most_n = None if most_n is None else checks.count("most_n", most_n, least=2, most=MOST_N)
    choices = {name: np.atleast_1d(values).tolist() for name, values in (model_keys or {}).items()}
    variants = [dict(zip(choices, each, strict=True)) for each in product(*choices.values())]
    of_method = settings.of_methods(methods, {} if method_keys is None else method_keys)
    tune = checks.count("tune", tune, least=0, most=decisions.MOST_SEEDS)
    rivals = [each for own in of_method.values() if tune and len(own) > 1 for each in own]
    if tune and not rivals:
        raise ValueError("tune: no method has two settings to pick from; give method_keys a list")
    workers = checks.count("workers", workers)
    if not (resume is None or isinstance(resume, Study)):
        raise ValueError(f"resume must be a study from la.scaling, not {type(resume).__name__}")
    if resume is not None and resume.runs is None:
        warnings.warn("resume holds no runs, as a study of 0.3.0: all are made anew", stacklevel=3)

    ladders: list[LadderRuns] = []
    scan: list[LadderRuns] = []  # on the tuning seeds
    for keys, size in product(variants, dimensions):
        case = Case(model, keys, size, seeds, level, most_n, is_searched=not callable(n))
        rungs = _given_rungs(n, size, keys) if callable(n) else None
        ladders += [LadderRuns(case, each, rungs) for own in of_method.values() for each in own]
        on_tuning_seeds = replace(case, seeds=decisions.tuning_seeds(tune, seeds))
        scan += [LadderRuns(on_tuning_seeds, each, rungs) for each in rivals]

    unchecked = resume

    def study_so_far() -> Study:
        # Until they are checked, the earlier runs must not pass for those of these methods.
        return unchecked or _study(ladders, scan, level, theory, interrupted=True)

    try:
        with shown_if(first_of_its_cause()):
            if resume is not None and resume.runs:
                ladder_runs.reuse(resume.runs, ladders + scan)
            unchecked = None
            with Workers(workers) as processes:
                ladder_runs.finish(ladders + scan, processes, progress)
        study = _study(ladders, scan, level, theory, interrupted=False)
    except KeyboardInterrupt:
        warnings.warn(_INTERRUPTED, stacklevel=3)
        return study_so_far()
    except Exception as error:
        vars(error)["study"] = study_so_far()
        error.add_note(_FAILED)
        raise
    for text, rows in censored(study.thresholds):
        mends = {"never crosses": "raise most_n", "starts above": "raise level"}
        searched = " or ".join(mends[reason] for reason in rows["censored_because"].unique())
        remedy = "widen n" if callable(n) else f"{searched}, or give the rungs as n"
        warnings.warn(f"{text}: {remedy}", stacklevel=3)
    for text in [*(text for text, _ in plateaus(study.thresholds)), *flagged(study.exponents)]:
        warnings.warn(text, stacklevel=3)
    if study.tuning is not None:
        for text in of_edges(study.tuning):
            warnings.warn(text.removeprefix("Warning: "), stacklevel=3)
    return study


def _study(
    ladders: list[LadderRuns],
    scan: list[LadderRuns],
    level: float,
    theory: Mapping[str, float] | None,
    interrupted: bool,
) -> Study:
    import pandas as pd

    from . import tuning
    from .ladders import tables

    runs = ladder_runs.finished(ladders + scan)
    if not any(ladder.finished_seeds for ladder in ladders):
        return Study(pd.DataFrame(), pd.DataFrame(), pd.DataFrame(), runs, interrupted)
    metrics, picks = _metrics(ladders), None
    if scan and not interrupted:  # a pick from some of the settings would pass for the best
        n_formula = "auto" if scan[0].case.is_searched else "given"
        picks = tuning.scan(_metrics(scan).assign(n_formula=n_formula), level)
        metrics = tuning.with_tuned(metrics, picks)
    fits = tables(metrics, level, theory)
    return Study(metrics, fits["thresholds"], fits["exponents"], runs, interrupted, picks)


def _metrics(ladders: list[LadderRuns]) -> "pd.DataFrame":
    from .metrics import gathered

    frames = [ladder.table() for ladder in ladders if ladder.finished_seeds]
    return gathered(frames, "scaling")[0]


def _counts(name: str, values: Any, least: int, most: int = checks.MOST_STEPS) -> list[int]:
    listed = list(values) if isinstance(values, Iterable) else [values]
    if not listed:
        raise ValueError(f"{name} must hold at least one number")
    return sorted({checks.count(name, value, least, most) for value in listed})


def _given_rungs(n: Callable[..., Any], d: int, keys: Mapping[str, Any]) -> list[int]:
    wanted = {name: keys[name] for name in keys.keys() & inspect.signature(n).parameters}
    return _counts(f"n({d})", np.round(np.ravel(n(d, **wanted))), 1, MOST_N)
