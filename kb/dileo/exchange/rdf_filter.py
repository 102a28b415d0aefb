"""What is left out of RDF from outside: its ontology, and what would clash with the study."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from dileo.analysis.runs import from_triples
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import nodes
from dileo.model.errors import Problem
from dileo.model.prose import counted, some
from dileo.model.terms import Quad, Term, Triple
from dileo.model.vocabulary import (
    BLANKS,
    DS,
    OWL,
    PRIVATE_GRAPHS,
    RDF,
    RDFS,
    RUNS,
    TYPE,
    holds_annotations,
    paper_id,
)
from dileo_ontology import Ontology

_DECLARATIONS = {
    *(OWL.Ontology, OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty),
    *(RDFS.Class, RDFS.Datatype, RDF.Property),
}
_OF_INDIVIDUALS = {OWL.sameAs, OWL.differentFrom, OWL.NamedIndividual, OWL.Thing, OWL.Nothing}
_HEADER = {OWL.imports, OWL.versionIRI, OWL.versionInfo}
_AXIOMS = {RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range}
_AXIOMS_LISTED = 20


class RdfFilter:
    def __init__(self, workspace: Workspace, papers: Papers) -> None:
        self._workspace = workspace
        self._papers = papers

    def apply(
        self, quads: Collection[Quad], where: str, coder: str | None
    ) -> tuple[list[Quad], list[Problem]]:
        data, problems = _without_ontology(self._workspace.ontology, quads, where)
        data = self._without_held_records(data, where, problems)
        data = self._without_runs(data, where, problems, coder)
        return self._without_merged_papers(data, where, problems), problems

    def _without_held_records(
        self, data: list[Quad], where: str, problems: list[Problem]
    ) -> list[Quad]:
        """A record, such as a rater's decision, cannot be mixed with another version of itself."""
        records: dict[Term, set[Quad]] = defaultdict(set)
        for quad in data:
            if not holds_annotations(quad[3]):
                records[quad[3]].add(quad)
        differing = set()
        for graph, theirs in records.items():
            ours = set(self._workspace.db.describe({quad[0] for quad in theirs}, graph))
            held = {quad[0] for quad in ours}
            differing |= {(quad[0], graph) for quad in theirs - ours if quad[0] in held}
        if not differing:
            return data
        example = min(differing)[0]
        message = f"the study keeps its own version of {len(differing)} records, such as {example}"
        problems.append(Problem(where, message, "warning"))
        return [quad for quad in data if (quad[0], quad[3]) not in differing]

    def _without_runs(
        self, data: list[Quad], where: str, problems: list[Problem], coder: str | None
    ) -> list[Quad]:
        """A run is a result of the study that was exported, so only a new study takes it."""
        of_runs = [quad for quad in data if quad[0].startswith(RUNS)]
        if not of_runs:
            return data
        runs = {s for s, p, o, _ in of_runs if (p, o) == (TYPE, DS.Run)}
        if not coder and not self._papers.count():
            stated = [quad for quad in of_runs if not quad[3]]
            for run in sorted(runs):
                try:
                    from_triples.read(run, stated, self._workspace.ontology)
                except (LookupError, TypeError, ValueError):
                    problems.append(Problem(where, f"the run {run} is damaged; take it out"))
            return data
        if foreign := runs - {quad[0] for quad in self._workspace.db.describe(runs)}:
            message = (
                f"{counted(len(foreign), 'run')} of another study left out; `dileo mine` again"
            )
            problems.append(Problem(where, message, "warning"))
        return [quad for quad in data if not quad[0].startswith(RUNS)]

    def _without_merged_papers(
        self, data: list[Quad], where: str, problems: list[Problem]
    ) -> list[Quad]:
        """An export from before a merge must not bring the duplicate back."""
        named = (paper_id(s) for s, p, o, _ in data if (p, o) == (TYPE, DS.Paper))
        merged = self._papers.origins.resolve(filter(None, named))
        if not merged:
            return data
        pairs = [f"{old} is {id}" for old, id in sorted(merged.items())]
        message = f"papers that the study has under another id were left out: {some(pairs)}"
        problems.append(Problem(where, message, "warning"))
        return [quad for quad in data if not {paper_id(quad[0]), paper_id(quad[2])} & merged.keys()]


def is_axiom(quad: Quad) -> bool:
    _, p, o, _ = quad
    word = o if p == TYPE else p
    return p in _AXIOMS or (word in OWL and word not in _OF_INDIVIDUALS)


def axiom_problem(quad: Quad, where: str) -> Problem:
    statement = " ".join(map(nodes.with_blanks, quad[:3]))
    return Problem(where, f"{statement} is an axiom; put it in the study's ontology file")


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


def _shape(triple: Triple) -> Triple:
    """Blank nodes get other labels in every file."""
    s, p, o = triple
    return "" if s.startswith(BLANKS) else s, p, "" if o.startswith(BLANKS) else o
