"""The edit of a study's ontology file that adds classes or fields to it."""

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

from pyoxigraph import Literal, Triple

from dileo.core.workspace import Workspace
from dileo.exchange.engineering.edits import read_scheme, settings_file
from dileo.model import spreadsheets
from dileo.model.errors import DileoError
from dileo.readers.grids import WORKBOOK_SUFFIXES
from dileo.readers.ontology import scheme_table
from dileo.readers.tables import SUFFIXES
from dileo_ontology import Ontology, OntologyClass
from dileo_ontology.editing import Source, UneditableError, added, sibling_iri, term_triples
from dileo_ontology.index import TripleIndex, triple
from dileo_ontology.labels import local_name, split_iri
from dileo_ontology.scheme import FIELD_TYPES, SCHEME, scheme_iri
from dileo_ontology.vocabulary import FACET, TYPE


class NewTerm(NamedTuple):
    label: str
    definition: str | None = None
    type: str | None = None  # one of FIELD_TYPES makes it a field

    def triples(self, iri: str, parent: OntologyClass | None, label: str | None) -> list[Triple]:
        datatype = FIELD_TYPES.get(self.type or "")
        return term_triples(iri, parent.iri if parent else None, label, self.definition, datatype)


def with_terms(
    workspace: Workspace, parent: OntologyClass | None, terms: Sequence[NewTerm]
) -> tuple[dict[Path, bytes], list[str]]:
    """The files' new contents, and the IRIs of the terms. A class with no parent is a facet."""
    path, ontology = workspace.settings.ontology, workspace.ontology
    try:
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            raise UneditableError("dileo does not edit workbooks")
        if path.suffix.lower() in SUFFIXES:
            iris = _unused(ontology, parent, [scheme_iri(new.label) for new in terms], terms)
            content = _with_rows(path, parent, terms)
        else:
            source = Source(path.read_bytes())
            neighbour = _own_namespace(source, ontology, parent) + "x"
            iris = [_free_iri(ontology, neighbour, parent, new.label) for new in terms]
            new = zip(_unused(ontology, parent, iris, terms), terms, strict=True)
            triples = [t for iri, each in new for t in each.triples(iri, parent, each.label)]
            marks = _facet_marks(ontology, _facets(parent, iris, terms))
            content = added(source, triples + marks)
    except UneditableError as error:
        raise DileoError(f"{path}: {error}. Add it in your editor") from error
    chosen = workspace.settings.facets
    names = (local_name(iri) for iri in _facets(parent, iris, terms) if chosen)
    return {path: content, **settings_file(workspace, [*chosen, *names])}, iris


def _facets(parent: OntologyClass | None, iris: list[str], terms: Sequence[NewTerm]) -> list[str]:
    return [iri for iri, new in zip(iris, terms, strict=True) if not (parent or new.type)]


def _facet_marks(ontology: Ontology, iris: list[str]) -> list[Triple]:
    """After the other facets. Where none is marked, every top class is one."""
    marks = [mark.value for _, mark in ontology.index.pairs(FACET) if isinstance(mark, Literal)]
    if set(marks) <= {"false"}:
        return []
    last = max((int(mark) for mark in marks if mark.isdecimal()), default=0)
    return [triple(iri, FACET, Literal(place)) for place, iri in enumerate(iris, last + 1)]


def _name(label: str) -> str:
    """As OWL classes are usually named: "think aloud" is ThinkAloud."""
    return "".join(word[0].upper() + word[1:] for word in label.split()) if " " in label else label


def _free_iri(ontology: Ontology, neighbour: str, parent: OntologyClass | None, label: str) -> str:
    """A label that is used elsewhere, as "Other" will be, is named after its parent too."""
    iri = sibling_iri(neighbour, _name(label))
    namesake = next((c for c in ontology.classes if c.casefold() == iri.casefold()), None)
    if parent and namesake and ontology.facet_of(namesake) != ontology.facet_of(parent.iri):
        return sibling_iri(neighbour, _name(f"{parent.name} {label}"))
    return iri


def _own_namespace(source: Source, ontology: Ontology, parent: OntologyClass | None) -> str:
    """The parent's, unless that is an imported ontology's."""
    declared = TripleIndex(source.read(source.text).triples).by_subject(TYPE)
    own = Counter(split_iri(iri)[0] for iri in ontology.classes if iri in declared)
    usual = split_iri(parent.iri)[0] if parent else SCHEME
    return usual if usual in own or not own else own.most_common(1)[0][0]


def _unused(
    ontology: Ontology, parent: OntologyClass | None, iris: list[str], terms: Sequence[NewTerm]
) -> list[str]:
    taken = {iri.casefold() for iri in (*ontology.classes, *ontology.properties)}
    siblings = ontology.children(parent.iri) if parent else ontology.facets
    taken |= {ontology.classes[iri].label.casefold() for iri in siblings}
    taken |= {term.label.casefold() for term in ontology.properties.values() if term.kind == "data"}
    for iri, new in zip(iris, terms, strict=True):
        if not taken.isdisjoint((iri.casefold(), new.label.casefold())):
            raise DileoError(f"{new.label} exists already; give the new one another name")
        taken.add(iri.casefold())
    return iris


def _with_rows(path: Path, parent: OntologyClass | None, terms: Sequence[NewTerm]) -> bytes:
    """Rows at the end of a scheme sheet, with the separator that makes them read as meant.

    The sheet gains columns for definitions and types if it needs them.
    """
    table, (name_at, parent_at, _, definition_at, type_at) = scheme_table(path)
    if parent_at is None:
        raise UneditableError("it has no parent column")
    header = list(table.header)
    if definition_at is None and any(new.definition for new in terms):
        definition_at, header = len(header), [*header, "definition"]
    if type_at is None and any(new.type for new in terms):
        type_at, header = len(header), [*header, "type"]
    source = Source(path.read_bytes(), partial(read_scheme, path.name))
    expected, rows = list(source.read(source.text).triples), []
    for new in terms:
        expected += new.triples(scheme_iri(new.label), parent, None)
        cells = {name_at: new.label, parent_at: parent.name if parent else ""}
        cells |= {definition_at: new.definition or "", type_at: new.type or ""}
        rows.append([spreadsheets.guard(cells.get(at, "")) for at in range(len(header))])
    newline = (re.search("\r\n?|\n", source.text) or "\n")[0]
    for separator in ",;\t|":
        lines = source.text.rstrip("\r\n").split(newline)
        if table.header_number <= len(lines):
            gained = header[len(table.header) :]
            lines[table.header_number - 1] += "".join(separator + name for name in gained)
        text = io.StringIO()
        csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
        with contextlib.suppress(UneditableError):
            return source.verified(newline.join([*lines, text.getvalue()]), expected)
    raise UneditableError("a row at its end would not be read as meant")
