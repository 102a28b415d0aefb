"""Whether assertions fit the ontology, decided on a summary wherever that is sound.

The summary merges individuals that have the same types. A model of the summary is a model of the
data, so a consistent summary settles it. An inconsistent one may be a false alarm (two values of a
functional property that belong to different papers), and then the real assertions decide.
"""

import hashlib
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import pyoxigraph as ox

from dileo.core.store import backend
from dileo.core.validation.facts import Facts
from dileo.core.validation.rules import Rules
from dileo.core.validation.verdict_cache import VerdictCache
from dileo.model import terms
from dileo.model.terms import Quad, Term, Triple
from dileo.model.vocabulary import DS, OWL, TYPE, mint
from dileo_ontology import OntologyError, ReasonerError, reasoner
from dileo_ontology.reasoning.logic import INDIVIDUALS
from dileo_ontology.reasoning.realisation import components

Assertions = list[Triple]

_CLASHES_EXPLAINED = 10  # of different forms; every occurrence of each form is reported
_SMALL = 2_000  # assertions that the reasoner takes about as quickly as their summary
_REMEMBERED = 20_000
_PARTS = 16


def could_contradict(rules: Rules, added: Iterable[Quad]) -> bool:
    """Whether a write may need the reasoner. Taking assertions away makes no contradiction."""
    reasoned, classes = rules.reasoned_properties(same_as=True), rules.reasoned_classes
    return any(p in reasoned or (p == TYPE and o in classes) for _, p, o, _ in added)


def needs_reasoner(rules: Rules, facts: Facts) -> bool:
    """Under a taxonomy, only equality, owl:Nothing and values that no shape checks can clash."""
    if not rules.only_affirms or any(OWL.Nothing in types for types in set(facts.types.values())):
        return True
    return any(p in OWL or p in rules.logic.data_properties for p in facts.links(rules))


def assertions(rules: Rules, facts: Facts) -> Iterator[Triple]:
    return ((s, p, o) for p, pairs in facts.assertions(rules).items() for s, o in pairs)


def summary(rules: Rules, facts: Facts) -> set[Triple]:
    """The summary of `assertions(rules, facts)`, without listing them."""
    classes, own = rules.reasoned_classes, rules.named.intersection(facts.types)
    kinds = {types: _kind(types & classes) for types in set(facts.types.values())}
    stand_in = {node: kinds[types] for node, types in facts.types.items() if node not in own}
    used = set(stand_in.values())
    merged = {(kinds[ts], TYPE, o) for ts in kinds if kinds[ts] in used for o in ts & classes}
    merged |= {(node, TYPE, o) for node in own for o in facts.types[node] & classes}
    get = stand_in.get  # whatever has no type stays itself, as literals do
    for p, pairs in facts.links(rules).items():
        merged |= {(get(s, s), p, get(o, o)) for s, o in pairs}
    return merged - rules.individual_types


def _kind(types: Iterable[Term]) -> Term:
    return mint("kind", hashlib.sha256(" ".join(sorted(types)).encode()).hexdigest()[:24])


def summary_is_consistent(rules: Rules, merged: set[Triple], cache: VerdictCache) -> bool:
    """A summary inside one that was consistent before needs no reasoner."""
    rules.require_consistent()
    recalled = cache.load()
    known = {(s, p, o) for s, p, o in recalled or ()}
    merged = merged - _satisfiable_alone(rules, merged, merged - known)
    if merged <= known:
        return True
    wider = merged | (known if recalled is not None else _likely(rules))
    for attempt in [wider, merged] if wider != merged else [merged]:
        asked = _in_doubt(rules, attempt, known)
        module = rules.module(asked)
        text = module.ntriples() + terms.lines(sorted(asked))
        if reasoner.is_consistent(text, module.classes - module.individuals):
            if len(attempt) <= _REMEMBERED:
                cache.save(sorted(attempt))
            return True
    return False


def _in_doubt(rules: Rules, merged: set[Triple], consistent: set[Triple]) -> set[Triple]:
    """What is linked to something new, if that stands apart; otherwise all."""
    parts = (part for part in components(merged, ()) if not consistent.issuperset(part))
    new = {triple for part in parts for triple in part}
    return new if stands_apart(rules, new) else merged


def stands_apart(rules: Rules, stated: set[Triple]) -> bool:
    """Whether assertions lead to no individual of the ontology, and so affect no unlinked ones."""
    named = any(s in rules.named or (p != TYPE and o in rules.named) for s, p, o in stated)
    return not named and INDIVIDUALS not in rules.module(stated).signature


def _satisfiable_alone(rules: Rules, merged: set[Triple], among: set[Triple]) -> set[Triple]:
    """Unlinked individuals of one class, which HermiT found satisfiable when it classified.

    Unless the class leads to an individual of the ontology, nothing else can clash with them.
    """
    uses = Counter(node for s, _, o in merged for node in (s, o))
    empty = set(map(terms.iri, rules.ontology.classification.unsatisfiable))
    return {
        (s, p, o)
        for s, p, o in among
        if p == TYPE and uses[s] == 1 and s not in rules.named and o in rules.classes
        if o not in empty and INDIVIDUALS not in rules.logic.module([o]).signature
    }


