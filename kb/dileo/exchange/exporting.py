"""Writing a study to a file, in the format that its extension names."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Set
from pathlib import Path

import pyoxigraph as ox

from dileo.core.settings import FILE_NAME
from dileo.core.store.database import Database
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.exchange import model_labels, study_files
from dileo.exchange.declarations import declarations
from dileo.model import files, nodes, progress, terms
from dileo.model.errors import DileoError
from dileo.model.prose import fit_for_xml
from dileo.model.terms import DEFAULT, Term
from dileo.model.vocabulary import (
    DOCUMENTS_GRAPH,
    FILES_GRAPH,
    PREFIXES,
    RUNS,
    SUGGESTIONS_GRAPH,
    holds_annotations,
    paper_id,
    paper_iri,
)
from dileo.review.codings import Codings
from dileo.review.codings.tidy_table import tidy_table
from dileo.review.people import People
from dileo.review.screening import Screening
from dileo_ontology import Ontology

_RDF = {
    ".nq": ox.RdfFormat.N_QUADS,
    ".trig": ox.RdfFormat.TRIG,
    ".ttl": ox.RdfFormat.TURTLE,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
    ".jsonld": ox.RdfFormat.JSON_LD,
}
_WHOLE = (ox.RdfFormat.N_QUADS, ox.RdfFormat.TRIG)
_LINES = (ox.RdfFormat.N_QUADS, ox.RdfFormat.N_TRIPLES)
_LINES_AT_ONCE = 20_000
_BIBLIOGRAPHIES = (".bib", ".ris", ".csv")
_SHEETS = (".tsv", ".xlsx")
_UNPUBLISHED = (DOCUMENTS_GRAPH, SUGGESTIONS_GRAPH)  # which quote them
# An annotation whose IRI is not under that of its paper, as imported RDF may have it.
_BORROWED = '?s ds:hasAnnotation ?o FILTER (!STRSTARTS(STR(?o), CONCAT(STR(?s), "/")))'
SUFFIXES = (*_RDF, *_BIBLIOGRAPHIES, *_SHEETS)


class Exporter:
    def __init__(
        self, workspace: Workspace, papers: Papers, codings: Codings, screening: Screening
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._codings = codings
        self._screening = screening

    def export(
        self,
        path: Path,
        *,
        annotations: bool = False,
        included: bool = False,
        decisions: bool = False,
    ) -> None:
        suffix = path.suffix.lower()
        if suffix not in SUFFIXES:
            raise DileoError(f"{path}: the extension must be one of {' '.join(SUFFIXES)}")
        if decisions and (annotations or suffix in _RDF):
            raise DileoError(
                f"{path}: papers with their decisions go in a .csv, .xlsx, .ris or .bib"
            )
        with self._workspace.session():
            left_out = (
                set(self._papers.ids()) - self._screening.included(every_report=True)
                if included
                else set()
            )
            if suffix in _RDF:
                self._write_rdf(path, _RDF[suffix], hidden=left_out)
            elif not decisions and (suffix in _SHEETS or (annotations and suffix == ".csv")):
                self._write_annotations(path, left_out)
            elif annotations:
                raise DileoError(
                    f"{path}: a bibliography holds no annotations; write a .csv or .xlsx"
                )
            else:
                self._write_papers(path, left_out, decisions=decisions)

    def publish(self, folder: Path) -> list[Path]:
        if (folder / FILE_NAME).exists():
            raise DileoError(f"{folder} is a study; publish to a folder of its own")
        paths = [folder / name for name in ("study.nq", "papers.csv", "annotations.csv")]
        for path in paths:
            files.check_replaceable(path)
        with self._workspace.session():
            self._workspace.require_sound()
            self._write_rdf(paths[0], ox.RdfFormat.N_QUADS, published=True)
            self.export(paths[1], decisions=bool(self._screening.standings()))
            self.export(paths[2], annotations=True)
        return paths

    def _write_papers(self, path: Path, left_out: Set[str], *, decisions: bool) -> None:
        from dileo.exchange.bibliographies import screened, write_bibliography

        papers = [paper for paper in self._papers.list() if paper.id not in left_out]
        write_bibliography(papers, path, screened(self._screening) if decisions else None)

    def _write_annotations(self, path: Path, left_out: Set[str]) -> None:
        from dileo.model import spreadsheets

        header, rows = tidy_table(self._codings, People(self._workspace).model_labelled())
        spreadsheets.write_table(path, header, (row for row in rows if row[0] not in left_out))

    @progress.stage("Reading the study")
    def _write_rdf(
        self,
        path: Path,
        syntax: ox.RdfFormat,
        hidden: Set[str] = frozenset(),
        *,
        published: bool = False,
    ) -> None:
        with (
            self._workspace.session(),
            files.replacing(path) as scratch,
            scratch.open("wb") as file,
        ):
            chunks = self._nquads(hidden, syntax, published)
            if syntax == ox.RdfFormat.RDF_XML:
                chunks = (fit_for_xml(chunk.decode()).encode() for chunk in chunks)
            if syntax in _LINES:
                file.writelines(chunks)
            else:
                parsed = (
                    quad for chunk in chunks for quad in ox.parse(chunk, ox.RdfFormat.N_QUADS)
                )
                ox.serialize(
                    parsed, file, syntax, prefixes=self._workspace.ontology.prefixes | PREFIXES
                )

    def _nquads(self, hidden: Set[str], syntax: ox.RdfFormat, published: bool) -> Iterator[bytes]:
        """Sorted, so that equal studies give equal files."""
        db, ontology = self._workspace.db, self._workspace.ontology
        yield _ontology_lines(ontology).encode()
        if syntax not in _WHOLE:
            marks = model_labels.as_triples(People(self._workspace).model_labelled())
            marks = [mark for mark in marks if paper_id(mark[0]) not in hidden]
            yield terms.lines([*declarations(db, ontology, marks), *marks]).encode()
        graphs = db.graphs()
        left_out = {FILES_GRAPH, *(_UNPUBLISHED * published if syntax in _WHOLE else graphs)}
        if db.backend.shared:  # other programs may write to a server
            lines = _stored_lines(db, [DEFAULT, *(g for g in graphs if g not in left_out)])
        else:
            lines = _outside(self._workspace.journal.nquads(), left_out)
        unwanted = set(map(_line, db.ontology_triples()))
        lines = self._not_of(hidden, lines) if hidden else lines
        if runs := self._runs_of_removed_papers() if published else ():
            lines = (line for line in lines if not line.startswith(runs))
        ordered = sorted(itertools.filterfalse(unwanted.__contains__, lines))
        if syntax == ox.RdfFormat.TRIG:
            ordered.sort(key=_graph_of)
        for start in progress.track(range(0, len(ordered), _LINES_AT_ONCE), "Exporting"):
            yield b"\n".join([*ordered[start : start + _LINES_AT_ONCE], b""])
        if syntax in _WHOLE:
            yield terms.lines(study_files.quads(self._workspace)).encode()

    def _runs_of_removed_papers(self) -> tuple[bytes, ...]:
        """How their lines begin. They would tell of those papers' ids and classes."""
        query = "SELECT DISTINCT ?s { ?s ds:member ?paper FILTER NOT EXISTS { ?paper a ds:Paper } }"
        parts = (s for (s,) in self._workspace.db.select(query) if s.startswith(RUNS))
        runs = {part[:-1].partition("/")[0] for part in parts}
        return tuple(f"{run}{end}".encode() for run in runs for end in ">/")

    def _not_of(self, papers: Set[str], lines: Iterable[bytes]) -> Iterator[bytes]:
        """Most IRIs say whose they are, and looking up each paper's statements takes minutes."""
        db = self._workspace.db
        graphs = (DEFAULT, *filter(holds_annotations, db.graphs()))
        queries = (f"SELECT ?s ?o {{ {terms.in_graph(graph, _BORROWED)} }}" for graph in graphs)
        unclear = {paper_id(t) for rows in db.select_all(queries) for row in rows for t in row}
        looked_up = set(map(_line, self._papers.belongings(filter(unclear.__contains__, papers))))
        stems = {paper_iri(paper)[:-1].encode() for paper in papers if paper not in unclear}
        runs = RUNS.encode()
        for line in lines:
            s, _, o, _ = line.split(b" ", 3)
            own = s[:-1].partition(b"/")[0] in stems or o[:-1].partition(b"/")[0] in stems
            if (not own or s.startswith(runs)) and line not in looked_up:
                yield line


