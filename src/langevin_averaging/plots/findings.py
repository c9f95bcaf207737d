"""What the tables say, in sentences, for the report's front page."""

from collections import defaultdict
from typing import Any

import pandas as pd

from ..curves import flags, ladders
from ..curves.naming import CASE, VARIANT, from_column, is_tuned
from . import labels, names, slopes
from .kinds import Wording

_MOST_LISTED = 12


def of_experiment(metrics: pd.DataFrame, exponents: pd.DataFrame) -> list[str]:
    """Return a sentence for each model, link and k of one experiment."""
    rows = labels.named(labels.chosen(labels.tuned_alone(metrics), "average", "direct"), Wording())
    sentences = []
    for title, case in labels.cases(rows, Wording()):
        parts = []
        if case["ladder"].any():
            parts += _exponents(case[case["ladder"]], exponents)
        for (method, estimator), runs in labels.groups(case[~case["ladder"]], VARIANT[::2]):
            name = names.of_method(method) + labels.sampled(runs)
            name += ", tuned," if is_tuned(runs).any() else ""
            if estimator not in ("average", "direct"):
                name += f" ({names.of_estimator(estimator)})"
            parts.append(f"{name} {_outcome(runs)}{labels.mark(runs)}")
        more = f"; and {len(parts) - _MOST_LISTED} more" if len(parts) > _MOST_LISTED else ""
        sentences.append(f"{title}: {'; '.join(parts[:_MOST_LISTED])}{more}.")
    return sentences


def _exponents(case: pd.DataFrame, exponents: pd.DataFrame) -> list[str]:
    """Return each curve's exponent in d, with what went wrong in its runs."""
    parts = []
    for (name,), runs in labels.groups(case, ["curve"]):
        fit = runs[[*CASE, *VARIANT]].head(1).merge(exponents).iloc[0]
        seeds = f"seeds: {runs['seed'].nunique()}"
        notes = [labels.exponent(fit), seeds, flags.describe(runs)]
        if count := runs["not_converged"].sum():
            notes.append(f"iterations that did not converge: {count}")
        parts.append(f"the exponent of {name}: {', '.join(filter(None, notes))}")
    return parts


def of_fits(exponents: pd.DataFrame, naming: list[str]) -> pd.DataFrame:
    """Return the exponents for people to read, each after the columns that name its curve."""
    slope = exponents.apply(slopes.with_interval, axis="columns")
    return exponents[[*naming, "exponent", "theory", "d_min", "d_max", "caveat"]].assign(
        exponent=slope.where(exponents["exponent"].notna(), "none"),
        flagged=[flags.describe(exponents.iloc[[row]]) for row in range(len(exponents))],
    )


def of_flagged(metrics: pd.DataFrame) -> list[str]:
    """Name each shown curve of one experiment that has runs which are not `ok`, or over budget."""
    rows = labels.named(labels.chosen(labels.tuned_alone(metrics), "average", "direct"), Wording())
    curves = [
        f"  {title}: {name}{mark}"
        for title, case in labels.cases(rows, Wording())
        for (name,), runs in labels.groups(case, ["curve"])
        if (mark := labels.mark(runs))
    ]
    if not curves:
        return []
    experiment = rows["experiment"].iloc[0]
    heading = f"Warning: in {experiment}, these curves are marked for flagged runs"
    return [f"{heading}, which docs/algorithm.md explains under Statuses:", *curves]


def of_thresholds(thresholds: pd.DataFrame) -> list[str]:
    """Name each shown curve that has a plateau or censored thresholds, with a remedy."""
    shown = labels.chosen(labels.tuned_alone(thresholds), "average", "direct")
    lines = [
        f"Warning: in {rows['experiment'].iloc[0]}, {text}."
        for text, rows in ladders.plateaus(shown)
    ]
    for text, rows in ladders.censored(shown):
        experiment, method = rows[["experiment", "method"]].iloc[0]
        line = f"Warning: in {experiment}, {text}."
        if entries := list(filter(None, map(_further_rungs, rows.itertuples()))):
            each = " for each d" if len(entries) > 1 else ""
            line += f" Give {method} a further entry{each}, with its keys and {', '.join(entries)}."
        lines.append(line)
    return lines


def _further_rungs(row: Any) -> str:
    """Return the keys that extend a ladder towards its threshold, if it can go further."""
    low, high = int(2 * row.n_max), int(16 * row.n_max)
    if row.censored_because == "starts above":
        low, high = max(int(row.n_min / 16), 1), int(row.n_min / 2)
    return f"`d: {row.d}, n: {{from: {low}, to: {high}, points: 4}}`" if low < high else ""


def of_edges(scanned: pd.DataFrame) -> list[str]:
    """Name each method and key whose pick lies at an end of its list, for the shown estimators."""
    found: dict[tuple[str, str, str], dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for row in labels.chosen(scanned, "average", "direct").itertuples():
        for key, end in from_column(row.edges).items():
            found[row.experiment, row.method, key][end].add(row.d)
    lines = []
    for (experiment, method, key), ends in found.items():
        places = [
            f"the {end} of its list at d = {', '.join(map(str, sorted(dimensions)))}"
            for end, dimensions in ends.items()
        ]
        lines.append(
            f"Warning: in {experiment}, the best {key} of {method} is {' and '.join(places)}. "
            "A wider list may hold a better one."
        )
    return lines


def _outcome(runs: pd.DataFrame) -> str:
    if "p_value" in runs and runs["p_value"].notna().any():
        return f"has a median p of {runs['p_value'].median():.2g}"
    if runs["overlap"].isna().all():
        return "gives no overlap"
    found = runs["overlap"] >= 0.9
    text = f"reaches overlap 0.9 in {found.sum()} of {len(runs)} runs"
    if found.any() and runs["iterate_rms"].notna().any():
        text += f", {(found & (runs['status'] == 'ok')).sum()} of them from the equator"
    return text


def of_claims(verdicts: pd.DataFrame) -> list[str]:
    """Count the verdicts on each theorem or lemma."""
    subjects = verdicts["claim"].str.extract(r"^([^:,]+)", expand=False)
    return [
        f"{subject}: {', '.join(f'{word} in {n}' for word, n in words.value_counts().items())}"
        f" of {len(words)} tests."
        for subject, words in verdicts.groupby(subjects, sort=False)["verdict"]
    ]
