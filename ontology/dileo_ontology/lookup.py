"""Finding the term that a user means, without guessing."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Generic, TypeVar

from dileo_ontology.errors import UnknownTermError
from dileo_ontology.labels import local_name
from dileo_ontology.terms import Term

_Term = TypeVar("_Term", bound=Term)
_Table = dict[str, set[str]]
_LONGEST_MISSPELLING = 200


def _folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


class Lookup(Generic[_Term]):
    """An IRI or exact name wins; then an exact label; then either, in any case and spacing."""

    def __init__(
        self,
        kind: str,
        terms: Mapping[str, _Term],
        prefixes: Mapping[str, str],
        former_ids: Mapping[str, list[str]],
    ) -> None:
        self._former_ids = former_ids
        self._kind = kind
        self._terms = terms
        self._prefixes = prefixes
        self._exact = {term.name: term for term in terms.values()} | dict(terms)
        self._hints: dict[tuple[str, frozenset[str] | None], str] = {}
        self._candidates: dict[frozenset[str] | None, list[str]] = {}

    def find(self, text: str, among: frozenset[str] | None = None) -> _Term:
        text = text.strip()
        term = self._exact.get(text) or self._terms.get(self._expanded(text))
        if term and (among is None or term.iri in among):
            return term
        for table, fold in self._tables:
            matches = table.get(fold(text), set())
            matches = matches if among is None else matches & among
            current = {iri for iri in matches if not self._terms[iri].deprecated} or matches
            if len(current) == 1:
                return self._terms[next(iter(current))]
            if current:
                raise UnknownTermError(f"{text!r} is ambiguous: write {self._either(current)}")
        if (text, among) not in self._hints:
            self._hints[text, among] = self._hint(text, among)
        raise UnknownTermError(f"unknown {self._kind} {text!r}{self._hints[text, among]}")

    def _expanded(self, text: str) -> str:
        prefix, colon, local = text.partition(":")
        if colon and prefix in self._prefixes:
            return self._prefixes[prefix] + local
        return text.removeprefix("<").removesuffix(">")

    def _table(self, keys: Callable[[_Term], Iterable[str]]) -> _Table:
        table: _Table = defaultdict(set)
        for iri, term in self._terms.items():
            for key in filter(None, keys(term)):
                table[key].add(iri)
        return table

    @cached_property
    def _tables(self) -> list[tuple[_Table, Callable[[str], str]]]:
        def wordings(term: Term) -> tuple[str, ...]:
            return term.name, local_name(term.iri), term.label, *self._former_ids.get(term.iri, ())

        return [
            (self._table(wordings), str),
            (self._table(lambda term: map(_folded, wordings(term))), _folded),
            (self._table(lambda term: map(_folded, term.labels.values())), _folded),
        ]

    @cached_property
    def _near_misses(self) -> _Table:
        def wordings(term: Term) -> list[str]:
            synonyms = (text for texts in term.synonyms.values() for text in texts)
            return [term.name, *term.labels.values(), *synonyms]

        return self._table(lambda term: map(_folded, wordings(term)))

    def _hint(self, text: str, among: frozenset[str] | None) -> str:
        from rapidfuzz import fuzz, process

        table = self._near_misses
        if among not in self._candidates:
            within = (key for key in table if among is None or not among.isdisjoint(table[key]))
            self._candidates[among] = list(within)
        wanted = _folded(local_name(text) if "://" in text else text)[:_LONGEST_MISSPELLING]
        keys = self._candidates[among]
        close = process.extractOne(wanted, keys, scorer=fuzz.ratio, score_cutoff=70)
        if close is None:
            return ""
        meant = table[close[0]] if among is None else table[close[0]] & among
        return f"; did you mean {self._either(meant)}?"

    def _either(self, iris: Iterable[str]) -> str:
        return " or ".join(sorted(self._terms[iri].name for iri in iris))
