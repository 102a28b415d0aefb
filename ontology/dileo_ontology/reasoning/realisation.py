"""The types and links that follow from assertions: by rules where that is complete, else HermiT."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from dileo_ontology import reasoner
from dileo_ontology.errors import OntologyError
from dileo_ontology.index import reachable
from dileo_ontology.reasoner import Statement
from dileo_ontology.reasoning.expressions import THING
from dileo_ontology.reasoning.links import Pair
from dileo_ontology.reasoning.logic import INDIVIDUALS, Logic, signature
from dileo_ontology.reasoning.materialisation import Materialisation
from dileo_ontology.vocabulary import (
    CLASS,
    EQUIVALENT_CLASS,
    EQUIVALENT_PROPERTY,
    OWL,
    SUBCLASS,
    SUBPROPERTY,
    TYPE,
)

IS_A = f"<{TYPE}>"
SAME, DIFFERENT = f"<{OWL}sameAs>", f"<{OWL}differentFrom>"
# HermiT goes over all assertions for each doubtful fact, so small runs are far quicker.
_ASSERTIONS_IN_ONE_RUN = 1_000


class Realisation(NamedTuple):
    """All that holds, stated or not. From inconsistent assertions, only what rules derive."""

    facts: Materialisation
    module: Logic
    consistent: bool

    @property
    def is_local(self) -> bool:
        """Whether it could have been worked out for each group of linked individuals alone."""
        return INDIVIDUALS not in self.module.signature


def module_for(logic: Logic, assertions: Mapping[str, Collection[Pair]]) -> Logic:
    """`assertions` has the subjects and objects of each predicate."""
    terms = {p for p, pairs in assertions.items() if pairs}
    terms.update([o for _, o in assertions.get(IS_A, ())])
    if logic.individuals:
        nodes = (node for pairs in assertions.values() for pair in pairs for node in pair)
        terms |= logic.individuals.intersection(nodes)
    return logic.module(terms)


def materialise(module: Logic, assertions: Mapping[str, Collection[Pair]]) -> Materialisation:
    facts = Materialisation(module, *_split(assertions))
    facts.saturate()
    return facts


def realise(logic: Logic, assertions: Mapping[str, Collection[Pair]]) -> Realisation:
    """With no assertions, it is of the ontology's own individuals."""
    module = module_for(logic, assertions) if assertions else logic.module([INDIVIDUALS])
    facts = materialise(module, assertions)
    unsettled = facts.unsettled().union(*assertions.get(SAME, ()))
    unsettled.update(s for s, o in assertions.get(DIFFERENT, ()) if s == o)
    result = Realisation(facts, module, True)
    if not unsettled:
        return result
    statements = [(s, p, o) for p, pairs in assertions.items() for s, o in pairs]
    copies: dict[tuple[Statement, ...], list[list[str]]] = defaultdict(list)
    named = frozenset() if result.is_local else module.individuals
    for component in components(statements, named):
        if not result.is_local or any(s in unsettled or o in unsettled for s, _, o in component):
            form, nodes = _canonical(component, named)
            copies[form].append(nodes)
    found: dict[str, list[Pair]] = defaultdict(list)
    # Where anything may be linked, a second copy of a form shows the links between its copies.
    repeated = [form for form, nodes in copies.items() if len(nodes) > 1]
    for batch in _batches(copies) if result.is_local else [[*copies, *repeated]]:
        if not _ask_hermit(module, [(form, copies[form]) for form in batch], found):
            result = result._replace(consistent=False)
    facts.add(*_split(found))
    facts.saturate(witnesses=False)
    return result


