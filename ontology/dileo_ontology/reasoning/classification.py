"""The class hierarchy that follows from an ontology, worked out once for each version of it."""

from dileo_ontology import reasoner
from dileo_ontology.errors import OntologyError, ReasonerError
from dileo_ontology.reasoning.axiom_reader import LogicalAxiom
from dileo_ontology.reasoning.expressions import NOTHING, THING, Concept, some
from dileo_ontology.reasoning.logic import Logic
from dileo_ontology.terms import Classification
from dileo_ontology.vocabulary import EQUIVALENT_CLASS, SUBCLASS


def classify(logic: Logic) -> Classification:
    try:
        entailed = reasoner.entailments(logic.ntriples())
    except ReasonerError:
        raise
    except OntologyError as error:
        return Classification(None, str(error))
    if entailed is None:
        return Classification(False)
    found: dict[str, dict[str, list[str]]] = {SUBCLASS: {}, EQUIVALENT_CLASS: {}}
    for s, p, o in entailed:
        if p[1:-1] in found and o not in (s, THING, NOTHING):
            found[p[1:-1]].setdefault(s[1:-1], []).append(o[1:-1])
    empty = sorted(s[1:-1] for s, _, o in entailed if o == NOTHING)
    return Classification(True, "", tuple(empty), found[SUBCLASS], found[EQUIVALENT_CLASS])


def is_taxonomy(logic: Logic) -> bool:
    """Whether it defines no class and denies no type or link, so that HermiT has nothing to add."""
    forms = {_form(axiom, logic) for axiom in logic.axioms}
    return "other" not in forms and not {"end", "existential"} <= forms


def _form(axiom: LogicalAxiom, logic: Logic) -> str:
    if not axiom.inclusions:
        return "plain" if axiom.chains else "other"
    narrow, broad = axiom.inclusions[0]
    if broad == THING and len(axiom.inclusions) == 1:
        return "plain"
    if _is_named(broad):
        if _is_named(narrow) or axiom.kind == "type":
            return "plain"
        return "end" if axiom.kind == "domain" else "other"
    if isinstance(broad, str) or not (broad.role.property and broad.parts):
        return "other"
    if broad.role.property in logic.data_properties:
        return "plain" if axiom.kind in ("range", "FunctionalProperty") else "other"
    if axiom.kind == "link":
        return "plain"
    if axiom.kind == "range" and (_is_named(broad.parts[0]) or broad.parts[0] == THING):
        return "end"
    exists = axiom.kind == "subClassOf" and broad == some(broad.role, broad.parts[0])
    return "existential" if exists and _is_named(narrow) and _is_named(broad.parts[0]) else "other"


def _is_named(concept: Concept) -> bool:
    return isinstance(concept, str) and concept not in (THING, NOTHING)
