"""Text and tables as LaTeX, for pdfLaTeX as well as the Unicode engines."""

import re
import unicodedata
from collections.abc import Sequence

from dileo.report.cells import Cell, printed

_SIGNS = {"→": "rightarrow", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty"}
_GREEK = r"[\u0370-\u03ff\u1f00-\u1fff]"
_LONE_GREEK = re.compile(rf"(?<!{_GREEK})[αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ](?!{_GREEK})")
_COMMANDS = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # at the start of a row, [ or * would be read as part of the \\ before it
        "*": "{*}",
        **{sign: rf"$\{name}$" for sign, name in _SIGNS.items()},
        "\N{MINUS SIGN}": "$-$",
        **dict.fromkeys(map(chr, (*range(32), 127)), " "),
    }
)
_WRAPPED_FROM, _LINE = 16, 100  # characters
_CHARACTER, _GAP = 0.016, 0.036  # as shares of the line of a 10 pt article


def escape(text: str) -> str:
    """A Greek letter by itself is a symbol, which pdfLaTeX lacks as text; in a word it stays."""
    return _LONE_GREEK.sub(_symbol, unicodedata.normalize("NFC", text).translate(_COMMANDS))


def _symbol(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0]).split()[-1].replace("LAMDA", "LAMBDA")
    return rf"$\{name.title() if letter[0].isupper() else name.lower()}$"


def table(caption: str, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    """A table that breaks across pages."""
    return "\n".join(
        [
            r"% Needs \usepackage{array, booktabs, longtable}",
            rf"\begin{{longtable}}{{{_layout(header, rows)}}}",
            rf"\caption{{{escape(caption)}}} \\",
            rf"\toprule {_row(header)} \midrule \endfirsthead",
            rf"\toprule {_row(header)} \midrule \endhead",
            *(_row(row) + r" \addlinespace" * _is_tall(row) for row in rows),
            r"\bottomrule",
            r"\end{longtable}",
            "",
        ]
    )


def _layout(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    """Numbers go right; long texts wrap, and share the width that the others leave."""
    columns = list(zip(header, *rows, strict=True))
    sizes = [max(len(printed(cell)) for cell in column) for column in columns]
    room = 1 - _GAP * len(header) - _CHARACTER * sum(n for n in sizes if n < _WRAPPED_FROM)
    weights = sum(n**0.5 for n in sizes if n >= _WRAPPED_FROM)

    def kind(column: Sequence[Cell], size: int) -> str:
        text = any(isinstance(cell, str) for cell in column[1:])
        if size < _WRAPPED_FROM:
            return "l" if text else "r"
        width = min(max(0.25, room) * size**0.5 / weights, _CHARACTER * size)
        side = "right" if text else "left"
        return rf">{{\ragged{side}\arraybackslash}}p{{{width:.2f}\linewidth}}"

    return "".join(map(kind, columns, sizes))


def _is_tall(row: Sequence[Cell]) -> bool:
    return sum(len(printed(cell)) for cell in row) > _LINE


def _row(cells: Sequence[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(cell: Cell) -> str:
    return escape(printed(cell)).replace("/", r"/\allowbreak{}")
