"""The files that documents were read from, in the study's folder `originals`.

A file is named by its content and never edited or deleted. So copies of a study join by putting
their files side by side, and undoing a removal finds the file still there.
"""

import hashlib
import re
from pathlib import Path

from dileo.model import files

_NAME = re.compile(r"[0-9a-f]{32}(\.[a-z0-9]{1,12})?")  # an import may state any name


def name_for(file: Path) -> str:
    """What the file is called once it is kept."""
    digest = _digest(file)
    return name if _NAME.fullmatch(name := digest + file.suffix.lower()) else digest


class Originals:
    def __init__(self, study: Path) -> None:
        self._folder = study / "originals"

    def keep(self, file: Path, name: str) -> None:
        if not (rules := self._folder / ".gitattributes").exists():
            files.write_text(rules, "* -text\n", edit=True)
        if not self.find(name):
            files.write_bytes(self._folder / name, file.read_bytes(), edit=True)

    def find(self, name: str) -> Path | None:
        """None also while a sync has brought only a part of the file."""
        path = self._folder / name
        whole = _NAME.fullmatch(name) and path.is_file() and name.startswith(_digest(path))
        return path if whole else None


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:32]
