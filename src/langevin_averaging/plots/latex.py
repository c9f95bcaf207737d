"""Text, formulas and tables in LaTeX that plain pdflatex compiles, with the package booktabs."""

import ast
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ..helpers.formula import Formula, format_number

# LaTeX's name for a Greek letter is Unicode's last word for it, but for epsilon and lambda.
_GREEK = {
    **{letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδζηθικμνξπρστυφχψω"},
    **{letter: unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΥΦΨΩ"},
    **{"ε": "varepsilon", "λ": "lambda", "Λ": "Lambda"},
}
_SIGNS = {"·": "cdot", "×": "times", "±": "pm", "≤": "leq", "≥": "geq", "≈": "approx", "≠": "neq"}
_SIGNS |= {"≪": "ll", "≫": "gg", "∞": "infty", "√": "surd", "→": "to", "†": "dagger"}
_CHARACTERS = {
    **{sign: f"$\\{name}$" for sign, name in (_GREEK | _SIGNS).items()},
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    # Without braces these would be read as arguments of the line break before them, or be joined.
    **{sign: f"{{{sign}}}" for sign in "[*`"},
    **{sign: sign for sign in "ßæÆøØłŁœŒ–—‘’“”"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    '"': r'\texttt{"}',
    "−": "$-$",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_MOST_LINES = 30  # of one tabular, which then fits any usual page at 12 points
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}
_SUM, _PRODUCT, _NEGATION, _POWER, _ATOM = range(5)
_OPERATORS = {
    ast.Add: (" + ", _SUM),
    ast.Sub: (" - ", _SUM),
    ast.Mult: (r" \cdot ", _PRODUCT),
    ast.Div: ("/", _PRODUCT),
}
_ENCLOSING = {
    "sqrt": (r"\sqrt{", "}"),
    "abs": ("|", "|"),
    "ceil": (r"\lceil ", r" \rceil"),
    "floor": (r"\lfloor ", r" \rfloor"),
}


def text(words: str) -> str:
    """Print text as it is. A character that pdflatex has no glyph for shows as its code point."""
    composed = unicodedata.normalize("NFC", " ".join(words.split()))
    return re.sub("-(?=-)", "-{}", "".join(map(_character, composed)))


def _character(sign: str) -> str:
    if sign in _CHARACTERS:
        return _CHARACTERS[sign]
    if sign.isascii() and sign.isprintable():
        return sign
    parts = unicodedata.normalize("NFD", sign)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    if (plain := unicodedata.normalize("NFKC", sign)) != sign:
        kind = unicodedata.decomposition(sign).split()[0]
        return f"{_SCRIPTS.get(kind, '')}{{{text(plain)}}}"
    return f"{{[}}U+{ord(sign):04X}]"


def formula(source: str) -> str | None:
    """Return a number or a formula of the config as mathematics, and None for any other text."""
    try:
        if Formula(source, ["d", "k", "n", "t"]).text != source:
            return None  # the config spells each of its formulas in the canonical way
    except ValueError:
        return None
    return f"${_typeset(ast.parse(source.replace('^', '**'), mode='eval').body)}$"


def _typeset(node: ast.expr, least: int = _SUM) -> str:
    """Put a node in brackets if it binds less tightly than `least`."""
    rank = _ATOM
    match node:
        case ast.Constant(value=int(value) | float(value)):
            math, _, power = format_number(value).partition("e")
            if power:
                factor = "" if math == "1" else rf"{math} \cdot "
                math, rank = f"{factor}10^{{{int(power)}}}", _PRODUCT if factor else _POWER
        case ast.Name(id=name):
            math = r"\pi" if name == "pi" else name
        case ast.UnaryOp(operand=child):
            math, rank = "-" + _typeset(child, _NEGATION), _NEGATION
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            math, rank = f"{_typeset(left, _ATOM)}^{{{_typeset(right)}}}", _POWER
        case ast.BinOp(left=left, op=op, right=right):
            symbol, rank = _OPERATORS[type(op)]
            math = _typeset(left, rank) + symbol + _typeset(right, rank + 1)
        case ast.Call(func=ast.Name(id=name), args=arguments):
            opening, closing = _ENCLOSING.get(name, (rf"\mathrm{{{name}}}(", ")"))
            math = opening + ", ".join(map(_typeset, arguments)) + closing
    return math if rank >= least else f"({math})"


def table(
    columns: dict[str, str],
    sections: dict[str, list[Sequence[str]]],
    notes: Iterable[str],
    naming: int = 0,
) -> str:
    """Return a table with notes under it. All of its parts are LaTeX already.

    No page can break within a `tabular`, so a long table is several, each with the header.

    Args:
        columns: each header, with its alignment.
        sections: rows, under a heading that may be empty.
        naming: how many cells name a row. They are left out where they repeat the row above.
    """
    rows = [(heading, row) for heading in sections for row in sections[heading]]
    parts: list[list[str]] = []
    for (last_heading, last), (heading, row) in pairwise([(None, ()), *rows]):
        if starts := not parts or len(parts[-1]) >= _MOST_LINES:
            parts.append([])
        if starts or heading != last_heading:
            parts[-1].append(r"\midrule")
            if heading:
                cell = rf"\multicolumn{{{len(columns)}}}{{l}}{{\emph{{{heading}}}}}"
                parts[-1].append(_row([cell]))
        elif row[:naming] == last[:naming]:
            row = [""] * naming + list(row[naming:])
        parts[-1].append(_row(row))
    top = [rf"\begin{{tabular}}{{{''.join(columns.values())}}}", r"\toprule", _row(columns)]
    bottom = [r"\bottomrule", r"\end{tabular}", r"\par\smallskip"]
    lines = [line for part in parts for line in (*top, *part, *bottom)]
    lines += [rf"{{\footnotesize\noindent {note}\par}}" for note in notes]
    return "\n".join(lines) + "\n"


def guarded(tables: str) -> str:
    """Make LaTeX stop if the tables are in a float and longer than a page, where it drops rows."""
    lines = tables.count("\\\\\n")
    if lines <= _MOST_LINES:
        return tables
    return (
        rf"\ifcsname @captype\endcsname\ifdim{lines}\baselineskip>\textheight"
        "\n"
        r"\errmessage{This table is longer than a page: input it outside a float}\fi\fi"
        f"\n{tables}"
    )


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
