"""Finding a table's header among title rows, and recognising the usual column names."""

import re
import unicodedata
from collections.abc import Sequence

from dileo.readers.grids import Row

QUALTRICS = '{"ImportId"'  # begins the cells of a third header row
_LETTERS_AND_DIGITS = re.compile(r"[^\W_]+")
_USUAL_NAMES = frozenset(
    "id key ref reference citation paper paperid study studyid article recordid title authors "
    "author year abstract doi label class parent definition subject property object coder group "
    "cluster item".split()
)


def column_key(name: str) -> str:
    """A column name without its case, spacing and punctuation: "Paper ID" gives "paperid"."""
    return "".join(_LETTERS_AND_DIGITS.findall(unicodedata.normalize("NFKC", name).casefold()))


def usual_names(row: Row) -> int:
    return len({column_key(cell) for cell in row if len(cell) < 20} & _USUAL_NAMES)


def find_header(rows: Sequence[Row]) -> tuple[int | None, int]:
    """The index of the upper header row, if there are two, and of the header itself.

    `rows` are the first rows of a sheet, all of one length, and not all empty.
    """
    if len(rows) > 2 and rows[2][0].startswith(
        QUALTRICS
    ):  # its first row only numbers the questions
        return None, 1
    first = _first_full_row(rows)
    if first + 1 < len(rows) and _names_the_parts(rows[first], rows[first + 1]):
        return first, first + 1
    if first > 0 and _spans_columns(rows[first - 1], rows[first]):
        return first - 1, first
    return None, first


def _filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row) if cell]


def _is_note(row: Row) -> bool:
    """A comment, or a line such as "Exported on:, 3 May"."""
    cells = [cell for cell in row if cell]
    return bool(re.match(r"#\s*\w.* \w|# \w", cells[0]) and not usual_names(row[1:])) or (
        len(cells) == 2 and cells[0].endswith(":") and not cells[1].endswith(":")
    )


def _first_full_row(rows: Sequence[Row]) -> int:
    used = [index for index, row in enumerate(rows) if any(row)]
    used = [index for index in used if not _is_note(rows[index])] or used
    width = max(len(_filled(rows[index])) for index in used)
    full = next(index for index in used if len(_filled(rows[index])) * 2 > width)
    named = next((index for index in used[:20] if usual_names(rows[index]) > 1), None)
    if named is not None and (
        named < full or len(_filled(rows[full])) <= len(_filled(rows[named]))
    ):
        return named
    # A header that leaves its last columns unnamed, with nothing like another header below it.
    for index in reversed(range(full)):
        if index not in used or usual_names(rows[index + 1]):
            break
        if usual_names(rows[index][:1]) and len(_filled(rows[index])) > 1:
            return index
    # Two narrow columns of notes, set apart from the table by an empty row.
    if len(_filled(rows[full])) == 2:
        for index in used[: len(used) // 2 + 1][:10]:
            apart = index > full and not any(rows[index - 1])
            if apart and usual_names(rows[index]) and len(_filled(rows[index])) >= width:
                return index
    return full


def _names_the_parts(upper: Row, lower: Row) -> bool:
    """Whether `lower` names the columns that a heading in `upper` stretches over."""
    start = _filled(upper)[0]
    parts = [
        lower[index]
        for index in range(start + 1, len(upper))
        if lower[index] and upper[index] in ("", upper[index - 1])
    ]
    if not parts or not all(len(part) > 1 and re.search(r"[^\W\d]", part) for part in parts):
        return False
    if usual_names(lower) > usual_names(upper):
        return True
    return lower[start] in ("", upper[start]) and not any(lower[:start])


def _spans_columns(upper: Row, lower: Row) -> bool:
    """Whether `upper` holds headings over groups of columns, and not a title."""
    filled = _filled(upper)
    if not filled or _is_note(upper):
        return False
    start = _filled(lower)[0]
    one_heading = filled[-1] == start + 1 and (len(filled) == 1 or usual_names(upper) > 0)
    return filled[-1] > start + 1 or (one_heading and len(_filled(lower)) > 2)
