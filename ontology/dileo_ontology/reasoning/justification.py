"""The least that is needed for a conclusion: a set of premises from which none can be left out."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice

from dileo_ontology import reasoner
from dileo_ontology.reasoner import Statement
from dileo_ontology.reasoning.axiom_reader import LogicalAxiom
from dileo_ontology.reasoning.logic import Logic
from dileo_ontology.reasoning.materialisation import Materialisation
from dileo_ontology.reasoning.realisation import IS_A, materialise
from dileo_ontology.vocabulary import CLASS, OWL

Premise = Statement | LogicalAxiom
_PROBE = "<urn:dileo:probe>"
# The search for a shorter argument stops after about a second.
_MOST_BRANCHES = 2_000
_MOST_WORK = 40_000  # premises handed to the rules


def justify_type(
    logic: Logic, assertions: Sequence[Statement], nodes: Sequence[str], kind: str
) -> list[Premise]:
    """Why one of the nodes has a type. It must follow; the nearest assertions come first."""
    negation = f"_:not {IS_A} <{CLASS}> .\n_:not <{OWL}complementOf> {kind} .\n"
    denial = negation + "".join(f"{node} {IS_A} _:not .\n" for node in nodes)
    return _justify(logic, assertions, denial, lambda f: not f.members(kind).isdisjoint(nodes))


def justify_unsatisfiable(logic: Logic, kind: str) -> list[LogicalAxiom]:
    found = _justify(logic, [(_PROBE, IS_A, kind)], "", Materialisation.has_clash)
    return [premise for premise in found if isinstance(premise, LogicalAxiom)]


def _justify(
    logic: Logic,
    assertions: Sequence[Statement],
    denial: str,
    derived: Callable[[Materialisation], bool],
) -> list[Premise]:
    """Rules search quickly where they reach the conclusion, and HermiT has the last word."""
    module = logic.module(term for assertion in assertions for term in assertion)

    def by_rules(premises: Sequence[Premise]) -> bool:
        stated = defaultdict(list)
        for s, p, o in (each for each in premises if not isinstance(each, LogicalAxiom)):
            stated[p].append((s, o))
        axioms = (each for each in premises if isinstance(each, LogicalAxiom))
        return derived(materialise(module.only(axioms), stated))

    everything: list[Premise] = [*assertions, *module.axioms]
    background = module.declarations() + denial
    if not by_rules(everything):
        by_text = {_text(premise): premise for premise in everything}
        return [by_text[text] for text in reasoner.minimal_clash(background, list(by_text))]
    found = _smallest(everything, by_rules)
    while True:
        fewer = [found[:n] + found[n + 1 :] for n in range(len(found))]
        spare = reasoner.first_inconsistent(background, ["".join(map(_text, f)) for f in fewer])
        if spare is None:
            return found
        found = fewer[spare]


def _smallest(premises: list[Premise], suffices: Callable[[list[Premise]], bool]) -> list[Premise]:
    """Reiter's hitting-set tree (1987): any other argument avoids a premise of each known one."""
    arguments: list[list[Premise]] = []
    waiting, dead_ends = [frozenset[Premise]()], list[frozenset[Premise]]()
    seen, work = set(waiting), 0

    def counted(some: list[Premise]) -> bool:
        nonlocal work
        work += len(some) + 10
        return suffices(some)

    for avoided in islice(waiting, _MOST_BRANCHES):
        if work > _MOST_WORK:
            break
        if any(map(avoided.issuperset, dead_ends)):
            continue
        argument = next(filter(avoided.isdisjoint, arguments), None)
        if argument is None:
            if not counted(left := [each for each in premises if each not in avoided]):
                dead_ends.append(avoided)
                continue
            arguments.append(argument := _minimal([], left, counted))
        branches = [wider for each in argument if (wider := avoided | {each}) not in seen]
        seen.update(branches)
        waiting += branches
    return min(arguments, key=len)


def _minimal(
    kept: list[Premise], candidates: list[Premise], suffices: Callable[[list[Premise]], bool]
) -> list[Premise]:
    """QuickXplain (Junker, 2004): the candidates that `kept` needs, preferring early ones."""
    if suffices(kept):
        return []
    if len(candidates) <= 1:
        return candidates
    early, late = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
    late = _minimal(kept + early, late, suffices)
    return _minimal(kept + late, early, suffices) + late


def _text(premise: Premise) -> str:
    return premise.ntriples if isinstance(premise, LogicalAxiom) else f"{' '.join(premise)} .\n"
