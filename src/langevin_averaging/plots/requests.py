"""Check what a caller asks of a figure against the runs that it is to show."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ..curves.naming import KEYS, from_column, with_keys
from ..helpers import checks
from ..helpers.keys import Values
from .kinds import Wording, check_axes, two_keys

if TYPE_CHECKING:
    import pandas as pd


def reworded(usual: Wording, kind: str, metrics: "pd.DataFrame", **given: Any) -> Wording:
    """Return the wording with those of its fields that are given, and not None, replaced."""
    given = {name: value for name, value in given.items() if value is not None}
    numbers = metrics.select_dtypes("number")
    if not isinstance(title := given.get("title", ""), str):
        raise ValueError(f"title must be text, not {title!r}")
    legend = given.get("legend", {})
    if not isinstance(legend, Mapping) or not all(isinstance(v, str) for v in legend.values()):
        raise ValueError(f"legend must give a text for each method's name, not {legend!r}")
    for name in legend:
        checks.one_of("a key of legend", name, list(metrics["method"].unique()))
    if "against" in given:
        checks.one_of("against", given["against"], list(numbers))
    if "axes" in given and kind != "heat":
        raise ValueError(f"axes is for kind='heat', and this figure is {kind!r}")
    if "per" in given:
        if kind not in ("scaling", "time"):
            raise ValueError(f"per is for kind='scaling' or 'time', and this figure is {kind!r}")
        with _naming("per"):
            Values("any", variables="k").text(given["per"])
    wording = usual._replace(**given)
    if kind == "heat":
        texts = with_keys(metrics)[KEYS].drop_duplicates().to_numpy().ravel()
        keys = ["n", "d", "k", *(key for text in texts for key in from_column(text))]
        counts = {key: numbers[key].nunique() for key in keys if key in numbers}
        with _naming("axes"):
            check_axes(two_keys(wording.axes), counts)
    return wording


@contextmanager
def _naming(argument: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{argument}: {error}") from None
