"""Text and tables as LaTeX, for pdfLaTeX as well as the Unicode engines."""

from collections.abc import Sequence

Cell = str | int | float | None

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
        "α": r"$\alpha$",
        "→": r"$\rightarrow$",
        **dict.fromkeys(map(chr, (*range(32), 127)), " "),
    }
)
_WRAPPED_FROM = 24


def escape(text: str) -> str:
    return text.translate(_COMMANDS)


def table(caption: str, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    """A table that breaks across pages."""
    columns = [[row[place] for row in rows] for place in range(len(header))]
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs, longtable}",
            rf"\begin{{longtable}}{{{_layout(columns)}}}",
            rf"\caption{{{escape(caption)}}} \\",
            rf"\toprule {_row(header)} \midrule \endfirsthead",
            rf"\toprule {_row(header)} \midrule \endhead",
            *map(_row, rows),
            r"\bottomrule",
            r"\end{longtable}",
            "",
        ]
    )


def _layout(columns: list[list[Cell]]) -> str:
    """Numbers go right; long texts wrap, and share the width that the others leave."""
    lengths = [
        max((len(cell) for cell in column if isinstance(cell, str)), default=0)
        for column in columns
    ]
    wrapped = sum(length >= _WRAPPED_FROM for length in lengths)
    width = max(0.25, 0.95 - 0.12 * (len(columns) - wrapped)) / (wrapped or 1)
    paragraph = rf"p{{{width:.2f}\linewidth}}"
    return "".join(paragraph if n >= _WRAPPED_FROM else "l" if n else "r" for n in lengths)


def _row(cells: Sequence[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.2f}"
    return "" if cell is None else escape(str(cell))
