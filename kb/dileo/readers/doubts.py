"""Warnings about a file as a whole, whatever it holds."""

import re
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from dileo.model.errors import Problem
from dileo.readers.grids import is_workbook
from dileo.readers.text import guess_encoding

_COMMENT_PARTS = re.compile(r"xl/comments[^_]*\.xml|content\.xml")
# Not those in an xlsx file's first row, which explain a heading, as in dileo's own coding sheet.
_COMMENT = re.compile(rb'<comment [^<>]*ref="[A-Z]+(?!1")\d+"|<office:annotation[ >]')
_ALIKE = ("cp1250", "cp1252")
_SAME_IN_BOTH = bytes(
    n for n in range(256) if len({bytes([n]).decode(each, "replace") for each in _ALIKE}) == 1
)
_ENOUGH_LETTERS = 20


def doubts(path: Path) -> list[Problem]:
    """Of a file that has been read, and so is within the limits."""
    message = _unread_comments(path) if is_workbook(path) else _guessed_letters(path.read_bytes())
    return [Problem(path.name, message, "warning")] if message else []


def _unread_comments(path: Path) -> str | None:
    if not is_zipfile(path):
        return None
    with ZipFile(path) as archive:
        parts = filter(_COMMENT_PARTS.fullmatch, archive.namelist())
        count = sum(len(_COMMENT.findall(archive.read(part))) for part in parts)
    unread = f"comments on cells are not read ({count:,}); to keep them, put them in a column"
    return unread if count else None


def _guessed_letters(data: bytes) -> str | None:
    """A few letters cannot tell the Western code page from the Central European one."""
    unlike = data.translate(None, _SAME_IN_BOTH)
    if not 0 < len(unlike) < _ENOUGH_LETTERS or (encoding := guess_encoding(data)) not in _ALIKE:
        return None
    at = data.index(unlike[0])
    words = data[max(at - 10, 0) : at + 10].decode(encoding)
    return f"its encoding is a guess; if {words!r} is misread, save the file as UTF-8"
