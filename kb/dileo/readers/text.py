"""Bytes to text, for every reader."""

from pathlib import Path

from dileo.model import limits
from dileo.model.errors import DileoError

# What editors and spreadsheets save in the languages that dileo reads. With fewer candidates,
# a short file is less often taken for something exotic.
_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "cp1252",
    "cp1250",
    "cp1251",
)


def read_text(path: Path, limit: int = limits.FILE_BYTES) -> str:
    """The text of a file, without a byte-order mark and with its line ends as they are."""
    import chardet

    limits.check_file(path, limit)
    data = path.read_bytes()
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    try:
        return data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise DileoError(
            f"{path}: this is not text in a known encoding; save it as UTF-8"
        ) from error
