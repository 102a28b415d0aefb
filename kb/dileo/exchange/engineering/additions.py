"""The edit of a study's ontology file that adds classes to it."""

from __future__ import annotations

import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dileo.core.workspace import Workspace
from dileo.exchange.engineering.edits import read_scheme
from dileo.model import spreadsheets
from dileo.model.errors import DileoError
from dileo.readers.grids import WORKBOOK_SUFFIXES
from dileo.readers.ontology import scheme_table
from dileo.readers.tables import SUFFIXES
from dileo_ontology import Ontology, OntologyClass
from dileo_ontology.editing import Source, UneditableError, added, class_triples, sibling_iri
from dileo_ontology.index import TripleIndex
from dileo_ontology.labels import split_iri
from dileo_ontology.scheme import scheme_iri
from dileo_ontology.vocabulary import TYPE


class NewClass(NamedTuple):
    label: str
    definition: str | None = None


def with_classes(
    workspace: Workspace, parent: OntologyClass, classes: Sequence[NewClass]
) -> tuple[dict[Path, bytes], list[str]]:
    """The file's new content, and the IRIs of the new classes."""
    path, ontology = workspace.settings.ontology, workspace.ontology
    try:
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            raise UneditableError("dileo does not edit workbooks")
        if path.suffix.lower() in SUFFIXES:
            iris = _unused(ontology, parent, [scheme_iri(new.label) for new in classes], classes)
            return {path: _with_rows(path, parent, classes)}, iris
        source = Source(path.read_bytes())
        neighbour = _own_namespace(source, ontology, parent) + "x"
        iris = [sibling_iri(neighbour, _name(new.label)) for new in classes]
        new = zip(_unused(ontology, parent, iris, classes), classes, strict=True)
        triples = [t for iri, each in new for t in class_triples(iri, parent.iri, *each)]
        return {path: added(source, triples)}, iris
    except UneditableError as error:
        raise DileoError(f"{path}: {error}. Add the class in your editor") from error


def _name(label: str) -> str:
    """As OWL classes are usually named: "think aloud" is ThinkAloud."""
    return "".join(word[0].upper() + word[1:] for word in label.split()) if " " in label else label


def _own_namespace(source: Source, ontology: Ontology, parent: OntologyClass) -> str:
    """The parent's, unless that is an imported ontology's."""
    declared = TripleIndex(source.read(source.text).triples).by_subject(TYPE)
    own = Counter(split_iri(iri)[0] for iri in ontology.classes if iri in declared)
    usual = split_iri(parent.iri)[0]
    return usual if usual in own or not own else own.most_common(1)[0][0]


def _unused(
    ontology: Ontology, parent: OntologyClass, iris: list[str], classes: Sequence[NewClass]
) -> list[str]:
    taken = {iri.casefold() for iri in (*ontology.classes, *ontology.properties)}
    taken |= {ontology.classes[iri].label.casefold() for iri in ontology.children(parent.iri)}
    for iri, new in zip(iris, classes, strict=True):
        if not taken.isdisjoint((iri.casefold(), new.label.casefold())):
            raise DileoError(f"{new.label} exists already; give the new class another name")
        taken.add(iri.casefold())
    return iris


def _with_rows(path: Path, parent: OntologyClass, classes: Sequence[NewClass]) -> bytes:
    """Rows at the end of a scheme sheet, with the separator that makes them read as meant.

    The sheet gains a column for definitions if it needs one.
    """
    table, (name_at, parent_at, _, definition_at, *_) = scheme_table(path)
    if parent_at is None:
        raise UneditableError("it has no parent column")
    header = table.header
    if widened := definition_at is None and any(new.definition for new in classes):
        definition_at, header = len(header), (*header, "definition")
    source = Source(path.read_bytes(), partial(read_scheme, path.name))
    expected, rows = list(source.read(source.text).triples), []
    for label, definition in classes:
        expected += class_triples(scheme_iri(label), parent.iri, None, definition)
        cells = {name_at: label, parent_at: parent.name, definition_at: definition or ""}
        rows.append([spreadsheets.guard(cells.get(at, "")) for at in range(len(header))])
    newline = (re.search("\r\n?|\n", source.text) or "\n")[0]
    for separator in ",;\t|":
        lines = source.text.rstrip("\r\n").split(newline)
        if widened and table.header_number <= len(lines):
            lines[table.header_number - 1] += f"{separator}definition"
        text = io.StringIO()
        csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
        with contextlib.suppress(UneditableError):
            return source.verified(newline.join([*lines, text.getvalue()]), expected)
    raise UneditableError("a row at its end would not be read as this class")
