"""Writing a study to a file, in the format that its extension names."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence, Set
from pathlib import Path

import pyoxigraph as ox

from dileo.core.settings import FILE_NAME
from dileo.core.store.database import Database
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.exchange import study_files
from dileo.exchange.declarations import declarations
from dileo.model import files, nodes, terms
from dileo.model.errors import DileoError
from dileo.model.prose import fit_for_xml
from dileo.model.terms import DEFAULT, Quad, Term, Triple
from dileo.model.vocabulary import PREFIXES, PRIVATE_GRAPHS, mint
from dileo.review.codings import Codings
from dileo.review.codings.tidy_table import tidy_table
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
_BIBLIOGRAPHIES = (".bib", ".ris", ".csv")
_SHEETS = (".tsv", ".xlsx")
_UNPUBLISHED = (mint("graph", "documents"), mint("graph", "suggestions"))  # which quote them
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
        self._workspace.check_not_own_file(path)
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
                self._write_rdf(path, _RDF[suffix], hidden=set(self._papers.belongings(left_out)))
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
            self._workspace.check_not_own_file(path)
            files.check_replaceable(path)
        with self._workspace.session():
            self._workspace.require_settled()
            self._write_rdf(paths[0], ox.RdfFormat.N_QUADS, without=_UNPUBLISHED)
            self.export(paths[1])
            self.export(paths[2], annotations=True)
        return paths

    def _write_papers(self, path: Path, left_out: Set[str], *, decisions: bool) -> None:
        from dileo.exchange.bibliographies import screened, write_bibliography

        papers = [paper for paper in self._papers.list() if paper.id not in left_out]
        write_bibliography(papers, path, screened(self._screening) if decisions else None)

    def _write_annotations(self, path: Path, left_out: Set[str]) -> None:
        from dileo.model import spreadsheets

        header, rows = tidy_table(self._codings)
        spreadsheets.write_table(path, header, (row for row in rows if row[0] not in left_out))

    def _write_rdf(
        self,
        path: Path,
        syntax: ox.RdfFormat,
        without: Sequence[Term] = (),
        hidden: Set[Quad] = frozenset(),
    ) -> None:
        with (
            self._workspace.session(),
            files.replacing(path) as scratch,
            scratch.open("wb") as file,
        ):
            texts = self._nquads(
                without, hidden, whole=syntax in _WHOLE, by_subject=syntax not in _LINES
            )
            if syntax == ox.RdfFormat.RDF_XML:
                texts = (fit_for_xml(text) for text in texts)
            chunks = (text.encode() for text in texts)
            if syntax in _LINES:
                file.writelines(chunks)
            else:
                parsed = (
                    quad for chunk in chunks for quad in ox.parse(chunk, ox.RdfFormat.N_QUADS)
                )
                ox.serialize(
                    parsed, file, syntax, prefixes=self._workspace.ontology.prefixes | PREFIXES
                )

    def _nquads(
        self, without: Sequence[Term], hidden: Set[Quad], *, whole: bool, by_subject: bool
    ) -> Iterator[str]:
        yield _ontology_lines(self._workspace.ontology)
        if not whole:
            yield terms.lines(declarations(self._workspace.db, self._workspace.ontology))
        stored = self._workspace.db.ontology_triples()
        named = (
            [
                graph
                for graph in self._workspace.db.graphs()
                if graph not in (*PRIVATE_GRAPHS, *without)
            ]
            if whole
            else []
        )
        for graph in (DEFAULT, *named):
            for triples in _sorted_parts(self._workspace.db, graph, by_subject=by_subject):
                quads = [(*triple, graph) for triple in triples if graph or triple not in stored]
                quads = [quad for quad in quads if quad not in hidden] if hidden else quads
                for start in range(0, len(quads), 100_000):
                    # After two spaces, owlready2 misreads an IRI, and its HermiT loads nothing.
                    some = quads[start : start + 100_000]
                    yield terms.lines(some if graph else (quad[:3] for quad in some))
        if whole:
            yield terms.lines(study_files.quads(self._workspace))


def _sorted_parts(db: Database, graph: Term, *, by_subject: bool) -> Iterator[list[Triple]]:
    """A property at a time takes little memory; a subject at a time is for people to read."""
    predicates = sorted(db.predicates(graph))
    queries = (terms.scan(p, graph) for p in predicates)
    results = zip(predicates, db.select_all(queries), strict=True)
    parts = ([(s, p, o) for s, o in sorted(rows)] for p, rows in results)
    return iter([sorted(itertools.chain.from_iterable(parts))]) if by_subject else parts


def _ontology_lines(ontology: Ontology) -> str:
    """The ontology, with blank nodes numbered in order so that two exports can be compared."""
    numbers: dict[object, int] = {}

    def term(node: object) -> Term:
        if isinstance(node, ox.BlankNode):
            return f"_:b{numbers.setdefault(node, len(numbers))}"
        return nodes.term(node)

    return terms.lines(tuple(map(term, triple)) for triple in ontology.triples)
