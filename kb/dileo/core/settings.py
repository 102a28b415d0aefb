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

    def save(self, values: Mapping[str, object]) -> None:
        self._read()
        files.write_bytes(self.path, self.with_values(values), edit=True)

    def with_values(self, values: Mapping[str, object]) -> bytes:
        """What the file would be with these top-level keys set."""
        return edited(self.path.read_text(encoding="utf-8-sig"), values)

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


def edited(text: str, values: Mapping[str, object]) -> bytes:
    """Settings with some top-level keys set, or with None removed. Their comments stay."""
    import tomlkit

    document = tomlkit.parse(text)
    for key, value in values.items():
        if value is None:
            document.pop(key, None)
        else:
            document[key] = value
    return tomlkit.dumps(document).encode()
