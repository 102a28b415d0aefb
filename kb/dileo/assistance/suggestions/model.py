"""Suggestions as plain values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from dileo.model.notebook import short_repr
from dileo.model.records import Annotation


@dataclass(frozen=True, slots=True)
class Evidence:
    """A sentence, and its range of characters in the title, abstract or attached document."""

    source: Literal["title", "abstract", "document"]
    start: int
    end: int
    quote: str


@dataclass(frozen=True, slots=True)
class Suggestion:
    annotation: Annotation
    score: float  # from 0 to 1
    evidence: Evidence | None  # None when no sentence speaks for it


@dataclass(frozen=True, slots=True)
class PaperSuggestions:
    """Best first."""

    paper: str
    classes: list[Suggestion]
    links: list[Suggestion]

    __repr__ = short_repr


@dataclass(frozen=True, slots=True)
class NewTerm:
    """A frequent keyword that no class covers."""

    keyword: str
    papers: int
    definition: str | None
    turtle: str  # a class for it, with the prefixes that it needs


def as_turtle(new_terms: Sequence[NewTerm]) -> str:
    """The terms as one text, with the prefixes stated once."""
    blocks = (block for term in new_terms for block in term.turtle.rstrip().split("\n\n"))
    return "\n\n".join(dict.fromkeys(blocks))
