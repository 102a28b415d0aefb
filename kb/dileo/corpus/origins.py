"""Which records each paper came from, and the ids that it has had."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Protocol

from dileo.core.store.database import Database
from dileo.corpus.record_matching import Catalogue, Matched, match
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.identity import doi_key
from dileo.model.records import Paper, PaperRow
from dileo.model.terms import Term
from dileo.model.vocabulary import DS, mint, paper_id, paper_iri

GRAPH = mint("graph", "records")
OTHER_SOURCES = "other sources"


class StoredPapers(Protocol):
    def count(self) -> int: ...
    def existing(self, ids: Iterable[str]) -> set[str]: ...
    def get_many(self, ids: Iterable[str]) -> dict[str, Paper]: ...
    def list(self, fields: Iterable[str]) -> Sequence[Paper]: ...


class Origins:
    def __init__(self, db: Database, papers: StoredPapers) -> None:
        self._db = db
        self._papers = papers

    def stage(self, rows: Sequence[PaperRow], change: Change) -> Matched:
        """Match rows with the stored papers, and put their origins into a change."""
        former = self._papers_by(DS.formerId)
        if not any(r.proposed_id or doi_key(r.paper) or r.paper.id in former for r in rows):
            return Matched(list(rows))
        papers = self._papers.list(["doi"])
        marks = {text.split()[0]: id_ for text, id_ in self._papers_by(DS.record).items()}
        catalogue = Catalogue({paper.id for paper in papers}, _by_doi(papers), former, marks)
        matched = match(rows, catalogue, self._papers.get_many)
        for id_, record in matched.records:
            change.add(paper_iri(id_), DS.record, terms.text(record), GRAPH)
        for old, id_ in matched.former_ids.items():
            change.add(paper_iri(id_), DS.formerId, terms.text(old), GRAPH)
        return matched

    def resolve(self, names: Iterable[str]) -> dict[str, str]:
        """The ids of the papers that are named here by a former id or by their DOI."""
        wanted = set(names)
        with self._db.session():
            former = self._papers_by(DS.formerId)
            dois = {name: doi for name in wanted if "/" in name and (doi := doi_key(Paper(name)))}
            wanted &= former.keys() | dois.keys()
            wanted -= self._papers.existing(wanted)
            by_doi = _by_doi(self._papers.list(["doi"])) if wanted - former.keys() else {}
        found = {name: former.get(name) or by_doi.get(dois[name]) for name in wanted}
        return {name: id_ for name, id_ in found.items() if id_}

    def count(self) -> tuple[int, dict[str, int]]:
        """How many records were duplicates, and how many records each file had."""
        with self._db.session():
            records, papers = self._papers_by(DS.record), self._papers.count()
        files = Counter(sorted(record.split(" ", 2)[-1] for record in records))
        recorded = len(set(records.values()))
        if files and papers > recorded:
            files[OTHER_SOURCES] += papers - recorded
        return len(records) - recorded, dict(files.most_common())

    def _papers_by(self, predicate: Term) -> dict[str, str]:
        pattern = terms.in_graph(GRAPH, f"?paper {predicate} ?text")
        rows = self._db.select(f"SELECT ?text ?paper {{ {pattern} }}")
        return {terms.value(text): paper_id(paper) or "" for text, paper in rows}


def _by_doi(papers: Sequence[Paper]) -> dict[str, str]:
    return {doi: paper.id for paper in reversed(papers) if (doi := doi_key(paper))}
