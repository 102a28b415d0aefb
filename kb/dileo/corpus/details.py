"""A paper's bibliographic details as terms, and back."""

from typing import Any

from dileo.model import terms
from dileo.model.terms import Term
from dileo.model.vocabulary import DCTERMS, DS, FABIO, PRISM, RDFS

FIELDS = {
    "title": DCTERMS.title,
    "year": DS.year,
    "abstract": DCTERMS.abstract,
    "doi": PRISM.doi,
    "label": RDFS.label,
    "authors": DS.authors,
    "venue": PRISM.publicationName,
    "volume": PRISM.volume,
    "issue": PRISM.issueIdentifier,
    "pages": PRISM.pageRange,
    "url": FABIO.hasURL,
    "kind": DCTERMS.type,
    "keywords": PRISM.keyword,
}
FIELD_NAMES = {predicate: name for name, predicate in FIELDS.items()}


def as_terms(name: str, value: Any) -> list[Term]:
    if name == "keywords" and not isinstance(value, str):
        return [terms.text(word) for word in value]
    if name == "authors" and not isinstance(value, str):  # one literal, because their order matters
        return [terms.text("; ".join(author.replace(";", ",") for author in value))]
    return [terms.literal(value)]


def fill(details: dict[str, Any], name: str, term: Term) -> None:
    """Of several values, the greatest is taken, so that the store's order does not matter."""
    text = terms.value(term)
    if name == "keywords":
        details[name] = tuple(sorted((*details.get(name, ()), text)))
        return
    value = int(text) if name == "year" else tuple(text.split("; ")) if name == "authors" else text
    details[name] = max(value, details.get(name, value))
