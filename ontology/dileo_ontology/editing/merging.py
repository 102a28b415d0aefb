"""Merging one class into another, in Turtle or RDF/XML."""

from collections.abc import Iterator

from pyoxigraph import BlankNode, Literal, Triple

from dileo_ontology.axioms import Axiom, Axioms
from dileo_ontology.editing.layouts import layout_of
from dileo_ontology.editing.renaming import substituted
from dileo_ontology.editing.source import Source, edited, meaning
from dileo_ontology.index import Node, TripleIndex, list_triples, triple
from dileo_ontology.labels import split_iri
from dileo_ontology.vocabulary import LABEL, OWL, SKOS, SUBCLASS, TYPE

_WORDS = (LABEL, SKOS + "prefLabel", SKOS + "altLabel")
_PLACE_IN_THE_HIERARCHY = (SKOS + "narrower", SKOS + "hasTopConcept", OWL + "disjointWith")
_ANNOTATED = ("Source", "Property", "Target")
_DISJOINT_LISTS = (OWL + "members", OWL + "disjointUnionOf")


def merged(source: Source, old: str, into: str) -> bytes:
    """The file without the class `old`. Only the statements that mention it are written anew."""
    text = source.text
    whole = source.read(text)
    if not any(old in statement for statement in TripleIndex(whole.triples)):
        return source.data
    layout = layout_of(source, whole.prefixes)
    edits = []
    for block in layout.blocks():
        if split_iri(old)[1] in text[block.start : block.end]:
            before = source.read(layout.alone(block)).triples
            after = merged_triples(before, old, into)
            if meaning(after) != meaning(before):
                edits.append((block.start, block.end, layout.written(block, after)))
    return source.verified(edited(text, edits), merged_triples(whole.triples, old, into))


def merged_triples(triples: list[Triple], old: str, into: str) -> list[Triple]:
    """`into` takes the subclasses, the uses and, as synonyms, the labels of `old`.

    The parents, restrictions and disjointness of `old` go: they need not hold of `into`.
    """
    index = TripleIndex(triples)
    axioms = Axioms(index)
    kept: list[Triple] = []
    for axiom in axioms:
        if axiom.subject == old and axiom.predicate in _WORDS and isinstance(axiom.value, Literal):
            kept.append(triple(into, SKOS + "altLabel", axiom.value))
        elif not _goes(index, axiom, old, into):
            kept += _without_member(axioms.triples(axiom), old)
    return list(dict.fromkeys(substituted(kept, old, into)))


def _goes(index: TripleIndex, axiom: Axiom, old: str, into: str) -> bool:
    subject, predicate, value = axiom
    if isinstance(subject, BlankNode):
        parts = [index.objects(subject, f"{OWL}annotated{part}") for part in _ANNOTATED]
        if not all(parts) or not isinstance(parts[0][0], str):
            return False
        subject, predicate, value = parts[0][0], str(parts[1][0]), parts[2][0]
    if subject == old:
        return predicate != SKOS + "narrower" or value == into
    return value == old and (subject == into or predicate in _PLACE_IN_THE_HIERARCHY)


def _without_member(triples: list[Triple], old: str) -> list[Triple]:
    """An axiom, with `old` taken off its list of disjoint classes."""
    index = TripleIndex(triples)
    for predicate in _DISJOINT_LISTS:
        for owner, head in index.pairs(predicate):
            members = index.members(head)
            if old in members:
                return list(_relisted(index, owner, predicate, [m for m in members if m != old]))
    return triples


def _relisted(
    index: TripleIndex, owner: Node, predicate: str, members: list[Node]
) -> Iterator[Triple]:
    if len(members) < 2:
        yield from (triple(m, SUBCLASS, owner) for m in members if isinstance(owner, str))
        return
    head, cells = list_triples(members)
    yield from (triple(owner, TYPE, kind) for kind in index.objects(owner, TYPE))
    yield triple(owner, predicate, head)
    yield from cells
    axioms = Axioms(index)
    for member in members:
        yield from axioms.triples(Axiom(member))
