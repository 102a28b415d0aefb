"""The causes behind a reasoner's verdict on an ontology."""

from collections.abc import Iterator, Sequence

from pyoxigraph import Literal

from dileo_ontology.axioms import Axiom, Axioms
from dileo_ontology.index import Node
from dileo_ontology.ontology import Ontology
from dileo_ontology.reasoner import minimal_clash
from dileo_ontology.turtle import TurtleWriter
from dileo_ontology.vocabulary import CLASS, OWL, RDFS, TYPE

_MOST_AXIOMS_SEARCHED = 1500  # the search loads the ontology some dozens of times
_DECLARATIONS = {
    CLASS,
    RDFS + "Datatype",
    OWL + "NamedIndividual",
    *(f"{OWL}{kind}Property" for kind in ("Object", "Datatype", "Annotation")),
}


def why_inconsistent(ontology: Ontology) -> str:
    axioms = Axioms(ontology.index)
    declarations, claims = [], {}
    headers = ontology.index.of_type(OWL + "Ontology")
    for axiom in (axiom for axiom in axioms if axiom.subject not in headers):
        # Imports are merged in already, and HermiT would fetch them.
        statements = (t for t in axioms.triples(axiom) if t.predicate.value != OWL + "imports")
        lines = "\n".join(f"{statement} ." for statement in statements)
        if axiom.predicate == TYPE and axiom.value in _DECLARATIONS:
            declarations.append(lines)
        elif lines and _is_claim(ontology, axiom):
            claims[lines] = axiom
    if len(claims) > _MOST_AXIOMS_SEARCHED:
        return "the ontology is inconsistent: its axioms cannot all be true"
    writer = TurtleWriter(ontology.index, ontology.prefixes, repeat=True)
    clash = minimal_clash("\n".join(declarations), list(claims))
    listed = "".join(f"\n    {claims[lines].turtle(writer)}" for lines in clash)
    return f"the ontology is inconsistent: these axioms cannot all be true:{listed}"


def _is_claim(ontology: Ontology, axiom: Axiom) -> bool:
    return not isinstance(axiom.value, Literal) or axiom.predicate in ontology.properties


def why_unsatisfiable(ontology: Ontology, empty: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each class with a message that names the cause, where the hierarchy shows it."""
    index, all_empty = ontology.index, set(empty)
    disjoint: list[set[Node]] = [set(pair) for pair in index.pairs(OWL + "disjointWith")]
    for predicate in (OWL + "members", OWL + "disjointUnionOf"):
        disjoint += [set(index.members(head)) for _, head in index.pairs(predicate)]
    for iri in empty:
        lineage = ontology.ancestors(iri) | {iri}
        clashes = (sorted(ontology.name(c) for c in lineage if c in group) for group in disjoint)
        if inherited := all_empty.intersection(ontology.classes[iri].parents):
            cause = f"its parent {ontology.name(min(inherited))} can have none"
        elif clash := next((names for names in clashes if len(names) > 1), None):
            cause = f"it is both {clash[0]} and {clash[1]}, which are disjoint"
        else:
            cause = "its restrictions contradict one another or a domain, range or disjointness"
        yield iri, f"it can have no instance, because {cause}"
