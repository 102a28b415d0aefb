"""The largest inputs that are accepted. Anything larger is refused before it is read."""

import zipfile
import zlib
from collections.abc import Iterator
from itertools import accumulate, chain
from pathlib import Path

from dileo.model.errors import DileoError, LimitError

MB = 1024 * 1024
FILE_BYTES = 2048 * MB
CHANGE_BYTES = 16_384 * MB  # of text, in one file of the history
DOCUMENT_BYTES = 200 * MB
UPLOAD_BYTES = 100 * MB
EXPANDED_ARCHIVE_BYTES = 1024 * MB
SPARSE_CELLS = 5_000_000  # that a table may span, however small its file
COLUMNS = 16_384
CELL_CHARACTERS = 1_000_000
REPEATED_CHARACTERS = 100_000_000  # that an ods file's repeated cells stand for
PDF_PAGES = 2000
QUERY_CHARACTERS = 10_000_000
QUERY_NESTING = 100
QUERY_BYTES = 4096 * MB  # of memory, for one query to the server
QUERIES_AT_ONCE = 24


def check_file(path: Path, limit: int = FILE_BYTES) -> None:
    """Refuse a path that is no file, or a file of more than `limit` bytes."""
    if not path.is_file():
        raise DileoError(f"{path}: {'this is not a file' if path.exists() else 'no such file'}")
    size = path.stat().st_size
    if size > limit:
        raise LimitError(f"{path}: {size // MB} MB is over the limit of {limit // MB} MB")


def check_archive(path: Path) -> None:
    """Refuse an xlsx, ods or docx file that would unpack to too much."""
    try:
        with zipfile.ZipFile(path) as archive:
            stated = sum(member.file_size for member in archive.infolist())
            sizes = chain([stated], accumulate(_unpacked_sizes(archive)))
            too_much = any(size > EXPANDED_ARCHIVE_BYTES for size in sizes)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
        raise DileoError(f"{path}: the file is damaged or encrypted ({error})") from error
    if too_much:
        raise LimitError(f"{path}: it unpacks to more than {EXPANDED_ARCHIVE_BYTES // MB} MB")


def _unpacked_sizes(archive: zipfile.ZipFile) -> Iterator[int]:
    """Of each piece as it really unpacks, since not every reader stops at the stated size."""
    for member in archive.infolist():
        member.file_size = 2 * EXPANDED_ARCHIVE_BYTES
        with archive.open(member) as packed:
            while piece := packed.read(MB):
                yield len(piece)


def check_cells(path: Path, rows: int, columns: int, size: int) -> None:
    """Refuse a table that spans far more cells than its `size` in bytes can fill."""
    if columns > COLUMNS:
        raise LimitError(f"{path}: {columns:,} columns are over the limit of {COLUMNS:,}")
    if rows * columns > max(SPARSE_CELLS, size):
        raise LimitError(
            f"{path}: {rows:,} rows by {columns:,} columns, nearly all empty or repeated, are over "
            f"the limit of {SPARSE_CELLS:,} cells; is there a stray cell far from the table?"
        )
