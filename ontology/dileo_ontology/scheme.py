"""A coding scheme, kept as a table of classes, their parents and fields, as an ontology."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Literal, Triple

from dileo_ontology.errors import OntologyError, UnknownTermError
from dileo_ontology.index import triple
from dileo_ontology.labels import as_local_part
from dileo_ontology.ontology import Ontology
from dileo_ontology.vocabulary import (
    CLASS,
    DEFINITION,
    DOMAIN,
    DS,
    FACET,
    LABEL,
    OWL,
    RANGE,
    SUBCLASS,
    TYPE,
    XSD,
)

SCHEME = "https://w3id.org/dileo/scheme#"
_Row = tuple[int, *tuple[str | None, ...]]
FIELD_TYPES = {
    **dict.fromkeys(("number", "numeric", "decimal", "float", "double"), XSD + "decimal"),
    **dict.fromkeys(("integer", "int", "whole number"), XSD + "integer"),
    **dict.fromkeys(("count", "nonnegativeinteger"), XSD + "nonNegativeInteger"),
    "positiveinteger": XSD + "positiveInteger",
    "date": XSD + "date",
    **dict.fromkeys(("text", "free text", "string"), XSD + "string"),
    **dict.fromkeys(("boolean", "yes/no"), XSD + "boolean"),
}
_CLASS_TYPES = ("class", "facet", "code", "category")


class SchemeRow(NamedTuple):
    number: int
    name: str
    parent: str | None = None
    label: str | None = None
    definition: str | None = None
    type: str | None = None  # one of FIELD_TYPES makes the row a field

    @property
    def datatype(self) -> str | None:
        return FIELD_TYPES.get((self.type or "").casefold().removeprefix("xsd:"))


def scheme_iri(name: str) -> str:
    return SCHEME + as_local_part(name)


def from_scheme(
    rows: Iterable[_Row], *, source: str | Path, facets: Sequence[str] = ()
) -> Ontology:
    """A class has several parents on several rows, or in one cell between `;` or `|`.

    A field's parent is the class whose annotations have it; with none, it is the paper's.
    """
    filled = [
        SchemeRow(number, *((cell or "").strip() for cell in cells))
        for number, *cells in rows
        if any(cell and cell.strip() for cell in cells)
    ]
    faults = [f"{source}, row {row.number}: the class is empty" for row in filled if not row.name]
    faults += _field_faults(filled, source)
    if faults or not filled:
        raise OntologyError("\n".join(faults) or f"{source}: the scheme has no classes")
    triples = [statement for row in filled for statement in _describe(row)]
    listed = Ontology(triples, prefixes={})
    warnings: dict[str, str] = {}
    for row in filled:
        for parent in _parents(row, listed):
            try:
                iri = listed.find_class(parent).iri
            except UnknownTermError as error:
                iri = scheme_iri(parent)
                if row.datatype and parent.casefold() == "paper":
                    continue
                if parent not in warnings and (meant := _mistyped(parent, listed, filled)):
                    hint = f"no class is named {parent!r}; did you mean {meant!r}?"
                    faults.append(f"{source}, row {row.number}: {hint}")
                warning = f"the parent has no row of its own, so it is a top class ({error})"
                warnings.setdefault(parent, f"{source}, row {row.number}: {warning}")
            triples.append(triple(scheme_iri(row.name), DOMAIN if row.datatype else SUBCLASS, iri))
            triples.append(triple(iri, TYPE, CLASS))
    if faults:
        raise OntologyError("\n".join(faults))
    return Ontology(
        triples + _facet_marks(triples),
        prefixes={"scheme": SCHEME, "ds": DS},
        files=[source] if isinstance(source, Path) else [],
        warnings=list(warnings.values()),
        facets=facets,
    )


def _field_faults(rows: Sequence[SchemeRow], source: str | Path) -> Iterator[str]:
    fields = Counter(row.name for row in rows if row.datatype)
    named = Counter(row.name for row in rows)
    for row in rows:
        where = f"{source}, row {row.number}"
        if row.name in fields and (named[row.name] > 1 or re.search("[;|]", row.parent or "")):
            yield f"{where}: the field {row.name!r} takes one row, and one parent at most"
        elif fields and row.type and not row.datatype and row.type.casefold() not in _CLASS_TYPES:
            yield f"{where}: {row.type!r} is no type; write number, integer, date, text or boolean"


def _mistyped(parent: str, listed: Ontology, rows: Sequence[SchemeRow]) -> str | None:
    """The class with a row of which a parent without one is a misspelling."""
    children = {scheme_iri(row.name) for row in rows if row.parent == parent}
    names = {
        re.sub(r"[\W_]", "", text.casefold()): text
        for term in listed.classes.values()
        if term.iri not in children
        for text in (term.label, term.name)
    }
    typed = re.sub(r"[\W_]", "", parent.casefold())
    alike = [n for n in names if re.findall(r"\d+", n) == re.findall(r"\d+", typed)]
    close = get_close_matches(typed, alike, n=1, cutoff=0.9)
    return names[close[0]] if close else None


def _facet_marks(triples: list[Triple]) -> list[Triple]:
    """The top classes are the facets, in the order of their rows."""
    unmarked = Ontology(triples, prefixes={})
    roots = set(unmarked.roots)
    in_order = (iri for iri in unmarked.index.by_subject(TYPE) if iri in roots)
    return [triple(iri, FACET, Literal(place)) for place, iri in enumerate(in_order, 1)]


def _describe(row: SchemeRow) -> Iterator[Triple]:
    iri = scheme_iri(row.name)
    yield triple(iri, TYPE, OWL + "DatatypeProperty" if row.datatype else CLASS)
    if row.datatype:
        yield triple(iri, RANGE, row.datatype)
    if row.label:
        yield triple(iri, LABEL, Literal(row.label))
    if row.definition:
        yield triple(iri, DEFINITION, Literal(row.definition))


def _parents(row: SchemeRow, listed: Ontology) -> list[str]:
    cell = row.parent or ""
    parts = [cell] if scheme_iri(cell) in listed.classes else re.split("[;|]", cell)
    return [part.strip() for part in parts if part.strip()]
