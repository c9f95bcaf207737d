"""Thresholds and exponents of an experiment's ladders, beside the theory's exponents."""

from typing import Any

from ..analysis.thresholds import fit
from ..baselines.labels import generative_exponent
from ..links import get, hermite
from ..pipeline import paths
from ..pipeline.methods import theory_exponent
from ..pipeline.storage import load_table, save_table


def main(spec: dict[str, Any], thresholds_output: str, exponents_output: str) -> None:
    metrics = load_table(paths.table(spec["name"], "metrics")).to_pandas()
    thresholds, exponents = fit(metrics[metrics["ladder"]])
    theory = [_theory(curve) for curve in exponents.itertuples()]
    exponents.insert(exponents.columns.get_loc("high") + 1, "theory", theory)
    save_table(thresholds_output, thresholds, spec)
    save_table(exponents_output, exponents, spec)


def _theory(curve: Any) -> float:
    order = int(curve.k)
    if curve.method == "label_transform":
        order = generative_exponent(hermite(order) if curve.link == "hermite" else get(curve.link))
    return theory_exponent(curve.method, curve.estimator, order)
