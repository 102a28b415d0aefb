"""`study.codings`: changing codings, besides reading them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import ConflictError, InvalidDataError, Problem
from dileo.model.provenance import stage_record
from dileo.model.records import Annotation, Answered, Quote, Statement, of_paper
from dileo.model.statements import spelt
from dileo.model.vocabulary import DS, PROVENANCE_GRAPH, coder_graph, paper_iri
from dileo.review.codings.editing import Editor, Replace, Row
from dileo.review.codings.reading import CodingReader
from dileo.review.codings.resolver import Resolver
from dileo.review.people import People

if TYPE_CHECKING:
    from dileo.corpus.documents import Documents
    from dileo_mining.text.document import Document


class Codings(CodingReader):
    """A write returns its warnings, and raises InvalidDataError rather than store a fault."""

    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        people: People,
        documents: Callable[[], Documents],
    ) -> None:
        super().__init__(workspace, papers, people)
        self._documents = documents

    def add(
        self,
        annotations: Iterable[Statement | Quote],
        coder: str | None = None,
        by: str | None = None,
    ) -> list[Problem]:
        """Add classes, links, values, no-answers or quotes, and any paper that they name.

        Args:
            annotations: Any of `Annotation`, `Value`, `NoAnswer` and `Quote`.
            coder: Whose coding; by default the accepted one.
            by: Who makes the change, for the record.
        """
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
        """Remove any of those. A class takes its links and values along, and each its quotes.

        Args:
            annotations: What to remove. A `Quote` takes only the quotes with its text and note.
            coder: Whose coding; by default the accepted one.
            by: Who makes the change, for the record.
        """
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
        *,
        whole: bool = False,
    ) -> list[Problem]:
        """Make these the paper's only classes and links, unless it has changed since `expected`.

        The paper's own values stay, and so do the values and quotes of the classes that stay.

        Args:
            paper: Its id, a former id or its DOI.
            annotations: The classes and links, and any values or quotes to add.
            coder: Whose coding; by default the accepted one.
            expected: The `version` that was read.
            by: Who makes the change, for the record.
            whole: Values, no-answers and quotes also go, unless they are given again.
        """
        change = Change()
        with self._db.session():
            if expected is not None and expected != self.version(paper, coder):
                raise ConflictError(f"someone else has changed the coding of {paper} meanwhile")
            how: Replace = "quotes too" if whole else "annotations"
            self.stage_replace({paper: annotations}, change, coder, by, how)
            return self._workspace.commit(change)

    def check(
        self,
        paper: str,
        annotations: Iterable[Statement | Quote],
        coder: str | None = None,
        *,
        whole: bool = False,
    ) -> list[Problem]:
        """The errors and warnings that `replace` would give. Nothing is stored.

        Args:
            paper: Its id, a former id or its DOI.
            annotations: The classes and links.
            coder: Whose coding; by default the accepted one.
            whole: As in `replace`.
        """
        change = Change()
        with self._db.session():
            try:
                how: Replace = "quotes too" if whole else "annotations"
                self.stage_replace({paper: annotations}, change, coder, replace=how)
                return self._workspace.validator.check_change(change)
            except InvalidDataError as refusal:
                return refusal.problems

    def stage_anchors(self, texts: Mapping[str, Document], change: Change) -> None:
        """Look for the papers' quotes, in every coding, in the texts that they are about to get.

        Args:
            texts: Each paper's new text.
            change: Where the statements are collected.
        """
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
        """Put into a change what makes these the papers' codings.

        Args:
            codings: For each paper, what it is to have.
            change: Where the statements are collected.
            coder: Whose coding; by default the accepted one.
            by: Who makes the change, for the record.
            replace: What goes unless it is given again.
        """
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

        Args:
            rows: Each record with its place and its coder.
            change: Where the statements are collected.
            answered: The facets and fields that a sheet's rows answer.
            replace: Whether the papers lose their other classes and links.
            by: Who makes the change, for the record.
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
