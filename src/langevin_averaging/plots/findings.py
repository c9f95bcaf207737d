"""What the tables say, in sentences, for the report's front page."""

import pandas as pd

from ..analysis.curves import CASE, VARIANT
from . import labels

_MOST_LISTED = 12


def of_experiment(metrics: pd.DataFrame, exponents: pd.DataFrame) -> list[str]:
    """Return a sentence for each model, link and k of one experiment."""
    rows = labels.named(labels.chosen(metrics, "average", "direct"))
    sentences = []
    for (title,), case in labels.groups(rows, ["panel"]):
        parts = []
        if case["ladder"].any():
            parts += _exponents(case[case["ladder"]], exponents)
        for (method, estimator), runs in labels.groups(case[~case["ladder"]], VARIANT[::2]):
            name = labels.method_label(method) + labels.sampled(runs)
            if estimator not in ("average", "direct"):
                name += f" ({labels.estimator_name(estimator)})"
            parts.append(f"{name} {_outcome(runs)}")
        more = f"; and {len(parts) - _MOST_LISTED} more" if len(parts) > _MOST_LISTED else ""
        sentences.append(f"{title}: {'; '.join(parts[:_MOST_LISTED])}{more}.")
    return sentences


def _exponents(case: pd.DataFrame, exponents: pd.DataFrame) -> list[str]:
    parts = []
    for fit in case[[*CASE, *VARIANT, "curve"]].drop_duplicates().merge(exponents).itertuples():
        notes = [f"{fit.low:.2f} to {fit.high:.2f}"] if pd.notna(fit.low) else []
        notes += [f"theory {fit.theory:g}"] if pd.notna(fit.theory) else []
        notes += [fit.caveat] if pd.notna(fit.caveat) else []
        slope = f"needs n ∝ d^{fit.exponent:.2f}" if pd.notna(fit.exponent) else "has no exponent"
        parts.append(f"{fit.curve} {slope}" + (f" ({', '.join(notes)})" if notes else ""))
    return parts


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
