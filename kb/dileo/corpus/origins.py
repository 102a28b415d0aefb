"""Which records each paper came from, and the ids that it has had."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Protocol

from dileo.core.store.database import Database
from dileo.corpus.awaited_records import awaited_records
from dileo.corpus.corrections import Record
from dileo.corpus.details import FIELD_NAMES
from dileo.corpus.record_matching import Catalogue, Matched, match
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.identity import doi_key, folded
from dileo.model.records import Paper, PaperRow
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import DCTERMS, DS, TYPE, mint, paper_id, paper_iri

GRAPH = mint("graph", "records")
OTHER_SOURCES = "other sources"
_OWN = {TYPE, DCTERMS.identifier, *FIELD_NAMES}


class StoredPapers(Protocol):
    def ids(self) -> Sequence[str]: ...
    def belongings(self, ids: Iterable[str]) -> Iterable[Quad]: ...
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
        if not any(
            r.proposed_id or r.screened or doi_key(r.paper) or r.paper.id in former for r in rows
        ):
            return Matched(list(rows))
        catalogue = self._catalogue(rows, former)
        matched = match(rows, catalogue, self._papers.get_many)
        for record in matched.records:
            for predicate in (DS.record, DS.damagedRecord)[: 1 + record.damaged]:
                change.add(paper_iri(record.paper), predicate, terms.text(record.text), GRAPH)
        for old, id_ in matched.former_ids.items():
            change.add(paper_iri(id_), DS.formerId, terms.text(old), GRAPH)
        if matched.corrections:
            self._stage_corrections(matched, catalogue.records, change)
        return matched

    def _catalogue(self, rows: Sequence[PaperRow], former: dict[str, str]) -> Catalogue:
        screened = any(row.screened for row in rows)
        papers = self._papers.list(["doi", "title"] if screened else ["doi"])
        by_doi, by_title = defaultdict(list), defaultdict(list)
        for paper in papers:
            by_doi[doi_key(paper) or ""].append(paper.id)
            by_title[folded(paper.title or "")].append(paper.id)
        by_doi.pop("", None)
        by_title.pop("", None)
        counted, damaged = self._papers_by(DS.record), self._papers_by(DS.damagedRecord)
        records = [_record(id_, text, text in damaged) for text, id_ in sorted(counted.items())]
        marks = {record.mark for record in records}
        retired = {
            mark: id_ for text, id_ in damaged.items() if (mark := text.split(" ")[0]) not in marks
        }
        documents = awaited_records(self._db, rows, set(counted.values()))
        return Catalogue(
            {paper.id for paper in papers}, by_doi, former, records, retired, by_title, documents
        )

    def _stage_corrections(self, matched: Matched, stored: list[Record], change: Change) -> None:
        """A paper that was only a slip goes, unless somebody has worked on it."""
        retired = {record for found in matched.corrections for record in found.retired}
        change.remove((paper_iri(r.paper), DS.record, terms.text(r.text), GRAPH) for r in retired)
        backed = {record.paper for record in (*stored, *matched.records) if record not in retired}
        backed.update(row.paper.id for row in matched.rows)
        for id_ in {id_ for found in matched.corrections for id_ in found.phantoms} - backed:
            quads = list(self._papers.belongings([id_]))
            if all(graph == GRAPH or (not graph and p in _OWN) for _, p, _, graph in quads):
                change.remove(quads)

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

    def former_ids(self, id: str) -> list[str]:
        """The ids of the records that became this paper."""
        said = self._db.describe([paper_iri(id)], GRAPH)
        return sorted(terms.value(o) for _, p, o, _ in said if p == DS.formerId)

    def files(self) -> dict[str, list[str]]:
        """For every paper, the file of each record that it came from."""
        with self._db.session():
            records, ids = self._papers_by(DS.record), self._papers.ids()
        by_file, files = defaultdict(set), defaultdict(list)
        for text, id_ in records.items():
            record = _record(id_, text, False)
            by_file[record.file or text].add((id_, record.mark, record.copy))
        # Two copies of the study may each have imported one file, under different names.
        named = {frozenset(by_file[file]): file for file in sorted(by_file, reverse=True)}
        for found, file in named.items():
            for id_, _, _ in found:
                files[id_].append(file)
        return {id_: files.get(id_, [OTHER_SOURCES]) for id_ in ids}

    def _papers_by(self, predicate: Term) -> dict[str, str]:
        pattern = terms.in_graph(GRAPH, f"?paper {predicate} ?text")
        rows = self._db.select(f"SELECT ?text ?paper {{ {pattern} }}")
        return {terms.value(text): paper_id(paper) or "" for text, paper in rows}


def _by_doi(papers: Sequence[Paper]) -> dict[str, str]:
    """A DOI that several papers share, as a book's chapters do, names the first."""
    return {doi: paper.id for paper in reversed(papers) if (doi := doi_key(paper))}


def _record(paper: str, text: str, damaged: bool) -> Record:
    mark, copy, file, *_ = *text.split(" ", 2), "", ""
    return Record(paper, mark, copy, file, damaged)
