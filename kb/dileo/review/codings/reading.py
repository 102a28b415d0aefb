"""Reading codings. `coder=None` is the accepted coding, the only one that is mined."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable, Iterator
from functools import cache, partial

from dileo.core.paper_index import inverted, paper_index
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.fields import Field, fields_of
from dileo.model.notebook import Listing
from dileo.model.records import Annotation, NoAnswer, Quote, Reason, Statement, Value
from dileo.model.terms import Term
from dileo.model.vocabulary import DS, coder_graph, paper_id, paper_iri
from dileo.review.codings import quotes, triples
from dileo.review.codings.indexes import CodingIndexes
from dileo.review.codings.triples import Coding
from dileo.review.people import People

Said = tuple[str | None, str, str | int | float | bool, str | None]  # a Value without its paper


class CodingReader(Listing[Annotation]):
    def __init__(self, workspace: Workspace, papers: Papers, people: People) -> None:
        self._workspace = workspace
        self._papers = papers
        self._people = people
        self._db = workspace.db
        self._indexes = cache(partial(CodingIndexes, workspace))
        self._values = paper_index(workspace, "values", self._said)

    def coders(self) -> list[str]:
        """Everyone who has a coding of their own."""
        return self._people.coders()

    def spelled(self, coder: str | None) -> str | None:
        """A coder's name as the study has it; names ignore case and spacing.

        Args:
            coder: The name in any spelling.
        """
        return self._people.speller(self.coders())(coder) if coder and coder.strip() else None

    def graph(self, coder: str | None) -> Term:
        """The graph that holds a coding.

        Args:
            coder: Whose coding; by default the accepted one.
        """
        return coder_graph(self.spelled(coder))

    def coded(self, coder: str | None = None) -> set[str]:
        """The papers with a class, or with a facet of which nothing applies or is reported.

        Args:
            coder: Whose coding; by default the accepted one.
        """
        with self._db.session():
            facets, annotated = self._workspace.ontology.class_named, self._indexed(coder).annotated
            unanswered = self.papers_by_no_answer(coder).items()
            empty = (papers for (question, _), papers in unanswered if question in facets)
            return set[str]().union(*annotated.get().values(), *empty)

    def coded_by_coders(self) -> set[str]:
        """The papers that are coded in somebody's own coding."""
        return set[str]().union(*map(self.coded, self.coders()))

    def started(self, coder: str | None = None) -> set[str]:
        """The coded papers, and those that have only fields filled in.

        Args:
            coder: Whose coding; by default the accepted one.
        """
        with self._db.session():
            filled = {each.paper for each in self.values(coder)}
            return self.coded(coder) | filled | {each.paper for each in self.no_answers(coder)}

    def get(self, paper: str, coder: str | None = None) -> set[Annotation]:
        """A paper's classes and links; each end of a link is listed as a class too.

        Args:
            paper: Its id, a former id or its DOI.
            coder: Whose coding; by default the accepted one.
        """
        with self._db.session():
            return set().union(*self.all(coder, self._papers.resolve([paper])).values())

    def __iter__(self) -> Iterator[Annotation]:
        return (
            each for _, coding in sorted(self.all().items()) for each in sorted(coding, key=repr)
        )

    def all(
        self, coder: str | None = None, papers: Iterable[str] | None = None
    ) -> dict[str, set[Annotation]]:
        """The annotations of each coded paper.

        Args:
            coder: Whose coding; by default the accepted one.
            papers: Only these.
        """
        if papers is not None:
            with self._db.session():
                found = self._read(coder, dict.fromkeys(self._papers.resolve(papers, new=True)))
                return {paper: held for paper, coding in found if (held := coding.annotations)}
        from dileo.review.codings import accepted, table

        ontology = self._workspace.ontology
        if coder:
            return table.read_table(self._db, ontology, self.graph(coder)).annotations(ontology)
        return accepted.accepted_table(self._workspace, inferred=False).annotations(ontology)

    def fields(self) -> dict[str, Field]:
        """The ontology's datatype properties, by name."""
        return dict(fields_of(self._workspace.ontology))

    def values(self, coder: str | None = None, papers: Iterable[str] | None = None) -> list[Value]:
        """Every value of a field, on a paper or on one of its annotations.

        Args:
            coder: Whose coding; by default the accepted one.
            papers: Only these.
        """
        if papers is not None:
            held = self.statements(papers, coder).values() if self.fields() else ()
            return sorted((v for each in held for v in each if isinstance(v, Value)), key=repr)
        ontology, graph = self._workspace.ontology, self.graph(coder)
        with self._db.session():
            stated = self._scan((terms.iri(field.iri) for field in self.fields().values()), graph)
            own = {s for s, _, _ in stated if s == paper_iri(paper_id(s) or "")}
            found = {triples.own_statement(ontology, *row) for row in stated if row[0] in own}
            holders = self._db.mentions({s for s, _, _ in stated} - own, graph)
            others = {paper_id(s) or "" for s, p, _, _ in holders if p == DS.hasAnnotation}
            more = (each for _, coding in self._read(coder, others) for each in coding.statements)
            return sorted({v for v in (*found, *more) if isinstance(v, Value)}, key=repr)

    def no_answers(self, coder: str | None = None) -> list[NoAnswer]:
        """Every facet and field of a paper of which nothing applies, or that is not reported.

        Args:
            coder: Whose coding; by default the accepted one.
        """
        found = self.papers_by_no_answer(coder).items()
        return sorted(NoAnswer(paper, *said) for said, papers in found for paper in papers)

    def papers_by_no_answer(self, coder: str | None = None) -> dict[tuple[str, Reason], list[str]]:
        """By the facet or field, and the reason.

        Args:
            coder: Whose coding; by default the accepted one.
        """
        name, found = self._workspace.ontology.name, self._indexed(coder).no_answers.get()
        return {(name(question), reason): papers for (question, reason), papers in found.items()}

    def papers_by_value(self, afresh: bool = False) -> dict[Said, list[str]]:
        """Of the accepted coding.

        Args:
            afresh: Use nothing that was kept, as is needed where papers share an individual.
        """
        return inverted(self._said(None)) if afresh else self._values.get()

    def _said(self, papers: set[str] | None) -> Iterator[tuple[Said, str]]:
        return ((value[1:], value.paper) for value in self.values(None, papers))

    def _indexed(self, coder: str | None) -> CodingIndexes:
        return self._indexes(self.graph(coder))

    def quotes(self, coder: str | None = None, papers: Iterable[str] | None = None) -> list[Quote]:
        """The quotes and notes in a coding: of some papers, or of all.

        Args:
            coder: Whose coding; by default the accepted one.
            papers: Only these.
        """
        with self._db.session():
            ids = None if papers is None else self._papers.resolve(papers)
            found = quotes.read(self._db, self._workspace.ontology, self.graph(coder), ids)
        return sorted((quote for held in found.values() for quote in held), key=repr)

    def statements(
        self, papers: Iterable[str], coder: str | None = None
    ) -> dict[str, set[Statement]]:
        """The classes, links, values and no-answers of those papers that have any.

        Args:
            papers: Their ids, former ids or DOIs.
            coder: Whose coding; by default the accepted one.
        """
        with self._db.session():
            found = self._read(coder, dict.fromkeys(self._papers.resolve(papers, new=True)))
            return {paper: set(coding.statements) for paper, coding in found if coding.statements}

    def version(self, paper: str, coder: str | None = None) -> str:
        """A value that changes with the paper's coding; pass it to `replace` as `expected`.

        Args:
            paper: Its id, a former id or its DOI.
            coder: Whose coding; by default the accepted one.
        """
        text = "\n".join(sorted(map(repr, self.records(paper, coder))))
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def records(self, paper: str, coder: str | None = None) -> set[Statement | Quote]:
        """All of one paper's coding: classes, links, values, no-answers, quotes and notes.

        Args:
            paper: Its id, a former id or its DOI.
            coder: Whose coding; by default the accepted one.
        """
        with self._db.session():
            [(_, coding)] = self._read(coder, self._papers.resolve([paper], new=True))
        return {*coding.statements, *coding.quotes}

    def _scan(self, predicates: Iterable[Term], graph: Term) -> list[tuple[Term, ...]]:
        pattern = terms.in_graph(graph, "VALUES ?p { %s } ?s ?p ?o")
        return self._db.select_each(f"SELECT ?s ?p ?o {{ {pattern} }}", predicates)

    def _read(
        self, coder: str | None, papers: Collection[str], new: Collection[str] = ()
    ) -> Iterator[tuple[str, Coding]]:
        db, graph, ontology = self._db, self.graph(coder), self._workspace.ontology
        old = [paper for paper in papers if paper not in new]
        stored, own = triples.read(db, graph, old), triples.read_answers(db, ontology, graph, old)
        quoted = quotes.read(db, ontology, graph, old) if old else {}
        for paper in papers:
            stated = stored.pop(paper, []) + own.pop(paper, [])
            yield paper, Coding(ontology, graph, paper, stated, quoted.pop(paper, {}))
