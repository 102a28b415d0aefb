"""The largest inputs that are accepted. Anything larger is refused before it is read."""

import zipfile
from pathlib import Path

from dileo.errors import DileoError, LimitError

MB = 1024 * 1024
FILE_BYTES = 2048 * MB
DOCUMENT_BYTES = 200 * MB
UPLOAD_BYTES = 100 * MB
EXPANDED_ARCHIVE_BYTES = 1024 * MB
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
    """Refuse an xlsx or docx file that would unpack to too much."""
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile as error:
        raise DileoError(f"{path}: the file is damaged or encrypted ({error})") from error
    if size > EXPANDED_ARCHIVE_BYTES:
        raise LimitError(
            f"{path}: it unpacks to {size // MB} MB, "
            f"over the limit of {EXPANDED_ARCHIVE_BYTES // MB} MB"
        )
