"""Classified and parsed ontologies, kept in the user's cache folder between commands.

An entry is named by a hash of what it was made from, so it cannot go out of date, and any may be
deleted. Entries are pickles, which is why they are not kept in a study: that may be a stranger's.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import pickle
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyoxigraph import RdfFormat, Triple, parse, serialize

from dileo_ontology.cache_folder import cache_folder
from dileo_ontology.imports import DILEO
from dileo_ontology.index import TripleIndex
from dileo_ontology.ontology import Ontology
from dileo_ontology.syntaxes import SUFFIXES
from dileo_ontology.terms import Classification

if TYPE_CHECKING:
    from dileo_ontology.reasoning.logic import Logic

_WORTH_KEEPING = 3_000  # statements; fewer are parsed as quickly as they are read back
_MOST_ENTRIES = {"classification": 500, "ontology": 20}
_PARTS = """prefixes files warnings classes stated_classes paper_classes properties undeclared
facets title description digest individuals individual_types annotation_properties logic
classification roots former_ids marks infers_annotations""".split()


def cached_classification(digest: str, logic: Callable[[], Logic]) -> Classification:
    path = _entry("classification", digest)
    if isinstance(kept := _load(path), Classification):
        return kept
    from dileo_ontology.reasoning.classification import classify, is_taxonomy

    if is_taxonomy(logic()):
        return Classification()
    _save(path, found := classify(logic()))
    return found


def cached_ontology(path: Path, facets: Sequence[str], read: Callable[[], Ontology]) -> Ontology:
    """The classified ontology of a file. `read` parses it, if it is small or has been edited."""
    before = _fingerprint([path])
    entry = _entry("ontology", os.path.abspath(path), str(path), before, *facets)
    if kept := _load(entry):
        fingerprint, parts = kept
        ontology = StoredOntology(parts)
        if fingerprint == _imports_fingerprint(path, ontology):
            return ontology
    stated = read()
    fingerprint = _imports_fingerprint(path, stated)
    classified = stated.classified()
    if len(stated.triples) >= _WORTH_KEEPING and before == _fingerprint([path]):
        parts = {name: pickle.dumps(getattr(classified, name)) for name in _PARTS}
        parts["triples"] = serialize(stated.triples, format=RdfFormat.N_TRIPLES) or b""
        _save(entry, (fingerprint, parts))
    return classified


class StoredOntology(Ontology):
    """Each part is unpacked when it is first used, and most commands use few."""

    def __init__(self, parts: dict[str, bytes]) -> None:
        self._parts = parts
        self.is_classified = True

    @cached_property
    def triples(self) -> list[Triple]:  # type: ignore[override]
        return [quad.triple for quad in parse(self._parts["triples"], RdfFormat.N_TRIPLES)]

    @cached_property
    def index(self) -> TripleIndex:  # type: ignore[override]
        return TripleIndex(self.triples)


def _add_part(name: str) -> None:
    part = cached_property(lambda self: pickle.loads(self._parts[name]))
    part.__set_name__(StoredOntology, name)
    setattr(StoredOntology, name, part)


for _name in _PARTS:
    _add_part(_name)


def _imports_fingerprint(path: Path, ontology: Ontology) -> str:
    """An import that was not found may be any file that turns up beside the ontology."""
    beside = [*path.parent.glob("*"), *path.parent.glob("imports/*")] if ontology.warnings else []
    candidates = sorted(file for file in beside if file.suffix.lower() in SUFFIXES)
    return _fingerprint(file for file in (*ontology.files, *candidates) if file != path)


def _fingerprint(files: Iterable[Path]) -> str:
    hashed = hashlib.sha256()
    for file in files:
        with contextlib.suppress(OSError), file.open("rb") as content:
            hashed.update(os.fsencode(file) + hashlib.file_digest(content, "sha256").digest())
    return hashed.hexdigest()


@cache
def _code_version() -> str:
    """Another release, or an edit to this one, may read the same file otherwise."""
    here = Path(__file__).parent
    code = b"".join(file.read_bytes() for file in (DILEO, *sorted(here.rglob("*.py"))))
    return hashlib.sha256(code).hexdigest()


def _entry(kind: str, *key: str) -> Path:
    name = hashlib.sha256(repr((_code_version(), key)).encode()).hexdigest()[:32]
    return cache_folder() / kind / name


def _load(path: Path) -> Any:
    with contextlib.suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
        return pickle.loads(path.read_bytes())
    return None


def _save(path: Path, value: object) -> None:
    """A full disk or a read-only home costs only time."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            pickle.dump(value, file)
        os.replace(file.name, path)
        oldest_first = sorted(path.parent.iterdir(), key=os.path.getmtime)
        for old in oldest_first[: -_MOST_ENTRIES[path.parent.name]]:
            old.unlink()
