"""The causes behind a reasoner's verdict on an ontology."""

from collections.abc import Iterator, Sequence

from pyoxigraph import BlankNode, RdfFormat, parse

from dileo_ontology.index import TripleIndex, as_node
from dileo_ontology.ontology import Ontology
from dileo_ontology.reasoner import minimal_clash
from dileo_ontology.reasoning.axiom_reader import LogicalAxiom
from dileo_ontology.reasoning.expressions import NOTHING
from dileo_ontology.reasoning.justification import justify_unsatisfiable
from dileo_ontology.reasoning.verbaliser import Verbaliser
from dileo_ontology.turtle import TurtleWriter

_MOST_AXIOMS_SEARCHED = 1500  # the search loads the ontology some dozens of times
_MOST_CLASSES_EXPLAINED = 10


def why_inconsistent(ontology: Ontology) -> str:
    logic = ontology.logic
    if len(logic.axioms) > _MOST_AXIOMS_SEARCHED:
        return "the ontology is inconsistent: its axioms cannot all be true"
    clash = minimal_clash(logic.declarations(), [axiom.ntriples for axiom in logic.axioms])
    listed = "".join(f"\n    {_as_turtle(ontology, text)}" for text in clash)
    return f"the ontology is inconsistent: these axioms cannot all be true:{listed}"


def _as_turtle(ontology: Ontology, ntriples: str) -> str:
    triples = [quad.triple for quad in parse(ntriples, RdfFormat.N_TRIPLES)]
    writer = TurtleWriter(TripleIndex(dict.fromkeys(triples)), ontology.prefixes, repeat=True)
    subject, value = as_node(triples[0].subject), as_node(triples[0].object)
    if isinstance(subject, BlankNode):
        return writer.term(subject)
    return writer.statement(subject, triples[0].predicate.value, value)


def why_unsatisfiable(ontology: Ontology, empty: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each class with a message that gives the axioms behind it, or the parent that is to blame."""
    words, all_empty, explained = Verbaliser(ontology), set(empty), 0
    for iri in empty:
        term = ontology.stated_classes.get(iri) or ontology.paper_classes[iri]
        above = (parent for parent in term.parents if parent in all_empty)
        if parent := next((p for p in above if iri not in ontology.stated_ancestors(p)), None):
            cause = f"its parent {ontology.name(parent)} can have none"
        elif (explained := explained + 1) <= _MOST_CLASSES_EXPLAINED:
            axioms = justify_unsatisfiable(ontology.logic, f"<{iri}>")
            listed = "".join(f"\n    {words.axiom(axiom)}." for axiom in axioms)
            cause = f"{_disjoint_parents(ontology, iri, axioms) or 'of these axioms'}:{listed}"
        else:
            cause = "of axioms that are listed once the classes above are mended"
        yield iri, f"it can have no instance, because {cause}"


def _disjoint_parents(ontology: Ontology, iri: str, axioms: Sequence[LogicalAxiom]) -> str | None:
    lineage = {f"<{above}>": ontology.name(above) for above in ontology.stated_ancestors(iri)}
    for narrow, broad in (inclusion for axiom in axioms for inclusion in axiom.inclusions):
        if broad == NOTHING and not isinstance(narrow, str):
            names = sorted(lineage[part] for part in lineage if part in narrow.parts)
            if len(names) > 1:
                return f"it is both {names[0]} and {names[1]}, which are disjoint"
    return None
