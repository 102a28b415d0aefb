"""People's choices as triples. Accepted keywords are in the default graph, rejections apart."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import DileoError
from dileo.model.vocabulary import DCTERMS, DS, PROV, SKOS, TYPE, mint, paper_id, paper_iri
from dileo_mining.text.detection import detect_language
from dileo_mining.text.document import LANGUAGES, Document
from dileo_mining.text.language import language

if TYPE_CHECKING:
    from dileo.core.store.database import Database

GRAPH = mint("graph", "keywords")
LONGEST_KEYWORD = 1000  # what IEEE LOM guarantees


@dataclass(frozen=True, slots=True)
class AcceptedKeyword:
    paper: str
    text: str
    lang: str
    source: str  # "extracted", "edited" or "added"


def accepted_nodes(db: Database, paper: str | None) -> dict[terms.Term, AcceptedKeyword]:
    """By paper, and then in alphabetical order."""
    subject = "?paper" if paper is None else paper_iri(paper)
    rows = db.select(
        f"SELECT ?node ?label ?source {{ {subject} ds:hasKeyword ?node . "
        "?node skos:prefLabel ?label ; ds:keywordSource ?source }"
    )
    found = {
        node: AcceptedKeyword(
            paper_id(node) or "", terms.value(label), terms.suffix(label)[1:], terms.value(source)
        )
        for node, label, source in rows
    }
    return dict(sorted(found.items(), key=lambda item: (item[1].paper, item[1].text.casefold())))


def rejections(db: Database, paper: str) -> list[str]:
    pattern = terms.in_graph(GRAPH, f"{paper_iri(paper)} ds:rejectedKeyword ?text")
    return sorted(terms.value(text) for (text,) in db.select(f"SELECT ?text {{ {pattern} }}"))


class Choices:
    """One paper's choices as they are stored now, and a `change` to them."""

    def __init__(self, db: Database, document: Document) -> None:
        self._db, self._document = db, document
        self._paper = paper_iri(document.id)
        self.lang = document.lang or detect_language(document.text)
        # A paper in any other language can still be given keywords by hand.
        self._language = language(self.lang if self.lang in LANGUAGES else "en")
        self._nodes = accepted_nodes(db, document.id)
        self.accepted = {self.key(each.text): each for each in self._nodes.values()}
        self.rejected = {self.key(text): text for text in rejections(db, document.id)}
        self._staged: set[str] = set()
        self.change = Change()

    def key(self, text: str) -> str:
        """The same for all the inflections and spellings of a keyword."""
        return self._language.key(text).replace(" ", "")

    def occurs(self, text: str) -> bool:
        however_spaced = " ?".join(map(re.escape, self.key(text)))
        return re.search(f" {however_spaced} ", self._keys_of_the_text) is not None

    @cached_property
    def _keys_of_the_text(self) -> str:
        return f" {self._language.key(self._document.text)} "

    def require_known(self, text: str) -> None:
        """Refuse a phrase that is neither in the text nor among the choices; it is a slip."""
        key = self.key(self._tidy(text))
        if not (key in self.accepted or key in self.rejected or self.occurs(text)):
            raise DileoError(
                f"'{text}' is not in the text of paper {self._document.id}; "
                "add it if it is a keyword of your own"
            )

    def accept(self, text: str, source: str) -> None:
        text = self._tidy(text)
        key = self.key(text)
        old = self.accepted.get(key)
        if key in self._staged or (old and old.text == text):
            return
        self._forget(key)
        node = paper_iri(self._document.id, "keyword", key)
        self.change.add(self._paper, DS.hasKeyword, node)
        for predicate, value in {
            TYPE: DS.Keyword,
            SKOS.prefLabel: terms.text(text, lang=self.lang),
            DCTERMS.source: self._paper,
            DS.keywordSource: terms.text(source),
            PROV.generatedAtTime: terms.now(),
        }.items():
            self.change.add(node, predicate, value)

    def reject(self, text: str) -> None:
        text = self._tidy(text)
        if self.key(text) not in self._staged:
            self._forget(self.key(text))
            self.change.add(self._paper, DS.rejectedKeyword, terms.text(text), GRAPH)

    def _forget(self, key: str) -> None:
        self._staged.add(key)
        nodes = [node for node, each in self._nodes.items() if self.key(each.text) == key]
        self.change.remove(self._db.describe(nodes))
        self.change.remove((self._paper, DS.hasKeyword, node, terms.DEFAULT) for node in nodes)
        if key in self.rejected:
            self.change.remove(
                [(self._paper, DS.rejectedKeyword, terms.text(self.rejected[key]), GRAPH)]
            )

    def _tidy(self, text: str) -> str:
        text = " ".join(text.split())
        if not self.key(text):
            raise DileoError(f"a keyword needs a letter or a digit, and {text!r} has none")
        if not text.replace("\u00ad", "").isprintable():
            raise DileoError(f"the keyword {text!r} holds a character that cannot be printed")
        if len(text) > LONGEST_KEYWORD:
            raise DileoError(f"a keyword may have {LONGEST_KEYWORD} characters, not {len(text)}")
        return text
