"""Taking RDF from outside into a change, with its papers under the study's own names."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.exchange import model_labels
from dileo.exchange.rdf_filter import RdfFilter
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import Problem
from dileo.model.terms import DEFAULT, Quad, Term
from dileo.model.vocabulary import (
    BLANKS,
    DCTERMS,
    DS,
    GRAPHS,
    ONTOLOGY_GRAPH,
    RDFS,
    TYPE,
    paper_id,
    paper_iri,
)
from dileo.review.codings import Codings
from dileo.review.codings.triples import answer_predicates

_OF_PAPERS = (DS.hasAnnotation, DS.notReported, DS.nothingApplies)
_DOI_IRI = re.compile(r"<(?:https?://(?:dx\.)?doi\.org/|doi:|info:doi/)(10\..+)>", re.IGNORECASE)


class RdfImport:
    def __init__(self, workspace: Workspace, papers: Papers, codings: Codings) -> None:
        self._workspace = workspace
        self._papers = papers
        self._codings = codings
        self._filter = RdfFilter(workspace, papers)

    def stage(
        self, quads: Collection[Quad], change: Change, where: str, coder: str | None = None
    ) -> tuple[set[str], int, list[Problem]]:
        """Returns the papers named, the number of annotations, and the problems."""
        data, problems = self._filter.apply(quads, where, coder)
        models, data = model_labels.from_quads(data)
        model_labels.stage(self._workspace, {} if coder else models, change)
        ids = self._paper_ids(data, where, problems)
        own_graph = self._codings.graph(coder)
        renamed = {node: paper_iri(id) for node, id in ids.items() if node != paper_iri(id)}
        papers, foreign = set(map(paper_iri, ids.values())), set(renamed.values())
        links = {terms.iri(iri): term for iri, term in self._workspace.ontology.properties.items()}
        of_coding = {DS.hasAnnotation, *answer_predicates(self._workspace.ontology)}
        individuals, linked, count = set(), set(), 0
        for s, p, o, graph in data:
            s, o = renamed.get(s, s), renamed.get(o, o)
            if (link := links.get(p)) and link.kind == "object" and not terms.is_literal(o):
                if link.canonical != link.iri:
                    s, p, o = (o, p, s) if link.inverted else (s, p, o)
                    p = terms.iri(link.canonical)
                linked |= {s, o}
                count += 1
            elif p == DS.hasAnnotation:
                individuals.add(o)
            elif p == DCTERMS.identifier and s in foreign:
                o = terms.text(paper_id(s) or "")  # the file may know it by a DOI or a former id
            about_paper = s in papers and p not in of_coding
            change.add(s, p, o, graph or (DEFAULT if about_paper else own_graph), where)
        for node, iri in renamed.items():
            if not node.startswith(BLANKS):
                change.add(iri, RDFS.seeAlso, node, where=where)
        self._papers.stage_missing(ids.values(), change)
        for graph in {graph for _, p, _, graph in data if graph and p == DS.hasAnnotation}:
            if not graph.startswith(GRAPHS):
                message = f"the annotations in the graph {graph} are kept there, and are not mined"
                problems.append(Problem(where, message, "warning"))
        return set(ids.values()), count + len(individuals - linked), problems

    def unrelated(self, graphs: Mapping[Path, Collection[Quad]]) -> Iterator[Path]:
        """The files that say nothing of a paper, or of what the study or another file has."""
        db = self._workspace.db
        for path, quads in graphs.items():
            if any(_is_of_paper(q) or paper_id(q[0]) or q[3].startswith(GRAPHS) for q in quads):
                continue
            nodes = {node for s, _, o, _ in quads for node in (s, o) if not terms.is_literal(node)}
            nodes -= {o for _, p, o, _ in quads if p == TYPE}
            nodes -= {quad[0] for quad in db.describe(nodes, ONTOLOGY_GRAPH)}
            others = (q for other, said in graphs.items() if other != path for q in said)
            if not (
                any(map(paper_id, nodes))
                or any(s in nodes or o in nodes for s, _, o, _ in others)
                or db.describe(nodes)
                or any(quad[1] == RDFS.seeAlso for quad in db.mentions(nodes))
            ):
                yield path

    def _paper_ids(
        self, data: Collection[Quad], where: str, problems: list[Problem]
    ) -> dict[Term, str]:
        papers = {quad[0] for quad in filter(_is_of_paper, data)}
        stated = {
            s: terms.value(o) for s, p, o, _ in data if p == DCTERMS.identifier and s in papers
        }
        names = {
            node: paper_id(node) or stated.get(node) or _own_name(node) for node in sorted(papers)
        }
        ids = dict(zip(names, self._papers.resolve(names.values(), new=True), strict=True))
        first: dict[str, Term] = {}
        for node, id in ids.items():
            if first.setdefault(id, node) != node:
                message = (
                    f"{first[id]} and {node} would be one paper; give each its dcterms:identifier"
                )
                problems.append(Problem(where, message, paper=id))
        return ids


def _is_of_paper(quad: Quad) -> bool:
    return quad[1] in _OF_PAPERS or (quad[1] == TYPE and quad[2] == DS.Paper)


def _own_name(node: Term) -> str:
    """The DOI that an IRI is, or else its end."""
    doi = _DOI_IRI.fullmatch(node)
    return unquote(doi[1]) if doi else re.split("[#/:]", node[1:-1].rstrip("/#"))[-1]
