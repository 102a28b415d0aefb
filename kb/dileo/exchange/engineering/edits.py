"""The edits that a renaming or a merge makes to a study's files."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from dileo.core.workspace import Workspace
from dileo.model.errors import DileoError
from dileo.readers.grids import WORKBOOK_SUFFIXES
from dileo.readers.ontology import read_ontology
from dileo.readers.tables import SUFFIXES, read_table
from dileo_ontology.editing import Source, UneditableError, merged, merged_triples, renamed
from dileo_ontology.imports import CATALOG
from dileo_ontology.labels import local_name
from dileo_ontology.syntaxes.parsed import Parsed
from dileo_ontology.vocabulary import FACET, SKOS

_RECORD = re.compile(r'(?:[^"\r\n]++|"[^"]*+"|")*+(?:\r\n?|\n|\Z)')


def ontology_files(workspace: Workspace, old: str, new: str, *, merge: bool) -> dict[Path, bytes]:
    """The ontology, its imports inside the study, and the study's own shapes."""
    main, *imports = workspace.ontology.files
    inside = [
        path for path in imports if path.is_relative_to(workspace.folder) and path.name != CATALOG
    ]
    contents = {}
    for path in (main, *inside, *workspace.settings.shapes):
        try:
            contents[path] = _edited(path, old, new, merge=merge)
        except UneditableError as error:
            raise DileoError(
                f"{path}: {error}. Make the change in your editor, "
                "then run this again to move the annotations"
            ) from error
    return contents


def _edited(path: Path, old: str, new: str, *, merge: bool) -> bytes:
    suffix = path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        raise UneditableError("dileo does not edit workbooks")
    if suffix in SUFFIXES:
        source = Source(path.read_bytes(), partial(read_scheme, path.name))
        return _merged_scheme(path, source, old, new) if merge else renamed(source, old, new)
    return (merged if merge else renamed)(Source(path.read_bytes()), old, new)


def read_scheme(name: str, data: bytes) -> Parsed:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(data)
        try:
            triples = read_ontology(Path(folder, name)).triples
        except DileoError as error:
            raise UneditableError("the sheet would no longer be a scheme") from error
    return Parsed([t for t in triples if t.predicate.value != FACET])  # a merge may renumber them


def records_of(sheet: str) -> list[str]:
    """Its rows as they are written, each with its line end."""
    return _RECORD.findall(sheet)


def _merged_scheme(path: Path, source: Source, old: str, into: str) -> bytes:
    """Drop the rows of `old`, then name `into` wherever `old` is still a parent."""
    own = _rows_of(path, local_name(old))
    rows = [row for number, row in enumerate(records_of(source.text), 1) if number not in own]
    shortened = Source(source.encode("".join(rows)), source.reader)
    result = Source(renamed(shortened, old, into))
    expected = merged_triples(source.read(source.text).triples, old, into)
    in_a_scheme = (t for t in expected if t.predicate.value != SKOS + "altLabel")
    return source.verified(result.text, in_a_scheme)


def _rows_of(path: Path, name: str) -> set[int]:
    table, names = read_table(path), {term.name for term in read_ontology(path).classes.values()}
    columns = (table.column(number) for number in range(len(table.header)))
    classes = max(columns, key=lambda cells: len(names.intersection(cells)))
    return {number for number, cell in zip(table.numbers, classes, strict=True) if cell == name}


def settings_file(workspace: Workspace, facets: Sequence[str]) -> dict[Path, bytes]:
    settings = workspace.settings
    if tuple(facets) == settings.facets:
        return {}
    return {settings.path: settings.with_values({"facets": list(dict.fromkeys(facets))})}
