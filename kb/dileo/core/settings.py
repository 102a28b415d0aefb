"""A study's `study.toml`."""

import copy
import functools
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dileo.model import files
from dileo.model.errors import DileoError

FILE_NAME = "study.toml"
_parsed = functools.lru_cache(maxsize=8)(tomllib.loads)


class Settings:
    """Read afresh at each use, so that an edit is noticed by a running server too."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.path = folder / FILE_NAME

    @property
    def title(self) -> str:
        return self._text("title", self._folder.name)

    @property
    def description(self) -> str:
        return self._text("description", "")

    @property
    def ontology(self) -> Path:
        return self._folder / self._text("ontology", "ontology.ttl")

    @property
    def facets(self) -> tuple[str, ...]:
        facets = self._read().get("facets", [])
        if not isinstance(facets, list) or not all(isinstance(name, str) for name in facets):
            raise DileoError(f'{self.path}: write the facets as a list, facets = ["A", "B"]')
        return tuple(facets)

    @property
    def shapes(self) -> tuple[Path, ...]:
        """The study's own SHACL files."""
        from dileo.readers import rdf

        found = (self._folder / "shapes").rglob("[!.]*")
        return tuple(sorted(path for path in found if path.suffix.lower() in rdf.SUFFIXES))

    def section(self, name: str) -> dict[str, Any]:
        section = self._read().get(name, {})
        if not isinstance(section, dict):
            raise DileoError(f"{self.path}: {name} must be a section, [{name}]")
        return copy.deepcopy(section)

    def save_section(self, name: str, values: Mapping[str, object]) -> None:
        self.save({name: dict(values)})

    def save(self, values: Mapping[str, object]) -> None:
        """Set some top-level keys, keeping the rest of the file and its comments."""
        import tomlkit

        self._read()
        document = tomlkit.parse(self.path.read_text(encoding="utf-8-sig"))
        document.update(values)
        files.write_text(self.path, tomlkit.dumps(document), edit=True)

    def _text(self, key: str, default: str) -> str:
        value = self._read().get(key, default)
        if not isinstance(value, str):
            raise DileoError(f"{self.path}: {key} must be text in quotes")
        return value

    def _read(self) -> dict[str, Any]:
        try:
            return _parsed(self.path.read_text(encoding="utf-8-sig"))
        except (FileNotFoundError, NotADirectoryError):
            raise DileoError(
                f"{self._folder} is not a study (it has no {FILE_NAME}); "
                "make one with `dileo init`, or name one with -C"
            ) from None
        except (ValueError, RecursionError) as error:
            raise DileoError(f"{self.path}: {error}") from error