def _stored_lines(db: Database, graphs: Iterable[Term]) -> Iterator[bytes]:
    for graph in graphs:
        predicates = db.predicates(graph)
        results = db.select_all(terms.scan(p, graph) for p in predicates)
        for p, rows in zip(predicates, results, strict=True):
            yield from (_line((s, p, o, graph)) for s, o in rows)


def _line(statement: tuple[Term, ...]) -> bytes:
    # After two spaces, owlready2 misreads an IRI, and its HermiT loads nothing.
    return f"{' '.join(filter(None, statement))} .".encode()


def _graph_of(line: bytes) -> bytes:
    object, _, last = line.split(b" ", 2)[2][:-2].rpartition(b" ")
    return last if object and b'"' not in last else b""


def _outside(lines: Iterable[bytes], graphs: Set[Term]) -> Iterator[bytes]:
    endings = tuple(f" {graph} .".encode() for graph in graphs)
    return (line for line in lines if not (line.endswith(endings) and _graph_of(line)))


def _ontology_lines(ontology: Ontology) -> str:
    """The ontology, with blank nodes numbered in order so that two exports can be compared."""
    numbers: dict[object, int] = {}

    def term(node: object) -> Term:
        if isinstance(node, ox.BlankNode):
            return f"_:b{numbers.setdefault(node, len(numbers))}"
        return nodes.term(node)

    return terms.lines(tuple(map(term, triple)) for triple in ontology.triples)
