"""Reading and changing codings. `coder=None` is the accepted coding, the only one that is mined."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import ConflictError, InvalidDataError, Problem
from dileo.model.provenance import stage_record
from dileo.model.records import Annotation, AnnotationRow
from dileo.model.terms import Term
from dileo.model.vocabulary import (
    DS,
    PROVENANCE_GRAPH,
    coder_graph,
    paper_id,
    paper_iri,
)
from dileo.review.codings import triples
from dileo.review.codings.names import Resolver, with_ends
from dileo.review.codings.triples import Coding, TermsByName
from dileo.review.people import People


class Codings:
    """A write returns its warnings, and raises InvalidDataError rather than store a fault."""

    def __init__(self, workspace: Workspace, papers: Papers, people: People) -> None:
        self._workspace = workspace
        self._papers = papers
        self._people = people
        self._db = workspace.db

    def coders(self) -> list[str]:
        return self._people.coders()

    def spelled(self, coder: str | None) -> str | None:
        """A coder's name as the study has it; names ignore case and spacing."""
        return self._people.speller(self.coders())(coder) if coder and coder.strip() else None

    def graph(self, coder: str | None) -> Term:
        return coder_graph(self.spelled(coder))

    def coded(self, coder: str | None = None) -> set[str]:
        pattern = terms.in_graph(self.graph(coder), "?paper ds:hasAnnotation ?annotation")
        rows = self._db.select(f"SELECT DISTINCT ?paper {{ {pattern} }}")
        return {paper_id(paper) or "" for (paper,) in rows}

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
                return {paper: set(held.annotations) for paper, held in found if held.annotations}
        from dileo.review.codings import accepted, table

        ontology = self._workspace.ontology
        if coder:
            return table.read_table(self._db, ontology, self.graph(coder)).annotations(ontology)
        return accepted.accepted_table(self._workspace).annotations(ontology)

    def version(self, paper: str, coder: str | None = None) -> str:
        """A value that changes with the paper's coding; pass it to `replace` as `expected`."""
        text = "\n".join(sorted(map(repr, set().union(*self.all(coder, [paper]).values()))))
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def add(
        self, annotations: Iterable[Annotation], coder: str | None = None, by: str | None = None
    ) -> list[Problem]:
        """Add annotations, and any paper that they name."""
        change = Change()
        with self._db.session():
            rows = [AnnotationRow(a, "", coder) for a in self._by_id(annotations)]
            return self._workspace.commit(change, self.stage(rows, change, by=by))

    def remove(
        self, annotations: Iterable[Annotation], coder: str | None = None, by: str | None = None
    ) -> list[Problem]:
        """Remove links, or classes together with their links."""
        by_paper = defaultdict(list)
        change, resolve = Change(), Resolver(self._workspace.ontology)
        with self._db.session():
            for annotation in self._by_id(annotations):
                by_paper[annotation.paper].append(annotation)
            for paper, coding in self._read(coder, by_paper):
                held = coding.annotations
                named = [a if a in held else resolve(a) for a in by_paper[paper]]
                for absent in (a for a in named if a and a not in held):
                    group = f" in group {absent.group}" if absent.group else ""
                    message = f"it has no annotation {' '.join(filter(None, absent[1:4]))}{group}"
                    resolve.problems.append(Problem("", message, paper=paper))
                change.remove(coding.remove((a for a in named if a and a in held), self._db))
            self._stage_provenance(by_paper, coder, by, change)
            return self._workspace.commit(change, resolve.problems)

    def replace(
        self,
        paper: str,
        annotations: Iterable[Annotation],
        coder: str | None = None,
        expected: str | None = None,
        by: str | None = None,
    ) -> list[Problem]:
        """Make these the paper's only annotations, unless it has changed since `expected`."""
        change = Change()
        with self._db.session():
            if expected is not None and expected != self.version(paper, coder):
                raise ConflictError(f"someone else has changed the coding of {paper} meanwhile")
            self.stage_replace({paper: annotations}, change, coder, by)
            return self._workspace.commit(change)

    def check(
        self, paper: str, annotations: Iterable[Annotation], coder: str | None = None
    ) -> list[Problem]:
        """The errors and warnings that `replace` would give. Nothing is stored."""
        change = Change()
        with self._db.session():
            try:
                self.stage_replace({paper: annotations}, change, coder)
                return self._workspace.validator.check_change(change)
            except InvalidDataError as refusal:
                return refusal.problems

    def stage_replace(
        self,
        codings: Mapping[str, Iterable[Annotation]],
        change: Change,
        coder: str | None = None,
        by: str | None = None,
    ) -> None:
        ids = self._papers.resolve(codings, new=True)
        wanted = {
            paper: [AnnotationRow(Annotation(paper, *a[1:]), "", coder) for a in annotations]
            for paper, annotations in zip(ids, codings.values(), strict=True)
        }
        if problems := self._stage(wanted, coder, change, by, replace=True):
            raise InvalidDataError(problems)

    def stage(
        self,
        rows: Iterable[AnnotationRow],
        change: Change,
        *,
        replace: bool = False,
        by: str | None = None,
    ) -> list[Problem]:
        """Put rows into a change, each in its coder's coding. Returns what names no known term."""
        spelled = self._people.speller(self.coders())
        wanted: dict[str | None, dict[str, list[AnnotationRow]]] = {}
        for row in rows:
            coder = spelled(row.coder) or None if row.coder else None
            wanted.setdefault(coder, {}).setdefault(row.annotation.paper, []).append(row)
        return [
            problem
            for coder, by_paper in wanted.items()
            for problem in self._stage(by_paper, coder, change, by, replace=replace)
        ]

    def _stage(
        self,
        wanted: dict[str, list[AnnotationRow]],
        coder: str | None,
        change: Change,
        by: str | None,
        *,
        replace: bool,
    ) -> list[Problem]:
        """Empties `wanted` as it goes, so that a large import is not in memory twice."""
        ontology = self._workspace.ontology
        resolve, names = Resolver(ontology), TermsByName(ontology)
        new = self._papers.stage_missing(wanted, change)
        changed, minted = [], []
        for paper, coding in self._read(coder, list(wanted), new):
            held, given = coding.annotations, wanted.pop(paper)
            rows = [(a if a in held else resolve(a, where), where) for a, where, _ in given]
            dropped = set()
            if replace:
                dropped = set(held).difference(*(with_ends(a) for a, _ in rows if a))
                change.remove(coding.remove(dropped, self._db))
            added = [coding.add(a, names, change, where) for a, where in rows if a]
            if dropped or any(added):
                changed.append(paper)
            if paper not in new:
                minted += coding.minted
        # An update may have detached an individual of the same name, and left its links behind.
        change.remove(self._db.describe(minted, self.graph(coder)))
        self._stage_provenance(changed, coder, by, change)
        return resolve.problems

    def _by_id(self, annotations: Iterable[Annotation]) -> list[Annotation]:
        given = list(annotations)
        ids = self._papers.resolve((annotation[0] for annotation in given), new=True)
        return [Annotation(id, *a[1:]) for id, a in zip(ids, given, strict=True)]

    def _read(
        self, coder: str | None, papers: Collection[str], new: Collection[str] = ()
    ) -> Iterator[tuple[str, Coding]]:
        graph, ontology = self.graph(coder), self._workspace.ontology
        stored = triples.read(self._db, graph, (paper for paper in papers if paper not in new))
        for paper in papers:
            yield paper, Coding(ontology, graph, paper, stored.pop(paper, []))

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
