"""What changed between two versions of an ontology."""

from collections import defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from dileo_ontology.axioms import Axiom, Axioms
from dileo_ontology.ontology import Ontology
from dileo_ontology.terms import Term
from dileo_ontology.turtle import TurtleWriter

Kind = Literal["added", "removed", "changed"]
INFERENCES = "inferences"
_OTHER = "other axioms"
_MOST_PAIRS_COMPARED = 10_000


@dataclass(frozen=True)
class Difference:
    """The statements, in Turtle, that one term lost and gained."""

    term: str
    kind: Kind
    removed: tuple[str, ...]
    added: tuple[str, ...]
    successor: str | None = None  # for a removed term, the new term that resembles it


def compare(old: Ontology, new: Ontology) -> list[Difference]:
    """Layout, comments, syntax and the order of statements make no difference."""
    before, after = _keyed(old), _keyed(new)
    prefixes = old.prefixes | new.prefixes
    lost = _by_subject(old, prefixes, [before[key] for key in before.keys() - after.keys()])
    gained = _by_subject(new, prefixes, [after[key] for key in after.keys() - before.keys()])
    were, are = _terms(old), _terms(new)
    successors = _successors(old, new)
    differences = []
    for iri in lost.keys() | gained.keys():
        kind: Kind = "changed"
        if (iri in were) != (iri in are):
            kind = "added" if iri in are else "removed"
        name = (old if kind == "removed" else new).name(iri) if iri else _OTHER
        statements = tuple(sorted(lost[iri])), tuple(sorted(gained[iri]))
        differences.append(Difference(name, kind, *statements, successors.get(iri)))
    differences.sort(key=lambda each: (each.kind != "removed", each.kind, each.term))
    differences += _inferences(old, new)
    if old.facets != new.facets:
        was, now = (", ".join(map(version.name, version.facets)) for version in (old, new))
        differences.append(Difference("facets", "changed", (was,), (now,)))
    return differences


def _inferences(old: Ontology, new: Ontology) -> list[Difference]:
    """What the reasoner adds in one version, and does not hold at all in the other."""
    if not (old.is_classified and new.is_classified):
        return []
    lost, gained = _only_inferred_in(old, new), _only_inferred_in(new, old)
    return [Difference(INFERENCES, "changed", lost, gained)] * bool(lost or gained)


def _only_inferred_in(ontology: Ontology, other: Ontology) -> tuple[str, ...]:
    empty, name = set(ontology.classification.unsatisfiable), ontology.name
    found = [
        f"{name(iri)} can have no instance" for iri in empty - {*other.classification.unsatisfiable}
    ]
    for iri in ontology.classes.keys() if ontology.classes != ontology.stated_classes else ():
        inferred = ontology.ancestors(iri) - ontology.stated_ancestors(iri)
        found += [f"{name(iri)} is below {name(up)}" for up in inferred - other.ancestors(iri)]
    return tuple(sorted(found))


def _terms(ontology: Ontology) -> dict[str, Term]:
    return {**ontology.classes, **ontology.paper_classes, **ontology.properties}


def _keyed(ontology: Ontology) -> dict[str, Axiom]:
    axioms = Axioms(ontology.index)
    return {axioms.key(axiom): axiom for axiom in axioms}


def _by_subject(
    ontology: Ontology, prefixes: dict[str, str], axioms: list[Axiom]
) -> dict[str, list[str]]:
    writer = TurtleWriter(ontology.index, prefixes, repeat=True)
    statements = defaultdict(list)
    for axiom in axioms:
        subject = axiom.subject if isinstance(axiom.subject, str) else ""
        statements[subject].append(axiom.turtle(writer))
    return statements


def _successors(old: Ontology, new: Ontology) -> dict[str, str]:
    """Only a hint: annotations move when the user says so."""
    were, are = _terms(old), _terms(new)
    gone = [term for iri, term in were.items() if iri not in are]
    come = [term for iri, term in are.items() if iri not in were]
    if len(gone) * len(come) > _MOST_PAIRS_COMPARED:
        return {}
    successors = {}
    for term in gone:
        likeness, name = max(((_likeness(term, each), each.name) for each in come), default=(0, ""))
        if likeness >= 0.8:
            successors[term.iri] = name
    return successors


def _likeness(old: Term, new: Term) -> float:
    if type(old) is not type(new):
        return 0
    same_definition = old.definition is not None and old.definition == new.definition
    labels = SequenceMatcher(None, old.label.casefold(), new.label.casefold()).ratio()
    return labels + same_definition
