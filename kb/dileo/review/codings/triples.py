"""One paper's coding as triples: a typed individual for each class, joined by properties."""

from collections import defaultdict
from collections.abc import Iterable

from dileo.core.store.database import Database
from dileo.corpus.papers import shared_individuals
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import DileoError
from dileo.model.records import Annotation
from dileo.model.terms import Quad, Term, Triple
from dileo.model.vocabulary import DS, OWL, TYPE, paper_id, paper_iri
from dileo_ontology import Ontology


class TermsByName(dict[str, Term]):
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology

    def __missing__(self, name: str) -> Term:
        term = self._ontology.property_named.get(name) or self._ontology.class_named[name]
        return self.setdefault(name, terms.iri(term.iri))


def read(db: Database, graph: Term, papers: Iterable[str]) -> dict[str, list[Triple]]:
    """What is said of each paper's individuals."""
    pattern = terms.in_graph(graph, "VALUES ?paper { %s } ?paper ds:hasAnnotation ?s . ?s ?p ?o")
    found = defaultdict(list)
    for paper, s, p, o in db.select_each(
        f"SELECT ?paper ?s ?p ?o {{ {pattern} }}", map(paper_iri, papers)
    ):
        found[paper_id(paper) or ""].append((s, p, o))
    return found


class Coding:
    """A paper's annotations in one graph, each with the triples that state it."""

    def __init__(self, ontology: Ontology, graph: Term, paper: str, stored: list[Triple]) -> None:
        self._graph, self._paper, self._stored = graph, paper, stored
        self._iri = paper_iri(paper)
        self.annotations: dict[Annotation, list[Triple]] = {}
        self._individuals: dict[tuple[str, str | None], Term] = {}
        self._taken = {s for s, _, _ in stored}
        self.minted: list[Term] = []
        groups = {s: terms.value(o) for s, p, o in stored if p == DS.group}
        classes = defaultdict(list)
        for s, p, o in sorted(stored):
            if p == TYPE and o not in OWL:
                name = ontology.name(terms.value(o))
                classes[s].append(name)
                self._individuals.setdefault((name, groups.get(s)), s)
                self._hold(Annotation(paper, name, group=groups.get(s)), (s, p, o))
        for s, p, o in stored:
            if o in classes and p not in OWL:
                link = ontology.properties.get(terms.value(p))
                name = ontology.name(link.canonical if link else terms.value(p))
                start, end = (o, s) if link and link.inverted else (s, o)
                for subject in classes.get(start, ()):
                    for object in classes.get(end, ()):
                        annotation = Annotation(paper, subject, name, object, groups.get(start))
                        self._hold(annotation, (s, p, o))

    def _hold(self, annotation: Annotation, triple: Triple) -> None:
        self.annotations.setdefault(annotation, []).append(triple)

    def add(self, annotation: Annotation, names: TermsByName, change: Change, where: str) -> bool:
        if annotation in self.annotations:
            return False
        _, subject, link, object, group = annotation
        start = self._individual(subject, group, names, change, where)
        if link and object:
            end = self._individual(object, group, names, change, where)
            change.add(start, names[link], end, self._graph, where)
        return True

    def _individual(
        self, name: str, group: str | None, names: TermsByName, change: Change, where: str
    ) -> Term:
        if (individual := self._individuals.get((name, group))) is None:
            individual = paper_iri(self._paper, *filter(None, (group, name)))
            while individual in self._taken:  # by a class that had this name before a renaming
                individual = f"{individual[:-1]}~>"
            self._individuals[name, group] = individual
            self.minted.append(individual)
            change.add(self._iri, DS.hasAnnotation, individual, self._graph, where)
            change.add(individual, TYPE, names[name], self._graph, where)
            if group:
                change.add(individual, DS.group, terms.text(group), self._graph, where)
        return individual

    def remove(self, annotations: Iterable[Annotation], db: Database) -> set[Quad]:
        """The quads to remove. An individual goes with its last class, and its links with it."""
        gone = {triple for annotation in annotations for triple in self.annotations[annotation]}
        typed = {s for s, p, o in set(self._stored) - gone if p == TYPE and o not in OWL}
        dropped = {s for s, p, _ in gone if p == TYPE} - typed
        others = shared_individuals(db, self._graph, self._taken, [self._paper]) if gone else set()
        gone |= {(s, p, o) for s, p, o in self._stored if s in dropped or o in dropped}
        theirs = {(s, p, o) for s, p, o in gone if s in others and o not in self._taken - others}
        if any(s not in dropped and o not in dropped for s, _, o in theirs):
            raise DileoError(f"other papers share that annotation of {self._paper}; edit it as RDF")
        gone -= theirs
        gone |= {(self._iri, DS.hasAnnotation, individual) for individual in dropped}
        return {(*triple, self._graph) for triple in gone}
