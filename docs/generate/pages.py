"""Every page, with its generated parts filled from docs/data and the config schema."""

from . import (
    benchmarks,
    gap,
    measured,
    predictions,
    rates,
    reference,
    rivals,
    sgd,
    three_rates,
    tuned,
)
from .extract import ROOT
from .markdown import fill


def rendered():
    parts = (
        reference,
        measured,
        benchmarks,
        predictions,
        rates,
        rivals,
        gap,
        three_rates,
        sgd,
        tuned,
    )
    texts = {name: text for part in parts for name, text in part.texts().items()}
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    return {page: fill(page.read_text(encoding="utf-8"), texts) for page in pages}
