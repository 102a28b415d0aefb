"""What terms are called: names, labels, synonyms and definitions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TypedDict
from urllib.parse import quote, unquote

from pyoxigraph import Literal

from dileo_ontology.index import TripleIndex
from dileo_ontology.vocabulary import (
    DC,
    DCTERMS,
    DEFINITION,
    LABEL,
    OBO,
    OBO_IN_OWL,
    OWL,
    RDF,
    RDFS,
    SKOS,
    SKOSXL,
    TYPE,
)

_LABELS = (SKOS + "prefLabel", SKOSXL + "prefLabel", LABEL)
_SYNONYMS = (
    SKOS + "altLabel",
    SKOSXL + "altLabel",
    SKOS + "hiddenLabel",
    OBO_IN_OWL + "hasExactSynonym",
    OBO + "IAO_0000118",
)
_DEFINITIONS = (
    DEFINITION,
    OBO + "IAO_0000115",
    OBO_IN_OWL + "hasDefinition",
    OBO + "IAO_0000600",  # the elucidation of a primitive term
    DCTERMS + "description",
    DC + "description",
    RDFS + "comment",
    SKOS + "scopeNote",
)


class Labels(TypedDict):
    iri: str
    name: str
    label: str
    definition: str | None
    labels: Mapping[str, str]
    synonyms: Mapping[str, tuple[str, ...]]
    deprecated: bool


def split_iri(iri: str) -> tuple[str, str]:
    """The namespace and the local part."""
    trimmed = iri.rstrip("/#")
    cut = trimmed.rfind("#") + 1 or trimmed.rfind("/") + 1 or trimmed.rfind(":") + 1
    return trimmed[:cut], trimmed[cut:]


def local_name(iri: str) -> str:
    return unquote(split_iri(iri)[1])


def as_local_part(name: str) -> str:
    """The inverse of `local_name`."""
    escaped = re.sub(r"[^\w:.-]", lambda match: quote(match[0], safe=""), name)
    return re.sub(r"\.$", "%2E", escaped)  # rdflib cannot read Turtle's escape of a last dot


def _qualified(iri: str) -> str:
    """Not by the file's prefixes, which differ from one syntax to the next."""
    words = re.findall(r"(?<=/)[A-Za-z][\w-]*(?=[^/]*/|[^/]*#)", split_iri(iri)[0])
    return f"{words[-1]}:{local_name(iri)}" if words else iri


def unique_names(iris: Iterable[str], index: TripleIndex) -> dict[str, str]:
    """Each term's OBO id or local name. Namesakes get a word of their namespace, or the IRI."""
    names = {
        iri: best_text(index, iri, OBO_IN_OWL + "id") or local_name(iri) or iri for iri in iris
    }
    declared = index.by_subject(TYPE)
    taken = {name for iri, name in names.items() if iri in declared}
    for iri in names.keys() - declared.keys():
        if names[iri] in taken:  # a term that is only mentioned gives way
            names[iri] = _qualified(iri)
    for lengthen in (_qualified, str):
        uses = Counter(names.values())
        names = {iri: name if uses[name] == 1 else lengthen(iri) for iri, name in names.items()}
    return names


def _literals(index: TripleIndex, iri: str, predicate: str) -> Iterator[Literal]:
    for value in index.objects(iri, predicate):
        if isinstance(value, Literal):
            yield value
        else:
            # A text with a source or a status of its own sits in a node.
            holders = (SKOSXL + "literalForm", RDF + "value", LABEL)
            forms = next(filter(None, (index.objects(value, holder) for holder in holders)), ())
            yield from (form for form in forms if isinstance(form, Literal))


def _texts(index: TripleIndex, iri: str, predicates: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Language and text, predicate by predicate, in an order that no syntax changes."""
    for predicate in predicates:
        if iri in index.by_subject(predicate):
            found = ((v.language or "", v.value.strip()) for v in _literals(index, iri, predicate))
            yield from ((tag.partition("-")[0], text) for tag, text in sorted(found) if text)


def _english_first(entry: tuple[str, str]) -> tuple[bool, bool]:
    return entry[0] != "en", entry[0] != ""


def best_text(index: TripleIndex, iri: str, *predicates: str) -> str | None:
    """The value of the first predicate that has one, in English if possible."""
    for predicate in predicates:
        if iri in index.by_subject(predicate) and (texts := list(_texts(index, iri, [predicate]))):
            return min(texts, key=_english_first)[1]
    return None


def read_labels(index: TripleIndex, iri: str, name: str) -> Labels:
    labels: dict[str, str] = {}
    synonyms: dict[str, dict[str, None]] = {}
    preferred = list(_texts(index, iri, _LABELS))
    for language, text in preferred:
        labels.setdefault(language, text)
    for language, text in (*preferred, *_texts(index, iri, _SYNONYMS)):
        if text != labels.get(language):
            synonyms.setdefault(language, {})[text] = None
    return Labels(
        iri=iri,
        name=name,
        label=min(labels.items(), key=_english_first)[1] if labels else name,
        definition=best_text(index, iri, *_DEFINITIONS),
        labels=labels,
        synonyms={language: tuple(texts) for language, texts in synonyms.items()},
        deprecated=index.is_true(iri, OWL + "deprecated"),
    )
