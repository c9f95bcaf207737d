"""The figures of configs/full.yaml that the pages show, drawn from the committed tables."""

import pandas as pd

from langevin_averaging.plots import claims, power_laws, scaling, style
from langevin_averaging.plots.kinds import Wording
from langevin_averaging.plots.render import render
from langevin_averaging.workflow.planning.plan import Plan

from .extract import DATA, ROOT, read, read_runs

# Each has the curves of its experiment, with online SGD at its best rate.
_COMPARISONS = {
    "thresholds_tensor": "online_tensor",
    "thresholds_single_index": "online_hermite",
    "thresholds_bounded": "online_bounded",
}


def draw():
    experiments = Plan.from_files([ROOT / "configs/full.yaml"]).config.experiments
    tables = [read(f"full_{name}") for name in ("thresholds", "exponents")]
    for name in (*_COMPARISONS, "sgd_rate_scaling"):
        wording = Wording.from_record({"experiment": experiments[name].canonical()})
        with style.page():
            _save(scaling.against_d(*(_curves(rows, name) for rows in tables), wording), name)
    with style.page():
        _save(power_laws.error_against_n(read("full_errors"), Wording()), "error_against_n")
        times = read("full_time_thresholds"), read("full_time_exponents")
        _save(power_laws.time_against_d(*times, Wording()), "time_against_d")
    _save(claims.draw("theorem1", tables[0]), "claim_theorem1")
    for study in ("batch_size", "sgd_signal"):
        _save(claims.draw(study, pd.read_csv(DATA / f"full_{study}.csv")), f"claim_{study}")
    _save(_against_steps(), "gap_steps")


def _curves(rows, name):
    shown = rows[rows["experiment"].isin([name, _COMPARISONS.get(name)])]
    return shown.query("estimator in ('average', 'direct')")


def _against_steps():
    runs = read_runs("gap_steps").assign(ladder=True, chosen=False)
    runs["iterations"] = runs["setting"].str.extract(r"iterations=(\d+)").fillna("100").astype(int)
    tables = {
        "metrics": runs,
        "thresholds": read("full_thresholds").query("experiment == 'gap_steps'"),
    }
    figure = render("scaling", tables.get, 3.25, 8, Wording(against="iterations"))
    with style.page(3.25):
        style.ticks_at(figure.axes[0], runs["iterations"])  # on a logarithmic axis
    return figure


def _save(figure, name):
    figure.savefig(ROOT / f"docs/figures/{name}.png")