def ruled_out(logic: Logic, links: Iterable[Statement]) -> set[Statement]:
    """Of links between classes, those that can have no instance."""
    starts = {f"<urn:dileo:start:{n}>": link for n, link in enumerate(links)}
    ends = {start: start.replace("start", "end") for start in starts}
    assertions: dict[str, list[Pair]] = defaultdict(list)
    for start, (s, p, o) in starts.items():
        assertions[IS_A] += (start, s), (ends[start], o)
        assertions[p].append((start, ends[start]))
    module = module_for(logic, assertions)
    # Through an individual of the ontology, one link's clash could spread to the others.
    local = module.only(each for each in module.axioms if INDIVIDUALS not in signature(each))
    facts = materialise(local, assertions)

    def touching(nodes: set[str]) -> set[Statement]:
        return {link for start, link in starts.items() if {start, ends[start]} & nodes}

    clashing = touching(facts.clashing())
    is_local = INDIVIDUALS not in module.signature
    doubtful = touching(facts.unsettled()) if is_local else set(starts.values())
    return clashing | _unsatisfiable(module, sorted(doubtful - clashing))


def _unsatisfiable(module: Logic, links: list[Statement]) -> set[Statement]:
    """HermiT is given a class for the starts of each link."""
    if not links:
        return set()
    probes = {f"urn:dileo:probe:{n}": link for n, link in enumerate(links)}
    lines = (
        f"<{probe}> {IS_A} <{CLASS}> .\n<{probe}> <{SUBCLASS}> {s} .\n"
        f"<{probe}> <{SUBCLASS}> _:probe{n} .\n_:probe{n} {IS_A} <{OWL}Restriction> .\n"
        f"_:probe{n} <{OWL}onProperty> {p} .\n_:probe{n} <{OWL}someValuesFrom> {o} .\n"
        f"{s} {IS_A} <{CLASS}> .\n{o} {IS_A} <{CLASS}> .\n{p} {IS_A} <{OWL}ObjectProperty> .\n"
        for n, (probe, (s, p, o)) in enumerate(probes.items())
    )
    text = reasoner.hiding(module.ntriples() + "".join(lines), module.classes - module.individuals)
    return {probes[iri] for iri in reasoner.reason(text).unsatisfiable if iri in probes}


def _split(
    assertions: Mapping[str, Collection[Pair]],
) -> tuple[dict[str, list[str]], dict[str, Collection[Pair]]]:
    types = defaultdict(list)
    for node, kind in assertions.get(IS_A, ()):
        types[kind].append(node)
    return types, {p: pairs for p, pairs in assertions.items() if p != IS_A}


def components(statements: Iterable[Statement], named: Collection[str]) -> list[list[Statement]]:
    """The groups of assertions that share no individual but the ontology's own."""
    statements = list(statements)
    neighbours = defaultdict(list)
    for s, p, o in statements:
        if p != IS_A and not o.startswith('"') and s not in named and o not in named:
            neighbours[s].append(o)
            neighbours[o].append(s)
    groups: dict[str, list[Statement]] = {}
    found: list[list[Statement]] = []
    for s, p, o in statements:
        node = o if s in named and p != IS_A and not o.startswith('"') else s
        if node not in groups:
            found.append([])
            groups |= dict.fromkeys(reachable(node, neighbours.__getitem__), found[-1])
        groups[node].append((s, p, o))
    return found


def _canonical(
    component: list[Statement], named: Collection[str]
) -> tuple[tuple[Statement, ...], list[str]]:
    """The assertions with individuals numbered, and those in order. Equal forms are isomorphic."""
    said: dict[str, list[Pair]] = defaultdict(list)
    for s, p, o in component:
        fixed = p == IS_A or o.startswith('"') or o in named
        said[s].append((p, o if fixed else ""))
        if not fixed:
            said[o].append((p, "^"))
    nodes = sorted((n for n in said if n not in named), key=lambda node: sorted(said[node]))
    number = {node: f"?{n}" for n, node in enumerate(nodes)}.get
    form = {(number(s, s), p, o if p == IS_A else number(o, o)) for s, p, o in component}
    return tuple(sorted(form)), nodes


