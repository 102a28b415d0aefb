"""Giving a term another name in the same namespace, in any syntax."""

import contextlib
import re
from collections.abc import Callable, Iterator

from pyoxigraph import NamedNode, Triple

from dileo_ontology.editing.source import Source, UneditableError, edited
from dileo_ontology.errors import OntologyError
from dileo_ontology.index import TripleIndex, triple
from dileo_ontology.labels import as_local_part, local_name, split_iri
from dileo_ontology.vocabulary import OBO_IN_OWL

_MARK = "0909090"  # digits, which every kind of name and id may end in
_STANDARD_PREFIX = re.compile(r"\b(owl|rdf|rdfs|xsd):$")
_XML_TAG = re.compile(r"</?((?:[\w.-]+:)?)$")


def sibling_iri(iri: str, name: str) -> str:
    """The IRI that `name` has in the namespace of `iri`."""
    try:
        return NamedNode(split_iri(iri)[0] + as_local_part(name)).value
    except ValueError as error:
        raise OntologyError(f"{name!r} cannot be part of an IRI") from error


def substituted(triples: list[Triple], old: str, new: str) -> Iterator[Triple]:
    for statement in TripleIndex(triples):
        subject, predicate, value = (new if node == old else node for node in statement)
        yield triple(subject, str(predicate), value)


def _references(source: Source, iri: str, spelling: str) -> list[re.Match[str]]:
    """The places at which `spelling` means the term, and is no comment, label or namesake.

    Each place gets a number; the parser then shows which numbers end up in the term's IRI.
    """
    text = source.text
    places: list[re.Match[str]] = []
    numbers: list[int] = []
    tags: dict[str, int] = {}
    for place in re.finditer(rf"(?<![\w-]){re.escape(spelling)}(?![\w-]|\.\w)", text):
        before = text[max(0, place.start() - 40) : place.start()]
        if not _STANDARD_PREFIX.search(before):
            tag = _XML_TAG.search(before)  # a start tag and its end tag must stay alike
            numbers.append(tags.setdefault(tag[1], len(places)) if tag else len(places))
            places.append(place)
    marks = [(p.end(), p.end(), f"{_MARK}{n}") for p, n in zip(places, numbers, strict=True)]
    found = {
        node.value.removeprefix(iri + _MARK)
        for statement in source.read(edited(text, marks)).triples
        for node in statement
        if isinstance(node, NamedNode)
    }
    return [place for place, number in zip(places, numbers, strict=True) if str(number) in found]


def renamed(source: Source, old: str, new: str) -> bytes:
    """The file with the IRI `new` in place of its sibling `old`."""
    triples = source.read(source.text).triples
    index = TripleIndex(triples)
    if not any(old in statement for statement in index):
        return source.data
    if index.objects(old, OBO_IN_OWL + "id"):
        raise UneditableError("the term has an OBO id, which is meant to stay; change its label")
    expected = list(substituted(triples, old, new))
    with contextlib.suppress(UneditableError):
        return source.verified(_respelled(source, old, new, lambda i: split_iri(i)[1]), expected)
    # A scheme sheet spells names without an IRI's percent signs.
    return source.verified(_respelled(source, old, new, local_name), expected)


def _respelled(source: Source, old: str, new: str, spell: Callable[[str], str]) -> str:
    places = _references(source, old, spell(old))
    return edited(source.text, [(*place.span(), spell(new)) for place in places])
