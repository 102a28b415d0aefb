"""A coding scheme, kept as a table of classes and their parents, as an ontology."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Literal, Triple

from dileo_ontology.errors import OntologyError, UnknownTermError
from dileo_ontology.index import triple
from dileo_ontology.ontology import Ontology
from dileo_ontology.vocabulary import CLASS, DEFINITION, DS, FACET, LABEL, SUBCLASS, TYPE
from dileo_ontology.wording import as_local_part

SCHEME = "https://w3id.org/dileo/scheme#"
_Row = tuple[int, str | None, str | None, str | None, str | None]


class SchemeRow(NamedTuple):
    number: int
    name: str
    parent: str | None = None
    label: str | None = None
    definition: str | None = None


def scheme_iri(name: str) -> str:
    return SCHEME + as_local_part(name)


def from_scheme(
    rows: Iterable[_Row], *, source: str | Path, facets: Sequence[str] = ()
) -> Ontology:
    """A class has several parents on several rows, or in one cell between `;` or `|`."""
    filled = [
        SchemeRow(number, *((cell or "").strip() for cell in cells))
        for number, *cells in rows
        if any(cell and cell.strip() for cell in cells)
    ]
    faults = [f"{source}, row {row.number}: the class is empty" for row in filled if not row.name]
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
                warning = f"the parent has no row of its own, so it is a top class ({error})"
                warnings.setdefault(parent, f"{source}, row {row.number}: {warning}")
            triples.append(triple(scheme_iri(row.name), SUBCLASS, iri))
            triples.append(triple(iri, TYPE, CLASS))
    return Ontology(
        triples + _facet_marks(triples),
        prefixes={"scheme": SCHEME, "ds": DS},
        files=[source] if isinstance(source, Path) else [],
        warnings=list(warnings.values()),
        facets=facets,
    )


def _facet_marks(triples: list[Triple]) -> list[Triple]:
    """The top classes are the facets, in the order of their rows."""
    unmarked = Ontology(triples, prefixes={})
    roots = set(unmarked.roots)
    in_order = (iri for iri in unmarked.index.by_subject(TYPE) if iri in roots)
    return [triple(iri, FACET, Literal(place)) for place, iri in enumerate(in_order, 1)]


def _describe(row: SchemeRow) -> Iterator[Triple]:
    iri = scheme_iri(row.name)
    yield triple(iri, TYPE, CLASS)
    if row.label:
        yield triple(iri, LABEL, Literal(row.label))
    if row.definition:
        yield triple(iri, DEFINITION, Literal(row.definition))


def _parents(row: SchemeRow, listed: Ontology) -> list[str]:
    cell = row.parent or ""
    parts = [cell] if scheme_iri(cell) in listed.classes else re.split("[;|]", cell)
    return [part.strip() for part in parts if part.strip()]
