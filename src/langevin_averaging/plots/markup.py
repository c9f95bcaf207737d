"""reStructuredText for the report."""

import re
from collections.abc import Iterable, Sequence


def escape(text: str) -> str:
    """Make users' text plain text, to reStructuredText and to Snakemake's templates alike."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [".. list-table::", "   :header-rows: 1", ""]
    for row in [header, *rows]:
        lines += [f"   {'* -' if i == 0 else '  -'} {escape(cell)}" for i, cell in enumerate(row)]
    return "\n".join(lines)


def code_block(text: str) -> str:
    """Show text as it is. Snakemake renders the page as a template first, so braces are quoted."""
    quoted = re.sub(r"[{}]", lambda brace: "{{ '" + brace[0] + "' }}", text)
    return "::\n\n" + "\n".join(f"   {line}" for line in quoted.splitlines())
