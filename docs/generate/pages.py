"""Every page, with its generated parts filled from docs/data and the config schema."""

from . import measured, reference
from .extract import ROOT
from .markdown import fill


def rendered():
    texts = reference.texts() | measured.texts()
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    return {page: fill(page.read_text(encoding="utf-8"), texts) for page in pages}
