"""The statements of one graph that a check must see."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from dileo.core.store.database import Database
from dileo.core.validation.rules import Rules
from dileo.model import terms
from dileo.model.terms import DEFAULT, Quad, Term
from dileo.model.vocabulary import DS, ONTOLOGY_GRAPH, OWL, PAPERS, RUNS, TYPE, paper_id
from dileo_ontology import shapes

Pair = tuple[Term, Term]
Stored = dict[Term, list[Pair]]  # by predicate

LARGEST_NEIGHBOURHOOD = 20_000
_CHANGE_FOR_A_PAPER = 100  # statements that can be looked up while one stored paper is read
NO_ANSWERS = set(map(terms.iri, shapes.NO_ANSWERS))
_OF_AN_ANNOTATION = "FILTER EXISTS { ?paper ds:hasAnnotation ?s }"


class Facts:
    """Stored statements, with a change laid over them."""

    def __init__(
        self,
        rules: Rules,
        graph: Term,
        stored: Stored,
        added: Iterable[Quad] = (),
        removed: Collection[Quad] = (),
    ) -> None:
        self.graph = graph
        self.pairs: Stored = defaultdict(list)
        for p, pairs in stored.items():
            self.pairs[p] = (
                [(s, o) for s, o in pairs if (s, p, o, graph) not in removed]
                if removed
                else list(pairs)
            )
        for s, p, o, _ in added:
            self.pairs[p].append((s, o))
        self.types: dict[Term, frozenset[Term]] = {}
        self._type_sets: dict[Term | frozenset[Term], frozenset[Term]] = {}
        self.add_types(self.pairs.pop(TYPE, ()))
        self.add_types((s, o) for s, _, o in rules.individual_types)

    def add_types(self, pairs: Iterable[Pair]) -> None:
        types, shared = self.types, self._type_sets
        for node, kind in pairs:
            if node in types:
                several = types[node] | {kind}
                types[node] = shared.setdefault(several, several)
            else:
                types[node] = shared.get(kind) or shared.setdefault(kind, frozenset({kind}))

    def links(self, rules: Rules) -> Stored:
        """The links and values for the reasoner. A paper's own details are not the ontology's."""
        reasoned = rules.reasoned_properties(same_as=bool(self.pairs.get(OWL.sameAs)))
        found = {p: self.pairs[p] for p in sorted(reasoned.intersection(self.pairs))}
        for p in rules.bibliographic.intersection(found):
            types = self.types.get
            found[p] = [(s, o) for s, o in found[p] if not rules.classes.isdisjoint(types(s, ()))]
        return {p: pairs for p, pairs in found.items() if pairs}

    def assertions(self, rules: Rules) -> Stored:
        """All that the reasoner must see, by predicate."""
        known = rules.reasoned_classes
        typed = [(s, o) for s, types in self.types.items() for o in types if o in known]
        if own := rules.individual_types:
            typed = [(s, o) for s, o in typed if (s, TYPE, o) not in own]
        return {TYPE: typed, **self.links(rules)}

    def papers(self) -> set[Term]:
        """Those that have an annotation or a value."""
        subjects = {s for pairs in self.pairs.values() for s, _ in pairs} - self.types.keys()
        held = {s for s, _ in self.pairs[DS.hasAnnotation]}
        return held | {s for s in subjects if s.startswith(PAPERS) and "/" not in s}

    def paper_of(self, node: Term) -> str | None:
        return paper_id(node) or self._owners().get(node)

    def _owners(self) -> dict[Term, str | None]:
        if not hasattr(self, "_owner"):
            self._owner = {o: paper_id(s) for s, o in self.pairs[DS.hasAnnotation]}
        return self._owner


def whole_graph(db: Database, rules: Rules, graph: Term) -> Stored:
    """Everything in a graph that the derived shapes or the reasoner look at."""
    seen = rules.checked | rules.reasoned_properties(same_as=True) | NO_ANSWERS

    def query(p: Term) -> str:
        # Of an unchecked property, all that matters is whether an annotation has it.
        only = "" if p == TYPE or p in seen else _OF_AN_ANNOTATION
        return f"SELECT ?s ?o {{ {terms.in_graph(graph, f'?s {p} ?o {only}')} }}"

    return _read(db, graph, {p: query(p) for p in db.predicates(graph) if p not in rules.notes})


def scan(db: Database, predicates: Iterable[Term]) -> Stored:
    """The statements of the default graph with some predicates."""
    return _read(db, DEFAULT, {p: terms.scan(p) for p in predicates})


def _read(db: Database, graph: Term, queries: dict[Term, str]) -> Stored:
    """The pairs that each predicate's query gives, less those of the ontology."""
    own = [] if graph else [terms.scan(p, ONTOLOGY_GRAPH) for p in queries]
    skipped = dict(zip(queries, [set(rows) for rows in db.select_all(own)], strict=False))
    stored: Stored = {}
    one = dict[Term, Term]().setdefault  # a node is in the pairs of many predicates
    for p, rows in zip(queries, db.select_all(queries.values()), strict=True):
        pairs = [(one(s, s), one(o, o)) for s, o in rows]
        stored[p] = [pair for pair in pairs if pair not in skipped[p]] if skipped.get(p) else pairs
    return stored


def neighbourhood(
    db: Database, rules: Rules, graph: Term, seeds: set[Term], most: int = LARGEST_NEIGHBOURHOOD
) -> Stored | None:
    """Everything linked to `seeds`; None if that is too much, or reaches the ontology's own."""
    stored: Stored = defaultdict(list)
    seen: set[Term] = set()
    held: set[Term] = set()  # only these count, since a node that is new takes no memory
    waiting = sorted(seeds)
    while waiting:
        nodes = set(waiting[-LARGEST_NEIGHBOURHOOD:])
        del waiting[-LARGEST_NEIGHBOURHOOD:]
        if len(held) > most or not rules.named.isdisjoint(nodes):
            return None
        reached = {s for s, p, _, _ in db.mentions(nodes, graph) if p in rules.linking}
        for s, p, o, _ in db.describe(nodes, graph):
            held.add(s)
            stored[p].append((s, o))
            if p in rules.linking and not terms.is_literal(o):
                reached.add(o)
        reached = reached - seeds - seen
        seen |= reached
        waiting += reached
    return stored


def around(
    db: Database, rules: Rules, graph: Term, changed: list[Quad], gone: set[Term]
) -> Stored | None:
    """The neighbourhood of a change; None also if the whole graph is quicker to read."""
    papers = 0
    if len(changed) > LARGEST_NEIGHBOURHOOD:
        papers = db.paper_count()
        if len(changed) > papers * _CHANGE_FOR_A_PAPER:
            return None
    seeds = gone | {quad[0] for quad in changed}
    seeds.update(o for _, p, o, _ in changed if p in rules.linking and not terms.is_literal(o))
    return neighbourhood(db, rules, graph, seeds, max(LARGEST_NEIGHBOURHOOD, papers // 2))


def is_data(quad: Quad) -> bool:
    """Runs are results, and no rule is about them."""
    return not quad[0].startswith(RUNS)
