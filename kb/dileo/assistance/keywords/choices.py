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
from dileo_mining.text.words import singular, split_words

if TYPE_CHECKING:
    from dileo.core.store.database import Database

GRAPH = mint("graph", "keywords")
LONGEST_KEYWORD = 1000  # what IEEE LOM guarantees
_NUMBER = re.compile(r"\d+")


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
        self._by_stem: dict[str, list[str]] = {}
        self._nodes = accepted_nodes(db, document.id)
        self.accepted = {self.key(each.text): each for each in self._nodes.values()}
        self.rejected = {self.key(text): text for text in rejections(db, document.id)}
        self._taken = set(self._nodes)
        self._staged: set[str] = set()
        self.change = Change()

    def key(self, text: str) -> str:
        """The same for all the inflections and spellings of a keyword, and for no other."""
        namesakes = self._by_stem.setdefault(self._stem(text), [])
        first = next((other for other in namesakes if self._is_variant(text, other)), None)
        if first is None:
            namesakes.append(first := text)
        return first

    def _stem(self, text: str) -> str:
        return self._stems(text).replace(" ", "")

    def _stems(self, text: str) -> str:
        return self._language.key(" ".join(map(singular, split_words(text))))

    def _is_variant(self, one: str, other: str) -> bool:
        """A stem is shared by "organ" and "organization", "aid" and "AIDS", "2.0" and "20"."""
        if _NUMBER.findall(one) != _NUMBER.findall(other):
            return False
        words = [split_words(text) for text in (one, other)]
        short, long = sorted((self._language.fold("".join(own)) for own in words), key=len)
        if short == long:
            return True
        for own, others in (words, words[::-1]):
            acronyms = {bare for bare in map(singular, own) if bare.isupper() and len(bare) > 1}
            if not acronyms <= {form.upper() for w in others for form in (w, singular(w))}:
                return False
        return long in (f"{short}s", f"{short}es") or self._lemmas(one) == self._lemmas(other)

    def _lemmas(self, text: str) -> str:
        return "".join(self._language.lemma(word) for word in split_words(text)).casefold()

    def occurs(self, text: str) -> bool:
        however_spaced = " ?".join(map(re.escape, self._stem(text)))
        return re.search(f" {however_spaced} ", self._keys_of_the_text) is not None

    @cached_property
    def _keys_of_the_text(self) -> str:
        return f" {self._stems(self._document.text)} "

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
        name = self._stem(text)
        while (node := paper_iri(self._document.id, "keyword", name)) in self._taken:
            name += "-"
        self._taken.add(node)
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
        self._taken.difference_update(nodes)
        self.change.remove(self._db.describe(nodes))
        self.change.remove((self._paper, DS.hasKeyword, node, terms.DEFAULT) for node in nodes)
        if key in self.rejected:
            self.change.remove(
                [(self._paper, DS.rejectedKeyword, terms.text(self.rejected[key]), GRAPH)]
            )

    def _tidy(self, text: str) -> str:
        text = " ".join(text.split())
        if not self._stem(text):
            raise DileoError(f"a keyword needs a letter or a digit, and {text!r} has none")
        if not text.replace("\u00ad", "").isprintable():
            raise DileoError(f"the keyword {text!r} holds a character that cannot be printed")
        if len(text) > LONGEST_KEYWORD:
            raise DileoError(f"a keyword may have {LONGEST_KEYWORD} characters, not {len(text)}")
        return text
