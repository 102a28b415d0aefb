"""A document's text with its layout. Every place is a range of characters in `text`."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

LANGUAGES = ("bg", "cs", "de", "en", "nl", "pl", "pt", "ro")

Layout = Literal["title", "heading", "emphasis", "item", "cell", "page"]


class Span(NamedTuple):
    start: int
    end: int
    kind: Layout


class Word(NamedTuple):
    """A token as a tagger gave it. `upos` is a Universal Dependencies part of speech, or ""."""

    start: int
    end: int
    lemma: str
    upos: str


@dataclass(frozen=True)
class Document:
    id: str
    text: str  # a blank line separates blocks; a tab separates the cells of a table row
    lang: str | None = None  # None until it is detected or given
    layout: tuple[Span, ...] = ()
    set_aside: str = ""  # running heads and the reference list
    tagged: tuple[tuple[Word, ...], ...] = ()  # sentences, if the user brought their own tagger
    warnings: tuple[str, ...] = field(default=(), compare=False)  # from reading its file
