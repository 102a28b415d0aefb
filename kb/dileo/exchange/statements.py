"""Taking RDF from outside into a change: its data, but not its copy of the ontology."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING
from urllib.parse import unquote

from dileo import nodes, terms
from dileo.change import Change
from dileo.errors import Problem
from dileo.prose import counted, some
from dileo.runs import triples as run_triples
from dileo.terms import DEFAULT, Quad, Term, Triple
from dileo.vocabulary import (
    BLANKS,
    DCTERMS,
    DS,
    GRAPHS,
    OWL,
    PRIVATE_GRAPHS,
    RDF,
    RDFS,
    RUNS,
    TYPE,
    holds_annotations,
    paper_id,
    paper_iri,
)
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from dileo.study import Study

_DECLARATIONS = {
    *(OWL.Ontology, OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty),
    *(RDFS.Class, RDFS.Datatype, RDF.Property),
}
_OF_INDIVIDUALS = {OWL.sameAs, OWL.differentFrom, OWL.NamedIndividual, OWL.Thing, OWL.Nothing}
_HEADER = {OWL.imports, OWL.versionIRI, OWL.versionInfo}
_AXIOMS = {RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range}
_AXIOMS_LISTED = 20
_DOI_IRI = re.compile(r"<(?:https?://(?:dx\.)?doi\.org/|doi:|info:doi/)(10\..+)>", re.IGNORECASE)


def is_axiom(quad: Quad) -> bool:
    _, p, o, _ = quad
    word = o if p == TYPE else p
    return p in _AXIOMS or (word in OWL and word not in _OF_INDIVIDUALS)


def axiom_problem(quad: Quad, where: str) -> Problem:
    statement = " ".join(map(nodes.with_blanks, quad[:3]))
    return Problem(where, f"{statement} is an axiom; put it in the study's ontology file")


def stage(
    study: Study, quads: Collection[Quad], change: Change, where: str, coder: str | None = None
) -> tuple[set[str], int, list[Problem]]:
    """Returns the papers named, the number of annotations, and the problems."""
    data, problems = _without_ontology(study.ontology, quads, where)
    data = _without_held_records(study, data, where, problems)
    data = _without_runs(study, data, where, problems, coder)
    data = _without_merged_papers(study, data, where, problems)
    ids = _paper_ids(study, data, where, problems)
    own_graph = study.codings.graph(coder)
    renamed = {node: paper_iri(id) for node, id in ids.items() if node != paper_iri(id)}
    papers, foreign = set(map(paper_iri, ids.values())), set(renamed.values())
    links = {terms.iri(iri): term for iri, term in study.ontology.properties.items()}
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
        about_paper = s in papers and p != DS.hasAnnotation
        change.add(s, p, o, graph or (DEFAULT if about_paper else own_graph), where)
    for node, iri in renamed.items():
        if not node.startswith(BLANKS):
            change.add(iri, RDFS.seeAlso, node, where=where)
    study.papers.stage_missing(ids.values(), change)
    for graph in {graph for _, p, _, graph in data if graph and p == DS.hasAnnotation}:
        if not graph.startswith(GRAPHS):
            message = f"the annotations in the graph {graph} are kept there, and are not mined"
            problems.append(Problem(where, message, "warning"))
    if data and not ids:
        message = "it names no paper; join each individual to its paper with ds:hasAnnotation"
        problems.append(Problem(where, message, "warning"))
    return set(ids.values()), count + len(individuals - linked), problems


def _without_ontology(
    ontology: Ontology, quads: Collection[Quad], where: str
) -> tuple[list[Quad], list[Problem]]:
    own = {_shape(triple) for triple in nodes.ontology_triples(ontology)}
    predicates = {p for _, p, _ in own}
    theirs = [
        quad
        for quad in quads
        if quad[3] not in PRIVATE_GRAPHS
        and not (
            quad[1] in predicates and _shape(quad[:3]) in own and (not quad[3] or is_axiom(quad))
        )
    ]
    # Editors declare the terms that a file uses, and give the file a header of its own.
    declared = {s for s, p, o, _ in theirs if p == TYPE and o in _DECLARATIONS}
    data, axioms, described = [], [], set()
    for quad in theirs:
        s, p, o, _ = quad
        if p in _HEADER or (p == TYPE and (o in _DECLARATIONS or o == OWL.NamedIndividual)):
            continue
        if is_axiom(quad):
            axioms.append(quad)
        elif s in declared:
            described.add(s)
        else:
            data.append(quad)
    problems = [axiom_problem(quad, where) for quad in axioms[:_AXIOMS_LISTED]]
    if described:
        message = (
            f"what it says of the terms that it declares, such as {min(described)}, is not data"
        )
        problems.append(Problem(where, f"{message} and was left out", "warning"))
    return data, problems


def _without_held_records(
    study: Study, data: list[Quad], where: str, problems: list[Problem]
) -> list[Quad]:
    """A record, such as a rater's decision, cannot be mixed with another version of itself."""
    records: dict[Term, set[Quad]] = defaultdict(set)
    for quad in data:
        if not holds_annotations(quad[3]):
            records[quad[3]].add(quad)
    differing = set()
    for graph, theirs in records.items():
        ours = set(study.db.describe({quad[0] for quad in theirs}, graph))
        held = {quad[0] for quad in ours}
        differing |= {(quad[0], graph) for quad in theirs - ours if quad[0] in held}
    if not differing:
        return data
    message = (
        f"the study keeps its own version of {len(differing)} records, such as {min(differing)[0]}"
    )
    problems.append(Problem(where, message, "warning"))
    return [quad for quad in data if (quad[0], quad[3]) not in differing]


