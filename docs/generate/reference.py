"""The config reference, from the schema, and what `plan` says of the full config."""

import re

import pandas as pd

from langevin_averaging.estimators import ESTIMATORS
from langevin_averaging.helpers.cost import GB
from langevin_averaging.helpers.formula import FUNCTIONS
from langevin_averaging.method import METHODS, Dynamics
from langevin_averaging.plots import names
from langevin_averaging.plots.kinds import KINDS
from langevin_averaging.workflow.config import model_entries, options, schema
from langevin_averaging.workflow.config.section import Checked
from langevin_averaging.workflow.planning.freshness import Freshness
from langevin_averaging.workflow.planning.jobs import Jobs
from langevin_averaging.workflow.planning.plan import Plan

from .extract import ROOT
from .markdown import table

_SECTIONS = {
    "claims": schema.Claims,
    "limits": schema.Limits,
    "figures": schema.Figures,
    "storage": schema.Storage,
    "cluster": schema.Cluster,
}


def texts():
    ordered = sorted(METHODS.values(), key=lambda m: (not isinstance(m, Dynamics), m.name))
    methods = [(f"`{method.name}`", _models(method), method.summary) for method in ordered]
    estimators = [
        (f"`{name}`" + " †" * ("†" in names.of_estimator(name)), e.summary)
        for name, e in ESTIMATORS.items()
    ]
    kinds = [
        (f"`{kind}`", caption.partition(". ")[0].replace("*", r"\*"))
        for kind, caption in KINDS.items()
    ]
    return {
        "estimators": table(pd.DataFrame(estimators, columns=["`estimator=`", "gives"])),
        "config_functions": ", ".join(f"`{name}`" for name in FUNCTIONS),
        "config_experiment": table(_keys(schema.WithModelKeys)),
        "config_file": table(_keys(model_entries.FileEntry).drop(columns="words")),
        "config_methods": table(pd.DataFrame(methods, columns=["method", "for", "is"])),
        "config_method_keys": table(_method_keys(ordered)),
        "config_sections": table(
            pd.concat(_keys(section, f"{name}.") for name, section in _SECTIONS.items())
        ),
        "figure_kinds": table(pd.DataFrame(kinds, columns=["kind", "shows"])),
        "full_cost": _full_cost(),
    }


def _full_cost():
    plan = Plan.from_files([ROOT / "configs/full.yaml"])
    costs = [job.cost for job in Freshness(Jobs.of_config(plan)).behind(plan.targets())]
    return (
        f"{sum(cost.seconds for cost in costs) / 3600:.0f} core-hours, "
        f"{max(cost.memory for cost in costs) / GB:.1f} GB of memory for one job, and "
        f"{sum(cost.disk for cost in costs) / GB:.1f} GB of disk"
    )


def _models(method):
    first, *others = method.models()
    return "both models" if others else f"`{first}`"


def _method_keys(methods):
    """Give a key one row for all the methods in which it is the same."""
    keys = pd.concat(_keys(options.entry_of(m.name)).assign(of=f"`{m.name}`") for m in methods)
    shared = [f"`{name}`" for name in (*options.MethodEntry.model_fields, "lazy")]
    keys = keys[~keys["key"].isin(shared)]
    rows = keys.groupby(["key", "words", "default", "meaning"], sort=False)["of"].agg(", ".join)
    return rows.reset_index()[["of", "key", "words", "default", "meaning"]]


def _keys(section, prefix=""):
    rows = [
        (f"`{prefix}{field.alias or name}`", _words(field), _default(field), field.description)
        for name, field in section.model_fields.items()
    ]
    return pd.DataFrame(rows, columns=["key", "words", "default", "meaning"])


def _words(field):
    """Return what a key takes besides numbers. An error gives the range of those."""
    described = "".join(k.values.description() for k in field.metadata if isinstance(k, Checked))
    return ", ".join(
        part for part in re.split(r" or (?=`|a |your)", described) if "number" not in part
    )


def _default(field):
    if field.is_required():
        return "required"
    if field.default and isinstance(field.default, list):
        if len(field.default) > 2:
            return "all"
        lone_word = len(field.default) == 1 and isinstance(field.default[0], str)
        return f"`{field.default[0] if lone_word else field.default}`".replace("'", "")
    return (
        f"`{field.default}`"
        if isinstance(field.default, int | float | str) and field.default != ""
        else ""
    )
