"""Saying what is wrong in the ontology's own words, and how to mend it."""

from collections.abc import Iterable, Mapping

from dileo.model import terms
from dileo.model.answers import unannotated
from dileo.model.terms import Term, Triple
from dileo.model.vocabulary import OWL, TYPE, paper_iri
from dileo_ontology import Ontology, UnknownTermError
from dileo_ontology.shapes import Shape

Types = Mapping[Term, frozenset[Term]]


def remedy(ontology: Ontology, shape: Shape, cause: Triple, types: Types) -> str:
    s, p, o = cause
    about = ontology.name(shape.about)
    expected = " or ".join(_a(ontology.name(iri)) for iri in sorted(shape.expected))
    match shape.check:
        case "domain":
            found = _what_it_is(ontology, s, types)
            return f"{about} starts from {expected}; {found}{_hint(ontology, cause, types)}"
        case "range":
            expected = expected or ("an individual" if terms.is_literal(o) else "a value")
            found = _what_it_is(ontology, o, types)
            return f"{about} leads to {expected}; {found}{_hint(ontology, cause, types)}"
        case "single":
            subject, value = _label(ontology, s, types), _label(ontology, o, types)
            return f"{subject} can have only one {about}, and {value} is one of several; keep one"
        case "sole":
            subject, value = _label(ontology, s, types), _label(ontology, o, types)
            return (
                f"only one {about} may lead to {value}, and {subject} is one of several; keep one"
            )
        case "required":
            return f"the paper {s} has no {about}; give it one"
        case "name":
            return f"{s} cannot be a paper's IRI; the paper 10.1/x is {paper_iri('10.1/x')}"
        case "class" if not o:
            return f"the annotation {s} has no class; give it one with rdf:type"
        case "class":
            return _unknown(ontology, "class", o)
        case "deprecated":
            return f"{ontology.name(terms.value(o))} is deprecated; use a current class"
        case "property":
            return _unknown(ontology, "property", p)
        case "facet":
            return unannotated(about)


def clash(ontology: Ontology, assertions: Iterable[Triple], types: Types) -> str:
    said = []
    for s, p, o in assertions:
        subject = _label(ontology, s, types)
        if p != TYPE:
            said.append(f"{subject} {ontology.name(terms.value(p))} {_label(ontology, o, types)}")
        else:
            kind = _a(ontology.name(terms.value(o)))
            said.append(f"it has {kind}" if _a(subject) == kind else f"{subject} is {kind}")
    together = "these cannot all hold" if len(said) > 1 else "this cannot hold"
    return f"by the ontology, {together}: {'; '.join(said)}. Change or remove one"


def _a(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in tuple('aeio') else 'a'} {noun}"


def _classes(node: Term, types: Types) -> list[str]:
    return sorted(terms.value(kind) for kind in types.get(node, ()) if kind not in OWL)


def _label(ontology: Ontology, node: Term, types: Types) -> str:
    """An annotation goes by its class, as it does in a sheet."""
    if terms.is_literal(node):
        return f'"{terms.value(node)}"'
    classes = _classes(node, types)
    if len(classes) == 1 and node.startswith(paper_iri("")[:-1]):
        return ontology.name(classes[0])
    return node if node.startswith("<urn:") else ontology.name(terms.value(node))


def _what_it_is(ontology: Ontology, node: Term, types: Types) -> str:
    label, classes = _label(ontology, node, types), _classes(node, types)
    if terms.is_literal(node):
        return f"{label} is not one"
    if not classes:
        return f"{label} has no class"
    above = {classes[0]} | ontology.ancestors(classes[0])
    top = ontology.facet_of(classes[0]) or min(above.intersection(ontology.roots), default=None)
    if top is None or ontology.name(top) == label:
        return f"{label} is not one"
    return f"{label} is one of the {ontology.name(top)}"


def _hint(ontology: Ontology, cause: Triple, types: Types) -> str:
    s, p, o = _classes(cause[0], types), terms.value(cause[1]), _classes(cause[2], types)
    if len(s) != 1 or len(o) != 1:
        return ""
    if ontology.allows(o[0], p, s[0]):
        return ". Swap the subject and the object"
    fitting = [
        term.name
        for iri, term in ontology.properties.items()
        if term.canonical == iri and term.ranges and ontology.allows(s[0], iri, o[0])
    ]
    return f". Did you mean {' or '.join(fitting[:3])}?" if fitting else ""


def _unknown(ontology: Ontology, kind: str, term: Term) -> str:
    find = ontology.find_class if kind == "class" else ontology.find_property
    name = ontology.name(terms.value(term))
    moved = f"If it was renamed or merged, run `dileo ontology rename {name} NEW`"
    try:
        near = find(name)
    except UnknownTermError as error:
        return f"{error} (it is used as {term}). {moved}"
    return f"{term} is not a {kind} of the ontology; did you mean <{near.iri}>? {moved}"
