"""Putting rows into one paper's coding: what they add, and which earlier answers they replace."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, Literal

from dileo.core.store.database import Database
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import DileoError, Problem
from dileo.model.fields import fields_of, shown
from dileo.model.records import (
    NOTHING_APPLIES,
    Answered,
    NoAnswer,
    Paper,
    Quote,
    Statement,
    Value,
)
from dileo.model.terms import Term
from dileo.model.vocabulary import DCTERMS, paper_iri
from dileo.review.codings import quotes
from dileo.review.codings.anchoring import Passages
from dileo.review.codings.resolver import Resolver, with_ends
from dileo.review.codings.triples import Coding, TermsByName
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from dileo.corpus.documents import Documents
    from dileo_mining.text.document import Document

_TEXTS = (DCTERMS.title, DCTERMS.abstract)

Row = tuple[Statement | Quote, str, str | None]  # a record, its place, and its coder
# What goes unless it is given again. "recoded" is "annotations" where the rows speak of classes.
# "everything" spares the quotes of what stays, and "quotes too" does not.
Replace = Literal["answered", "recoded", "annotations", "everything", "quotes too"]


class Editor:
    """Collects edits to one graph's codings in a change. Quotes without a name get `person`'s."""

    def __init__(
        self,
        db: Database,
        ontology: Ontology,
        documents: Callable[[], Documents],
        graph: Term,
        change: Change,
        person: str | None,
    ) -> None:
        self._db, self._ontology, self._documents = db, ontology, documents
        self._graph, self._change, self._person = graph, change, person
        self._fields = fields_of(ontology)
        self._names = TermsByName(ontology)
        self._questions_of = cache(self._questions_above)
        self._facets_of = cache(self._facets_above)
        self._passages = lru_cache(1)(self._read_passages)
        self.resolve = Resolver(ontology)

    def edit(
        self, coding: Coding, rows: Iterable[Row], answered: Sequence[Answered], replace: Replace
    ) -> bool:
        """Returns whether the coding changes."""
        held = coding.statements
        given: dict[Statement, str] = {}
        quoted: list[tuple[Quote, str]] = []
        for record, where, _ in rows:
            typed = record.about if isinstance(record, Quote) else record
            if statement := typed if typed in held else self.resolve(typed, where):
                given.setdefault(statement, where)
                if isinstance(record, Quote):
                    quoted.append((record._replace(about=statement), where))
        if replace == "recoded":
            asked = self._answers(given).union(*(row.questions for row in answered))
            of_classes = any(row.classes for row in answered) or asked - self._fields.keys()
            replace = "annotations" if of_classes else "answered"
        if answered and held and replace == "answered":
            given, quoted = _in_held_groups(given, quoted, coding)
        self._drop_ownerless(given)
        self._drop_contradicted(given)
        dropped = self._superseded(coding, given, answered, replace) if held else set()
        self._change.remove(coding.remove(dropped, self._db))
        changed = bool(dropped)
        if replace == "quotes too":
            wanted = {quote for quote, _ in quoted}
            if unwanted := [quote for quote in coding.quotes if quote not in wanted]:
                self._change.remove(coding.remove_quotes(unwanted))
                changed = True
        empty = any(isinstance(each, NoAnswer) for each in given)
        settled = self._answers(coding.statements) if empty else ()
        for statement, where in given.items():
            if not (isinstance(statement, NoAnswer) and statement.question in settled):
                changed |= coding.add(statement, self._names, self._change, where)
            elif not answered:
                message = f"{statement.question} has an answer; remove that first"
                self.resolve.problems.append(Problem(where, message, paper=statement.paper))
        if facets := {facet for row in answered for facet in self._facets_of(row.classes)}:
            # No to each class that has a column is an answer too.
            empty_facets = facets - self._answers(coding.statements)
            empty_facets -= {
                each.question for each in coding.statements if isinstance(each, NoAnswer)
            }
            for facet in empty_facets:
                nothing = NoAnswer(answered[0].paper, facet, NOTHING_APPLIES)
                changed |= coding.add(nothing, self._names, self._change, "")
        for quote, where in quoted:
            changed |= self._add_quote(coding, quote, where)
        return changed

    def _questions_above(self, name: str) -> frozenset[str]:
        term = self._ontology.class_named.get(name)
        above = self._ontology.ancestors(term.iri) if term else ()
        return frozenset({name, *map(self._ontology.name, above)})

    def _facets_above(self, classes: frozenset[str]) -> set[str]:
        names = filter(None, map(self.resolve.class_name, classes))
        facets = (self._ontology.facet_of(self._ontology.class_named[n].iri) for n in names)
        return set(map(self._ontology.name, filter(None, facets)))

    def _answers(self, statements: Iterable[Statement]) -> set[str]:
        """The facets and fields to which these give an answer."""
        found: set[str] = set()
        for each in statements:
            if not isinstance(each, NoAnswer):
                found |= self._questions_of(each.subject) if each.subject else set()
                end = each.property if isinstance(each, Value) else each.object
                found |= self._questions_of(end) if end else set()
        return found

    def _drop_ownerless(self, given: dict[Statement, str]) -> None:
        """Refuse a value that is some class's, if neither its row nor the study says whose."""
        for each in [each for each in given if isinstance(each, Value) and not each.subject]:
            if (field := self._fields.get(each.property)) and not field.of_paper:
                message = (
                    f"say which of the paper's classes has the {each.property} "
                    f"{shown(each.value)}: give each class a row of its own, or name it as the "
                    "subject, as in `dileo annotate PAPER CLASS FIELD VALUE`"
                )
                self.resolve.problems.append(Problem(given.pop(each), message, paper=each.paper))

    def _drop_contradicted(self, given: dict[Statement, str]) -> None:
        """Of a paper's several rows one may answer what another leaves empty; the answer counts."""
        if empty := [each for each in given if isinstance(each, NoAnswer)]:
            settled = self._answers(given)
            for each in sorted(empty, key=lambda each: each.reason):  # "not reported" comes first
                if each.question in settled:
                    del given[each]
                settled.add(each.question)

    def _superseded(
        self,
        coding: Coding,
        given: dict[Statement, str],
        answered: Sequence[Answered],
        replace: Replace,
    ) -> set[Statement]:
        questions = {name for row in answered for name in row.questions}
        classes = {self.resolve.class_name(name) for row in answered for name in row.classes}
        settled = self._answers(given)
        settled.update(each.question for each in given if isinstance(each, NoAnswer))

        def is_replaced(held: Statement) -> bool:
            if isinstance(held, NoAnswer):
                return held.question in settled or held.question in questions
            if isinstance(held, Value):
                return held.property in questions
            if replace == "annotations":
                return True
            asked = held.subject in classes or not questions.isdisjoint(
                self._questions_of(held.subject)
            )
            return asked and not held.property

        others = set(coding.statements).difference(*map(with_ends, given))
        whole = replace in ("everything", "quotes too")
        return others if whole else set(filter(is_replaced, others))

    def _add_quote(self, coding: Coding, quote: Quote, where: str) -> bool:
        text, note = ((part or "").strip() or None for part in (quote.text, quote.note))
        if quote.about not in coding.statements or not (text or note):
            return False
        for held in coding.quotes:
            if held[:3] == (quote.about, text, note) and quote.by in (None, held.by):
                return False
        quote = Quote(quote.about, text, note, quote.page, quote.by or self._person)
        self._stage_quote(coding, quote, self._passages(quote.paper), where)
        return True

    def anchor_again(self, coding: Coding, document: Document) -> None:
        """A page that was typed stays; one that was found is looked for again."""
        passages = Passages(document)
        for quote in [quote for quote in coding.quotes if quote.text]:
            before = self._passages(quote.paper).find(quote.text or "", quote.page)
            self._change.remove(coding.remove_quotes([quote]))
            page = None if before and before.page == quote.page else quote.page
            self._stage_quote(coding, quote._replace(page=page), passages, "")

    def _stage_quote(self, coding: Coding, quote: Quote, passages: Passages, where: str) -> None:
        anchor = passages.find(quote.text, quote.page) if quote.text else None
        coding.quotes[quote] = list(quotes.as_triples(quote, self._ontology, self._names, anchor))
        for triple in coding.quotes[quote]:
            self._change.add(*triple, self._graph, where)

    def _read_passages(self, paper: str) -> Passages:
        from dileo.corpus.documents import summary

        try:
            return Passages(self._documents().get(paper))
        except DileoError:  # the paper comes with this very change
            title, abstract = (self._staged.get((paper_iri(paper), p)) for p in _TEXTS)
            return Passages(summary(Paper(paper, title, abstract=abstract)))

    @cached_property
    def _staged(self) -> dict[tuple[Term, Term], str]:
        return {(s, p): terms.value(o) for s, p, o, _ in self._change.added if p in _TEXTS}