def _batches(forms: Iterable[tuple[Statement, ...]]) -> Iterator[list[tuple[Statement, ...]]]:
    batch, size = [], 0
    for form in forms:
        batch.append(form)
        if (size := size + len(form)) >= _ASSERTIONS_IN_ONE_RUN:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _ask_hermit(
    module: Logic,
    copies: Iterable[tuple[tuple[Statement, ...], list[list[str]]]],
    found: dict[str, list[Pair]],
) -> bool:
    """Realise one copy of each form, and add the result to `found` for every copy."""
    lines, real = [], dict[str, tuple[int, list[str]]]()
    for n, (form, nodes) in enumerate(copies):
        names = {f"?{place}": f"<urn:dileo:copy:{n}-{place}>" for place in range(len(nodes[0]))}
        for place, name in enumerate(names.values()):
            real[name] = n, [copy[place] for copy in nodes]
        lines += [f"{names.get(s, s)} {p} {names.get(o, o)} .\n" for s, p, o in form]
    text = module.ntriples() + "".join(lines)
    try:
        entailed = reasoner.entailments(text, links=module.object_properties)
    except OntologyError:  # HermiT's search for links can crash where individuals merge
        entailed = _links_as_types(module, text, [*real, *module.individuals])
    above = superterms(entailed or ())
    for s, p, o in entailed or ():
        if p == IS_A:
            kinds = reachable(o, above.__getitem__) | reachable(THING, above.__getitem__)
            members = real[s][1] if s in real else [s]
            found[IS_A] += [(member, kind) for member in members for kind in kinds]
        elif p in module.object_properties and (pairs := _real_pairs(s, o, real)):
            for link in reachable(p, above.__getitem__) & module.object_properties:
                found[link] += pairs
    return entailed is not None


def _links_as_types(module: Logic, ntriples: str, nodes: list[str]) -> list[Statement] | None:
    """The same entailments, with a class for the starts of each property's links to each node."""
    probes: dict[str, Pair] = {}
    lines = [ntriples]
    for n, node in enumerate(nodes):
        marker = f"<urn:dileo:marker:{n}>"
        lines += f"{marker} {IS_A} <{CLASS}> .\n", f"{node} {IS_A} {marker} .\n"
        for link in module.object_properties:
            probe, some = f"<urn:dileo:probe:{len(probes)}>", f"_:probe{len(probes)}"
            probes[probe] = link, node
            lines += f"{probe} {IS_A} <{CLASS}> .\n", f"{some} {IS_A} <{OWL}Restriction> .\n"
            lines += f"{some} <{OWL}onProperty> {link} .\n", f"{some} <{SUBCLASS}> {probe} .\n"
            lines.append(f"{some} <{OWL}someValuesFrom> {marker} .\n")
    if (entailed := reasoner.entailments("".join(lines))) is None:
        return None
    above = superterms(entailed)
    typed = ((s, k) for s, p, o in entailed if p == IS_A for k in reachable(o, above.__getitem__))
    return entailed + [(s, *probes[kind]) for s, kind in typed if kind in probes]


def _real_pairs(s: str, o: str, real: Mapping[str, tuple[int, list[str]]]) -> list[Pair]:
    (first, starts), (second, ends) = (real.get(end, (-1, [end])) for end in (s, o))
    if first == second:
        return list(zip(starts, ends, strict=True))
    return [(start, end) for start in starts for end in ends]


def superterms(entailed: Iterable[Statement]) -> dict[str, list[str]]:
    """HermiT's direct superclasses, superproperties and equivalents of each term."""
    above = defaultdict(list)
    for s, p, o in entailed:
        if p[1:-1] in (SUBCLASS, SUBPROPERTY, EQUIVALENT_CLASS, EQUIVALENT_PROPERTY):
            above[s].append(o)
        if p[1:-1] in (EQUIVALENT_CLASS, EQUIVALENT_PROPERTY):
            above[o].append(s)
    return above
