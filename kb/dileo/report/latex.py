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
_WRAPPED_FROM = 16
_CHARACTER, _GAP = 0.016, 0.036  # as shares of the line of a 10 pt article


def escape(text: str) -> str:
    return text.translate(_COMMANDS)


def table(caption: str, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    """A table that breaks across pages."""
    return "\n".join(
        [
            r"% Needs \usepackage{array, booktabs, longtable}",
            rf"\begin{{longtable}}{{{_layout(header, rows)}}}",
            rf"\caption{{{escape(caption)}}} \\",
            rf"\toprule {_row(header)} \midrule \endfirsthead",
            rf"\toprule {_row(header)} \midrule \endhead",
            *map(_row, rows),
            r"\bottomrule",
            r"\end{longtable}",
            "",
        ]
    )


def _layout(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    """Numbers go right; long texts wrap, and share the width that the others leave."""
    texts = [
        max((len(cell) for cell in column if isinstance(cell, str)), default=0)
        for column in zip(*rows, strict=True)
    ]
    fixed = [max(n, len(name)) for n, name in zip(texts, header, strict=True) if n < _WRAPPED_FROM]
    room = max(0.25, 1 - _GAP * len(header) - _CHARACTER * sum(fixed))
    width = room / (len(header) - len(fixed) or 1)
    wrapped = rf">{{\raggedright\arraybackslash}}p{{{width:.2f}\linewidth}}"
    return "".join(wrapped if n >= _WRAPPED_FROM else "l" if n else "r" for n in texts)


def _row(cells: Sequence[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.2f}"
    return "" if cell is None else escape(str(cell)).replace("/", r"/\allowbreak{}")
