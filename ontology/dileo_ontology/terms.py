"""The classes and properties of an ontology, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Term:
    iri: str
    name: str  # unique in the ontology
    label: str  # in English if there is one; the name if there is none
    definition: str | None
    labels: Mapping[str, str]  # by language, "" for none
    synonyms: Mapping[str, tuple[str, ...]]
    deprecated: bool


@dataclass(frozen=True, kw_only=True)
class OntologyClass(Term):
    parents: tuple[str, ...]
    equivalents: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Property(Term):
    """`domains` and `ranges` must all hold; each is a union of named classes or datatypes."""

    kind: Literal["object", "data"]
    domains: tuple[frozenset[str], ...]
    ranges: tuple[frozenset[str], ...]
    functional: bool
    canonical: str  # stands for this property and for its equivalents and inverses
    inverted: bool  # whether this property runs against the canonical one


@dataclass(frozen=True)
class Classification:
    """By IRI. For a taxonomy it is empty, since the stated hierarchy is all that follows."""

    consistent: bool | None = True  # None if HermiT cannot handle the ontology
    refusal: str = ""  # HermiT's reason then
    unsatisfiable: tuple[str, ...] = ()
    parents: Mapping[str, list[str]] = field(default_factory=dict)  # the direct ones
    equivalents: Mapping[str, list[str]] = field(default_factory=dict)
