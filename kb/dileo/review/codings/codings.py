"""Reading and changing codings. `coder=None` is the accepted coding, the only one that is mined."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import ConflictError, InvalidDataError, Problem
from dileo.model.fields import Field, fields_of
from dileo.model.provenance import stage_record
from dileo.model.records import Annotation, Answered, NoAnswer, Quote, Statement, Value, of_paper
from dileo.model.statements import spelt
from dileo.model.terms import Term
from dileo.model.vocabulary import DS, PROVENANCE_GRAPH, coder_graph, paper_id, paper_iri
from dileo.review.codings import quotes, triples
from dileo.review.codings.editing import Editor, Replace, Row
from dileo.review.codings.resolver import Resolver
from dileo.review.codings.triples import Coding
from dileo.review.people import People

if TYPE_CHECKING:
    from dileo.corpus.documents import Documents
    from dileo_mining.text.document import Document


class Codings:
    """A write returns its warnings, and raises InvalidDataError rather than store a fault."""

    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        people: People,
        documents: Callable[[], Documents],
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._people = people
        self._documents = documents
        self._db = workspace.db

    def coders(self) -> list[str]:
        return self._people.coders()

    def spelled(self, coder: str | None) -> str | None:
        """A coder's name as the study has it; names ignore case and spacing."""
        return self._people.speller(self.coders())(coder) if coder and coder.strip() else None

    def graph(self, coder: str | None) -> Term:
        return coder_graph(self.spelled(coder))

    def coded(self, coder: str | None = None) -> set[str]:
        """The papers with a class, or with a facet of which nothing applies or is reported."""
        graph, facets = self.graph(coder), self._workspace.ontology.class_named
        pattern = terms.in_graph(graph, "?paper ds:hasAnnotation ?annotation")
        with self._db.session():
            rows = self._db.select(f"SELECT DISTINCT ?paper {{ {pattern} }}")
            empty = {each.paper for each in self.no_answers(coder) if each.question in facets}
        return {paper_id(paper) or "" for (paper,) in rows} | empty

    def started(self, coder: str | None = None) -> set[str]:
        """The coded papers, and those that have only fields filled in."""
        with self._db.session():
            filled = {each.paper for each in self.values(coder)}
            return self.coded(coder) | filled | {each.paper for each in self.no_answers(coder)}

    def get(self, paper: str, coder: str | None = None) -> set[Annotation]:
        """A paper's classes and links; each end of a link is listed as a class too."""
        with self._db.session():
            return set().union(*self.all(coder, self._papers.resolve([paper])).values())

    def all(
        self, coder: str | None = None, papers: Iterable[str] | None = None
    ) -> dict[str, set[Annotation]]:
        """The annotations of each coded paper."""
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
        """Every value of a field, on a paper or on one of its annotations."""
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
        """Every facet and field of a paper of which nothing applies, or that is not reported."""
        ontology, stated = (
            self._workspace.ontology,
            self._scan(quotes.NO_ANSWERS.values(), self.graph(coder)),
        )
        found = (triples.own_statement(ontology, *row) for row in stated)
        return sorted(each for each in found if isinstance(each, NoAnswer) and each.paper)

    def quotes(self, coder: str | None = None, papers: Iterable[str] | None = None) -> list[Quote]:
        """The quotes and notes in a coding: of some papers, or of all."""
        with self._db.session():
            ids = None if papers is None else self._papers.resolve(papers)
            found = quotes.read(self._db, self._workspace.ontology, self.graph(coder), ids)
        return sorted((quote for held in found.values() for quote in held), key=repr)

    def statements(
        self, papers: Iterable[str], coder: str | None = None
    ) -> dict[str, set[Statement]]:
        """The classes, links, values and no-answers of those papers that have any."""
        with self._db.session():
            found = self._read(coder, dict.fromkeys(self._papers.resolve(papers, new=True)))
            return {paper: set(coding.statements) for paper, coding in found if coding.statements}

    def version(self, paper: str, coder: str | None = None) -> str:
        """A value that changes with the paper's coding; pass it to `replace` as `expected`."""
        text = "\n".join(sorted(map(repr, set().union(*self.statements([paper], coder).values()))))
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def add(
        self,
        annotations: Iterable[Statement | Quote],
        coder: str | None = None,
        by: str | None = None,
    ) -> list[Problem]:
        """Add classes, links, values, no-answers or quotes, and any paper that they name."""
        change = Change()
        with self._db.session():
            rows = [(record, "", coder) for record in self._by_id(annotations)]
            return self._workspace.commit(change, self.stage(rows, change, by=by))

    def remove(
        self,
        annotations: Iterable[Statement | Quote],
        coder: str | None = None,
        by: str | None = None,
    ) -> list[Problem]:
        """Remove any of those. A class takes its links and values along, and each its quotes."""
        by_paper = defaultdict(list)
        change, resolve = Change(), Resolver(self._workspace.ontology)
        with self._db.session():
            for record in self._by_id(annotations):
                by_paper[record.paper].append(record)
            for paper, coding in self._read(coder, by_paper):
                gone = set()
                for record in by_paper[paper]:
                    typed = record.about if isinstance(record, Quote) else record
                    found = typed if typed in coding.statements else resolve(typed)
                    if found and found not in coding.statements:
                        message = f"it has no annotation {spelt(found)}"
                        resolve.problems.append(Problem("", message, paper=paper))
                    elif found and isinstance(record, Quote):
                        same = [q for q in coding.quotes if _is_meant(q, found, record)]
                        change.remove(coding.remove_quotes(same))
                        if not same:
                            message = f"{spelt(found)} has no such quote or note"
                            resolve.problems.append(Problem("", message, paper=paper))
                    elif found:
                        gone.add(found)
                change.remove(coding.remove(gone, self._db))
            self._stage_provenance(by_paper, coder, by, change)
            return self._workspace.commit(change, resolve.problems)

    def replace(
        self,
        paper: str,
        annotations: Iterable[Statement | Quote],
        coder: str | None = None,
        expected: str | None = None,
        by: str | None = None,
    ) -> list[Problem]:
        """Make these the paper's only classes and links, unless it has changed since `expected`.

        The paper's own values stay, and so do the values and quotes of the classes that stay.
        """
        change = Change()
        with self._db.session():
            if expected is not None and expected != self.version(paper, coder):
                raise ConflictError(f"someone else has changed the coding of {paper} meanwhile")
            self.stage_replace({paper: annotations}, change, coder, by)
            return self._workspace.commit(change)

    def check(
        self, paper: str, annotations: Iterable[Statement | Quote], coder: str | None = None
    ) -> list[Problem]:
        """The errors and warnings that `replace` would give. Nothing is stored."""
        change = Change()
        with self._db.session():
            try:
                self.stage_replace({paper: annotations}, change, coder)
                return self._workspace.validator.check_change(change)
            except InvalidDataError as refusal:
                return refusal.problems

    def stage_anchors(self, texts: Mapping[str, Document], change: Change) -> None:
        """Look for the papers' quotes, in every coding, in the texts that they are about to get."""
        papers = self._papers.existing(texts)
        for coder in (None, *self.coders()):
            editor = self._editor(coder, change, None)
            for paper, coding in self._read(coder, {q.paper for q in self.quotes(coder, papers)}):
                editor.anchor_again(coding, texts[paper])

    def stage_replace(
        self,
        codings: Mapping[str, Iterable[Statement | Quote]],
        change: Change,
        coder: str | None = None,
        by: str | None = None,
        replace: Replace = "annotations",
    ) -> None:
        wanted: dict[str, list[Row]] = {
            paper: [(of_paper(_typed(record), paper), "", coder) for record in records]
            for paper, records in zip(
                self._papers.resolve(codings, new=True), codings.values(), strict=True
            )
        }
        if problems := self._stage(wanted, {}, coder, change, by, replace):
            raise InvalidDataError(problems)

    def stage(
        self,
        rows: Iterable[Row],
        change: Change,
        *,
        answered: Iterable[Answered] = (),
        replace: bool = False,
        by: str | None = None,
    ) -> list[Problem]:
        """Put rows into a change, each in its coder's coding. Returns what cannot be read.

        They replace earlier answers to what is `answered`, and with `replace` every class and link.
        """
        speller = self._people.speller(self.coders())
        wanted: dict[str | None, dict[str, list[Row]]] = defaultdict(dict)
        asked: dict[str | None, dict[str, list[Answered]]] = defaultdict(dict)
        for row in rows:
            coder = speller(row[2]) or None if row[2] else None
            wanted[coder].setdefault(row[0].paper, []).append(row)
        for each in answered:
            coder = speller(each.coder) or None if each.coder else None
            wanted[coder].setdefault(each.paper, [])
            asked[coder].setdefault(each.paper, []).append(each)
        how: Replace = "recoded" if replace else "answered"
        return [
            problem
            for coder, by_paper in wanted.items()
            for problem in self._stage(by_paper, asked[coder], coder, change, by, how)
        ]

    def _stage(
        self,
        wanted: dict[str, list[Row]],
        answered: Mapping[str, Sequence[Answered]],
        coder: str | None,
        change: Change,
        by: str | None,
        replace: Replace,
    ) -> list[Problem]:
        """Empties `wanted` as it goes, so that a large import is not in memory twice."""
        editor = self._editor(coder, change, by)
        new = self._papers.stage_missing(wanted, change)
        changed, minted = [], []
        for paper, coding in self._read(coder, list(wanted), new):
            if editor.edit(coding, wanted.pop(paper), answered.get(paper, ()), replace):
                changed.append(paper)
            if paper not in new:
                minted += coding.minted
        # An update may have detached an individual of the same name, and left its links behind.
        change.remove(self._db.describe(minted, self.graph(coder)))
        self._stage_provenance(changed, coder, by, change)
        return editor.resolve.problems

    def _editor(self, coder: str | None, change: Change, by: str | None) -> Editor:
        ontology, person = self._workspace.ontology, self.spelled(coder) or self.spelled(by)
        return Editor(self._db, ontology, self._documents, self.graph(coder), change, person)

    def _by_id(self, records: Iterable[Statement | Quote]) -> list[Statement | Quote]:
        given = list(map(_typed, records))
        ids = self._papers.resolve((record.paper for record in given), new=True)
        return list(map(of_paper, given, ids))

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

    def _stage_provenance(
        self, papers: Collection[str], coder: str | None, by: str | None, change: Change
    ) -> None:
        """Who last changed each coding, and when. A change by nobody named ends the old record."""
        if not papers:
            return
        coder = self.spelled(coder)
        whose = ("coding", "by", coder) if coder else ("coding", "accepted", "all")
        person = self.spelled(by) or coder
        if not person and not self._db.has_match("?s ?p ?o", PROVENANCE_GRAPH):
            return
        records = [paper_iri(paper, *whose) for paper in papers]
        change.remove(self._db.describe(records, PROVENANCE_GRAPH))
        details, now = [(DS.inGraph, coder_graph(coder))] if coder else [], terms.now()
        for record in records if person else ():
            stage_record(change, record, DS.Coding, PROVENANCE_GRAPH, person, details, time=now)


def _typed(record: Statement | Quote) -> Statement | Quote:
    """A plain tuple stands for an annotation."""
    return record if isinstance(record, Statement | Quote) else Annotation(*record)


def _is_meant(held: Quote, about: Statement, given: Quote) -> bool:
    return (
        held.about == about and given.text in (None, held.text) and given.note in (None, held.note)
    )
