"""Comments on a workbook's cells are not read, and the user is told so."""

import re
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from dileo.model.errors import Problem

_PARTS = re.compile(r"xl/comments[^_]*\.xml|content\.xml")
# Not those in an xlsx file's first row, which explain a heading, as in dileo's own coding sheet.
_COMMENT = re.compile(rb'<comment [^<>]*ref="[A-Z]+(?!1")\d+"|<office:annotation[ >]')


def unread_comments(path: Path) -> list[Problem]:
    """Of a file that has been read, and so is within the limits."""
    if not is_zipfile(path):
        return []
    with ZipFile(path) as archive:
        parts = filter(_PARTS.fullmatch, archive.namelist())
        count = sum(len(_COMMENT.findall(archive.read(part))) for part in parts)
    unread = f"comments on cells are not read ({count:,}); to keep them, put them in a column"
    return [Problem(path.name, unread, "warning")] if count else []
