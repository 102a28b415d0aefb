"""Uploaded sheets that wait, outside the study, until someone has checked how they are read."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from dileo.model import files


@dataclass(frozen=True)
class WaitingSheet:
    path: Path

    @property
    def key(self) -> str:
        return self.path.parents[1].name

    def mapping_path(self, *, new_scheme: bool) -> Path:
        """One for each kind of scheme, since a mapping names its facets."""
        folder = self.path.parents[1] / ("new-scheme" if new_scheme else "study-scheme")
        return folder / f"{self.path.stem}.mapping.toml"

    def mapping(self, *, new_scheme: bool) -> Path | None:
        path = self.mapping_path(new_scheme=new_scheme)
        return path if path.exists() else None

    def discard(self) -> None:
        shutil.rmtree(self.path.parents[1], ignore_errors=True)


class WaitingSheets:
    def __init__(self, cache: Path) -> None:
        self._folder = cache / "uploads"

    def add(self, source: Path) -> WaitingSheet:
        """The same file again is the same sheet, with its corrections."""
        content = source.read_bytes()
        key = hashlib.sha256(os.fsencode(source.name) + content).hexdigest()[:16]
        files.write_bytes(path := self._folder / key / "sheet" / source.name, content)
        return WaitingSheet(path)

    def all(self) -> list[WaitingSheet]:
        found = self._folder.glob("*/sheet/[!.]*")
        return [WaitingSheet(path) for path in sorted(found, key=lambda path: path.name)]

    def get(self, key: str) -> WaitingSheet | None:
        return next((sheet for sheet in self.all() if sheet.key == key), None)