def _without_runs(
    study: Study, data: list[Quad], where: str, problems: list[Problem], coder: str | None
) -> list[Quad]:
    """A run is a result of the study that was exported, so only a new study takes it."""
    of_runs = [quad for quad in data if quad[0].startswith(RUNS)]
    if not of_runs:
        return data
    runs = {s for s, p, o, _ in of_runs if (p, o) == (TYPE, DS.Run)}
    if not coder and not study.papers.count():
        for run in sorted(runs):
            try:
                run_triples.read(run, [quad for quad in of_runs if not quad[3]], study.ontology)
            except (LookupError, TypeError, ValueError):
                problems.append(Problem(where, f"the run {run} is damaged; take it out"))
        return data
    if foreign := runs - {quad[0] for quad in study.db.describe(runs)}:
        message = f"{counted(len(foreign), 'run')} of another study left out; `dileo mine` again"
        problems.append(Problem(where, message, "warning"))
    return [quad for quad in data if not quad[0].startswith(RUNS)]


def _without_merged_papers(
    study: Study, data: list[Quad], where: str, problems: list[Problem]
) -> list[Quad]:
    """An export from before a merge must not bring the duplicate back."""
    named = (paper_id(s) for s, p, o, _ in data if (p, o) == (TYPE, DS.Paper))
    merged = study.papers.origins.resolve(filter(None, named))
    if not merged:
        return data
    pairs = [f"{old} is {id}" for old, id in sorted(merged.items())]
    message = f"papers that the study has under another id were left out: {some(pairs)}"
    problems.append(Problem(where, message, "warning"))
    return [quad for quad in data if not {paper_id(quad[0]), paper_id(quad[2])} & merged.keys()]


def _shape(triple: Triple) -> Triple:
    """Blank nodes get other labels in every file."""
    s, p, o = triple
    return "" if s.startswith(BLANKS) else s, p, "" if o.startswith(BLANKS) else o


def _paper_ids(
    study: Study, data: Collection[Quad], where: str, problems: list[Problem]
) -> dict[Term, str]:
    papers = {s for s, p, o, _ in data if p == DS.hasAnnotation or (p, o) == (TYPE, DS.Paper)}
    stated = {s: terms.value(o) for s, p, o, _ in data if p == DCTERMS.identifier and s in papers}
    names = {node: paper_id(node) or stated.get(node) or _own_name(node) for node in sorted(papers)}
    ids = dict(zip(names, study.papers.resolve(names.values(), new=True), strict=True))
    first: dict[str, Term] = {}
    for node, id in ids.items():
        if first.setdefault(id, node) != node:
            message = f"{first[id]} and {node} would be one paper; give each its dcterms:identifier"
            problems.append(Problem(where, message, paper=id))
    return ids


def _own_name(node: Term) -> str:
    """The DOI that an IRI is, or else its end."""
    doi = _DOI_IRI.fullmatch(node)
    return unquote(doi[1]) if doi else re.split("[#/:]", node[1:-1].rstrip("/#"))[-1]
