"""The declarations that make an export OWL 2 DL, which Protégé and reasoners need."""

from collections.abc import Iterable, Iterator

import pyoxigraph as ox

from dileo.core.store.database import Database
from dileo.model import nodes, terms
from dileo.model.terms import DEFAULT, Triple
from dileo.model.vocabulary import OWL, PREFIXES, TYPE
from dileo_ontology import DILEO, Ontology
from dileo_ontology.vocabulary import BUILT_IN, DC, OBO_IN_OWL

_VOCABULARIES = (*PREFIXES.values(), DC, OBO_IN_OWL)


def declarations(db: Database, ontology: Ontology, more: Iterable[Triple]) -> Iterator[Triple]:
    """Of the standard terms that the default graph or `more` uses, and the ontology lacks."""
    statements = map(nodes.quad, ox.parse(path=DILEO.with_name("study.ttl")))
    own = {s: o for s, p, o, _ in statements if p == TYPE and o.endswith(("Property>", "Class>"))}
    logic, types = ontology.logic, db.select("SELECT DISTINCT ?kind { ?s a ?kind }")
    used = dict.fromkeys(
        [*db.predicates(DEFAULT), *(p for _, p, _ in more)], OWL.AnnotationProperty
    )
    used |= {term: own.get(term, kind) for term, kind in used.items()}
    for some, kind in (
        (logic.object_properties, OWL.ObjectProperty),
        (logic.data_properties, OWL.DatatypeProperty),
        ([*logic.classes, *(kind for (kind,) in types)], OWL.Class),
    ):
        used |= dict.fromkeys(some, kind)
    declared = ontology.index.by_subject(terms.value(TYPE))
    for term, kind in sorted(used.items()):
        iri = terms.value(term)
        if iri.startswith(_VOCABULARIES) and not iri.startswith(BUILT_IN) and iri not in declared:
            yield term, TYPE, kind