def _likely(rules: Rules) -> set[Triple]:
    """All that a small ontology allows; once that is found consistent, coding never waits."""
    links = list(itertools.islice(rules.ontology.allowed_links(), _SMALL))
    if len(links) + len(rules.classes) >= _SMALL:
        return set()
    empty = rules.ontology.classification.unsatisfiable
    kind = {iri: _kind([terms.iri(iri)]) for iri in rules.ontology.classes if iri not in empty}
    likely = {(node, TYPE, terms.iri(iri)) for iri, node in kind.items()}
    likely |= {(kind[s], terms.iri(p), kind[o]) for s, p, o in links if s in kind and o in kind}
    if DS.hasAnnotation in rules.logic.object_properties:
        types = rules.reasoned_classes & {DS.Paper}
        likely |= {(_kind(types), TYPE, paper) for paper in types}
        likely |= {(_kind(types), DS.hasAnnotation, node) for node in kind.values()}
    return likely


def is_consistent(rules: Rules, stated: Iterable[Triple]) -> bool:
    """Whether the real assertions are consistent."""
    try:
        return _inconsistent_part(rules, _components(rules, sorted(set(stated)))) is None
    except ReasonerError:
        raise
    except OntologyError:  # an ill-formed value denotes nothing
        return False


def clashes(rules: Rules, stated: Iterable[Triple]) -> Iterator[Assertions]:
    """Minimal sets of the real assertions that contradict the ontology."""
    left = sorted(set(stated))
    for _ in range(_CLASHES_EXPLAINED):
        culprit = _inconsistent_part(rules, _components(rules, left))
        if culprit is None:
            return
        by_line = {terms.lines([triple]): triple for triple in culprit}
        background = rules.module(culprit).ntriples()
        core = [by_line[line] for line in reasoner.minimal_clash(background, list(by_line))]
        found = _occurrences(rules, core, left)
        yield from found
        explained = {triple for occurrence in found for triple in occurrence}
        left = [triple for triple in left if triple not in explained]


def _components(rules: Rules, stated: Assertions) -> list[Assertions]:
    """Groups of assertions that cannot affect one another."""
    if not rules.logic.is_local:
        return [stated]
    parent: dict[Term, Term] = {}

    def root(node: Term) -> Term:
        node = "" if node in rules.named else node  # the ontology may link its individuals
        while (above := parent.get(node, node)) != node:
            parent[node] = parent.get(above, above)
            node = parent[node]
        return node

    for s, p, o in stated:
        if p != TYPE and not terms.is_literal(o):
            parent[root(s)] = root(o)
    groups: dict[Term, Assertions] = defaultdict(list)
    for triple in stated:
        groups[root(triple[0])].append(triple)
    return list(groups.values())


def _inconsistent_part(rules: Rules, components: Sequence[Assertions]) -> Assertions | None:
    """One component that is inconsistent, found by narrowing down."""
    size = max(1, -(-len(components) // _PARTS))
    parts = [components[start : start + size] for start in range(0, len(components), size)]
    probes = [_probe(rules, part) for part in parts]
    background = rules.module(triple for each in components for triple in each).ntriples()
    while parts:
        first = reasoner.first_inconsistent(background, probes)
        if first is None:
            return None
        part = parts[first]
        found = part[0] if len(part) == 1 else _inconsistent_part(rules, part)
        if found is not None:
            return found
        parts, probes = parts[first + 1 :], probes[first + 1 :]
    return None


def _probe(rules: Rules, part: Sequence[Assertions]) -> str:
    stated = [triple for component in part for triple in component]
    if len(part) == 1 or len(stated) <= _SMALL:
        return terms.lines(stated)
    return terms.lines(summary(rules, Facts(rules, "", {}, ((*triple, "") for triple in stated))))


def _occurrences(rules: Rules, core: Assertions, stated: Assertions) -> list[Assertions]:
    """Assertions of the same form as a clash are a clash too, and need no reasoner."""
    nodes = {term for s, p, o in core for term in ((s,) if p == TYPE else (s, o))}
    free = sorted(node for node in nodes - rules.named if not terms.is_literal(node))
    if not rules.logic.is_local or not free or nodes & rules.named:
        return [core]  # its parts may be unlinked, and match in every combination
    variables = {node: f"?v{n}" for n, node in enumerate(free)}
    pattern = terms.lines(tuple(variables.get(term, term) for term in triple) for triple in core)
    store = ox.Store()
    store.load(terms.lines(stated), ox.RdfFormat.N_TRIPLES)
    found = {frozenset(core): core}
    for row in backend.rows(store.query(f"SELECT {' '.join(variables.values())} {{ {pattern} }}")):
        real = dict(zip(free, row, strict=True))
        occurrence = list(dict.fromkeys((real.get(s, s), p, real.get(o, o)) for s, p, o in core))
        found.setdefault(frozenset(occurrence), occurrence)
    return sorted(found.values())
