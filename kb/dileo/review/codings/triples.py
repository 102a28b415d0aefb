"""One paper's coding as triples: a typed individual for each class, joined by properties."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from dileo.core.store.database import Database
from dileo.corpus.papers import shared_individuals
from dileo.model import fields, terms
from dileo.model.change import Change
from dileo.model.errors import DileoError
from dileo.model.records import Annotation, NoAnswer, Quote, Statement, Value
from dileo.model.terms import Quad, Term, Triple
from dileo.model.vocabulary import DS, OWL, TYPE, paper_id, paper_iri
from dileo.review.codings.quotes import NO_ANSWERS, Quotes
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


def answer_predicates(ontology: Ontology) -> list[Term]:
    """Those with which a coding speaks of the paper itself, besides giving it annotations."""
    return [*NO_ANSWERS.values(), *(terms.iri(f.iri) for f in fields.fields_of(ontology).values())]


def read_answers(
    db: Database, ontology: Ontology, graph: Term, papers: Iterable[str]
) -> dict[str, list[Triple]]:
    """Each paper's own values and no-answers."""
    wanted, found = set(answer_predicates(ontology)), defaultdict(list)
    only = "FILTER (?p NOT IN (ds:hasAnnotation, dcterms:abstract))"
    pattern = terms.in_graph(graph, f"VALUES ?s {{ %s }} ?s ?p ?o {only}")
    for s, p, o in db.select_each(f"SELECT ?s ?p ?o {{ {pattern} }}", map(paper_iri, papers)):
        if p in wanted:
            found[paper_id(s) or ""].append((s, p, o))
    return found


def own_statement(ontology: Ontology, s: Term, p: Term, o: Term) -> Value | NoAnswer:
    """What a triple with one of the `answer_predicates` says of a paper."""
    for reason, predicate in NO_ANSWERS.items():
        if p == predicate:
            return NoAnswer(paper_id(s) or "", ontology.name(terms.value(o)), reason)
    return Value(paper_id(s) or "", None, ontology.name(terms.value(p)), fields.content(o))


class Coding:
    """A paper's statements and quotes in one graph, each with the triples that state it."""

    def __init__(
        self, ontology: Ontology, graph: Term, paper: str, stored: list[Triple], quotes: Quotes
    ) -> None:
        self._ontology, self._graph, self._paper, self._stored = ontology, graph, paper, stored
        self._iri = paper_iri(paper)
        self.statements: dict[Statement, list[Triple]] = {}
        self.quotes = quotes
        self._individuals: dict[tuple[str, str | None], Term] = {}
        self._taken = {s for s, _, _ in stored} - {self._iri}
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
            link = ontology.properties.get(terms.value(p))
            if s == self._iri:
                self._hold(own_statement(ontology, s, p, o), (s, p, o))
            elif link and terms.is_literal(o) and link.name in fields.fields_of(ontology):
                for subject in classes.get(s, ()):
                    value = Value(paper, subject, link.name, fields.content(o), groups.get(s))
                    self._hold(value, (s, p, o))
            elif o in classes and p not in OWL:
                name = ontology.name(link.canonical if link else terms.value(p))
                start, end = (o, s) if link and link.inverted else (s, o)
                for subject in classes.get(start, ()):
                    for object in classes.get(end, ()):
                        annotation = Annotation(paper, subject, name, object, groups.get(start))
                        self._hold(annotation, (s, p, o))

    @property
    def annotations(self) -> set[Annotation]:
        return {each for each in self.statements if isinstance(each, Annotation)}

    def _hold(self, statement: Statement, triple: Triple) -> None:
        self.statements.setdefault(statement, []).append(triple)

    def add(self, statement: Statement, names: TermsByName, change: Change, where: str) -> bool:
        if statement in self.statements:
            return False
        self.statements[statement] = []
        if isinstance(statement, NoAnswer):
            question = names[statement.question]
            change.add(self._iri, NO_ANSWERS[statement.reason], question, self._graph, where)
            return True
        _, subject, link, _, group = statement
        start = self._individual(subject, group, names, change, where) if subject else self._iri
        if isinstance(statement, Value):
            end = fields.fields_of(self._ontology)[statement.property].term(statement.value)
            change.add(start, names[statement.property], end, self._graph, where)
        elif link and statement.object:
            end = self._individual(statement.object, group, names, change, where)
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
            self.statements.setdefault(Annotation(self._paper, name, group=group), [])
            self.minted.append(individual)
            change.add(self._iri, DS.hasAnnotation, individual, self._graph, where)
            change.add(individual, TYPE, names[name], self._graph, where)
            if group:
                change.add(individual, DS.group, terms.text(group), self._graph, where)
        return individual

    def remove(self, statements: Collection[Statement], db: Database) -> set[Quad]:
        """The quads to remove. An individual goes with its last class, and all on it with it."""
        if not statements:
            return set()
        gone = {triple for statement in statements for triple in self.statements[statement]}
        typed = {s for s, p, o in set(self._stored) - gone if p == TYPE and o not in OWL}
        dropped = {s for s, p, _ in gone if p == TYPE} - typed
        others = shared_individuals(db, self._graph, self._taken, [self._paper]) if gone else set()
        gone |= {(s, p, o) for s, p, o in self._stored if s in dropped or o in dropped}
        theirs = {(s, p, o) for s, p, o in gone if s in others and o not in self._taken - others}
        if any(s not in dropped and o not in dropped for s, _, o in theirs):
            raise DileoError(f"other papers share that annotation of {self._paper}; edit it as RDF")
        self.statements = {
            statement: stated
            for statement, stated in self.statements.items()
            if not stated or not gone.issuperset(stated)
        }
        self._individuals = {key: s for key, s in self._individuals.items() if s not in dropped}
        gone -= theirs
        gone |= {(self._iri, DS.hasAnnotation, individual) for individual in dropped}
        orphans = [quote for quote in self.quotes if quote.about not in self.statements]
        return {(*triple, self._graph) for triple in gone} | self.remove_quotes(orphans)

    def remove_quotes(self, quotes: Iterable[Quote]) -> set[Quad]:
        return {(*triple, self._graph) for quote in quotes for triple in self.quotes.pop(quote)}