def _in_held_groups(
    given: dict[Statement, str], quoted: list[tuple[Quote, str]], coding: Coding
) -> tuple[dict[Statement, str], list[tuple[Quote, str]]]:
    """A row that tells no group, or not whose value it gives, confirms what the study has."""
    homes: dict[Statement, list[Statement]] = defaultdict(list)
    by_field: dict[str, list[Value]] = defaultdict(list)
    for held in coding.statements:
        if isinstance(held, Value):
            by_field[held.property].append(held)
            homes[held._replace(subject=None, group=None)].append(held)
        if not isinstance(held, NoAnswer):
            homes[held._replace(group=None)].append(held)
    for each in given:  # one cell may list a field's several texts
        if isinstance(each, Value) and isinstance(each.value, str) and not each.group:
            values = by_field[each.property]
            if _listed([each]) == _listed(values):
                homes[each] = [*values]
    return (
        {home: where for each, where in given.items() for home in homes.get(each, [each])},
        [
            (
                q
                if q.about in coding.statements
                else q._replace(about=homes.get(q.about, [q.about])[0]),
                where,
            )
            for q, where in quoted
        ],
    )


def _listed(values: Iterable[Value]) -> set[str]:
    parts = (part for value in values for part in shown(value.value).split(";"))
    return {" ".join(unicodedata.normalize("NFC", part).split()) for part in parts}
