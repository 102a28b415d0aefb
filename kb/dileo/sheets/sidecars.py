"""The files that are kept beside a sheet: its mapping and its inferred ontology.

Each begins with a checksum of the rest. While that holds, the file is only a record of the last
proposal and is renewed; once someone has edited it, it is theirs and is never written over.
"""

import hashlib
from pathlib import Path

from dileo.model import files
from dileo.model.errors import DileoError
from dileo.readers.text import read_text


def mapping_path(sheet: Path) -> Path:
    return sheet.with_name(f"{sheet.stem}.mapping.toml")


def ontology_path(sheet: Path) -> Path:
    return sheet.with_name(f"{sheet.stem}.ontology.ttl")


def edited_mapping(sheet: Path) -> Path | None:
    path = mapping_path(sheet)
    return path if is_edited(path) else None


def is_edited(path: Path) -> bool:
    if not path.exists():
        return False
    text = read_text(path).replace("\r\n", "\n")
    return text != _signed(text.partition("\n")[2])


def keep(path: Path, text: str) -> str:
    """Save a proposal, and say in a few words what became of it."""
    try:
        if is_edited(path):
            return f"not saved, as {path} has been edited"
        if not path.exists() or read_text(path) != _signed(text):
            if not path.parent.stat().st_mode & 0o222:  # the system would let root write anyway
                return "not saved, as the sheet's folder is read-only"
            files.write_text(path, _signed(text), edit=True)
    except (DileoError, OSError) as error:
        return f"not saved ({error})"
    return f"saved as {path}"


def _signed(text: str) -> str:
    checksum = hashlib.sha256(text.encode()).hexdigest()[:8]
    return (
        f"# Proposed by dileo ({checksum}). Once you edit this file, it is left as it is.\n{text}"
    )
