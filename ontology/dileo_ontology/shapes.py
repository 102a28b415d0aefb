"""SHACL shapes derived from an ontology, so that the OWL file is the only file to edit.

The shapes say what can be checked by looking: known terms, domains, ranges and single values.
Disjointness and every other axiom are left to the reasoner.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from dileo_ontology.ontology import Ontology
from dileo_ontology.reasoning.axiom_reader import LogicalAxiom
from dileo_ontology.reasoning.data_ranges import INTEGER_BOUNDS
from dileo_ontology.reasoning.expressions import NOTHING, Expression
from dileo_ontology.terms import Property
from dileo_ontology.vocabulary import DCTERMS, DS, HAS_ANNOTATION, OWL, RDF, RDFS, SKOS, TYPE, XSD

Check = Literal[
    "domain",
    "range",
    "single",
    "sole",
    "required",
    "name",
    "class",
    "deprecated",
    "property",
    "facet",
]

PAPER_IRI = "^urn:dileo:paper:([A-Za-z0-9_.~-]|%[0-9A-F]{2})+$"
_ANNOTATIONS = f"sh:targetObjectsOf <{HAS_ANNOTATION}>"
_PRISM = "http://prismstandard.org/namespaces/basic/2.0/"
_PROV = "http://www.w3.org/ns/prov#"
_PAPER_FIELDS = {
    DCTERMS + "identifier": XSD + "string",
    DCTERMS + "title": RDFS + "Literal",
    DS + "year": XSD + "integer",
    _PRISM + "doi": XSD + "string",
}
# What may be said of an annotation, whatever the ontology.
NOTES = (
    *(DS + "group", RDFS + "label", RDFS + "comment", RDFS + "seeAlso", SKOS + "note"),
    *(DCTERMS + name for name in ("source", "description", "creator", "created")),
    *(_PROV + name for name in ("wasAttributedTo", "wasDerivedFrom", "generatedAtTime")),
)
NO_ANSWERS = (DS + "nothingApplies", DS + "notReported")  # join a paper to a facet
IDENTITY = (OWL + "sameAs", OWL + "differentFrom")

_EXACT = [
    "string",
    "boolean",
    "integer",
    "float",
    "double",
    "date",
    "dateTime",
    "time",
    "gYear",
    "anyURI",
]


@dataclass(frozen=True)
class Shape:
    iri: str
    check: Check
    about: str  # the property that it constrains, or the facet
    expected: frozenset[str]  # the classes or datatypes that would do
    turtle: str


def is_bibliographic(iri: str) -> bool:
    """Whether a study may use a property for its own records, where no ontology governs it."""
    return iri.startswith((DCTERMS, _PRISM)) or iri in NOTES


def checks_exactly(axiom: LogicalAxiom) -> bool:
    """Whether it is a data property's domain or range that holds wherever its shape does."""
    end = axiom.inclusions[0][1] if axiom.inclusions else None
    if axiom.kind == "domain":
        return isinstance(end, str) and end != NOTHING
    datatypes = (RDFS + "Literal", XSD + "decimal", *(XSD + name for name in _EXACT))
    exact = [(Expression("data", (f"<{iri}>",)),) for iri in datatypes]
    return axiom.kind == "range" and isinstance(end, Expression) and end.parts in exact


def derive(ontology: Ontology) -> list[Shape]:
    properties = ontology.properties.values()
    backwards = {term.canonical for term in properties if term.functional and term.inverted}
    return [
        *_paper_shapes(),
        *_annotation_shapes(ontology),
        *(shape for term in properties for shape in _property_shapes(term)),
        *map(_sole_subject_shape, sorted(backwards)),
    ]


def turtle(shapes: list[Shape]) -> str:
    prefix = "@prefix sh: <http://www.w3.org/ns/shacl#> .\n\n"
    return prefix + "\n".join(f"<{shape.iri}> {shape.turtle} .\n" for shape in shapes)


def _shape(check: Check, about: str, *lines: str, expected: frozenset[str] = frozenset()) -> Shape:
    kind = "PropertyShape" if any(line.startswith("sh:path") for line in lines) else "NodeShape"
    whose = "annotation" * (_ANNOTATIONS in lines and is_bibliographic(about))
    parts = (check, whose, about, *sorted(expected))
    name = "/".join(quote(part, safe=":/") for part in parts if part)
    body = " ;\n    ".join((f"a sh:{kind}", *lines))
    return Shape(f"urn:dileo:shape:{name}", check, about, expected, body)


def _paper_shapes() -> Iterator[Shape]:
    papers = f"sh:targetClass <{DS}Paper>"
    yield _shape("name", "", papers, f'sh:pattern "{PAPER_IRI}"')
    identifier = DCTERMS + "identifier"
    yield _shape("required", identifier, papers, f"sh:path <{identifier}>", "sh:minCount 1")
    for field, datatype in _PAPER_FIELDS.items():
        path, expected = f"sh:path <{field}>", frozenset({datatype})
        yield _shape("range", field, papers, path, _any_datatype(expected), expected=expected)
        yield _shape("single", field, papers, path, "sh:maxCount 1")


def class_shape(classes: Iterable[str]) -> Shape:
    """An annotation is of one of `classes`. Data that uses few of them needs only those."""
    known = _list((*classes, OWL + "NamedIndividual", OWL + "Thing"))
    return _shape("class", "", _ANNOTATIONS, f"sh:path <{TYPE}>", "sh:minCount 1", f"sh:in {known}")


def deprecated_shape(classes: Iterable[str]) -> Shape:
    refusal = f"sh:not [ sh:in {_list(classes)} ]"
    path, severity = f"sh:path <{TYPE}>", "sh:severity sh:Warning"
    return _shape("deprecated", "", _ANNOTATIONS, path, refusal, severity)


def _annotation_shapes(ontology: Ontology) -> Iterator[Shape]:
    papers = f"sh:targetSubjectsOf <{HAS_ANNOTATION}>"
    paper = frozenset({DS + "Paper"})
    yield _shape("domain", HAS_ANNOTATION, papers, _any_class(paper), expected=paper)
    yield class_shape(ontology.classes)
    if deprecated := [iri for iri, term in ontology.classes.items() if term.deprecated]:
        yield deprecated_shape(deprecated)
    known = _list(
        dict.fromkeys((TYPE, *ontology.properties, *NOTES, *IDENTITY))
        | dict.fromkeys(sorted(ontology.annotation_properties))
    )
    yield _shape("property", "", _ANNOTATIONS, "sh:closed true", f"sh:ignoredProperties {known}")
    for facet in ontology.facets:
        coded = f"sh:qualifiedValueShape [ sh:class <{facet}> ] ; sh:qualifiedMinCount 1"
        answers = {f"sh:path <{HAS_ANNOTATION}> ; {coded}"}
        answers |= {f"sh:path <{reason}> ; sh:hasValue <{facet}>" for reason in NO_ANSWERS}
        yield _shape("facet", facet, papers, "sh:severity sh:Warning", _either(answers))


def _property_shapes(term: Property) -> Iterator[Shape]:
    subjects, path = f"sh:targetSubjectsOf <{term.iri}>", f"sh:path <{term.iri}>"
    domain = "{}"
    if is_bibliographic(term.iri):
        subjects, domain = _ANNOTATIONS, f"sh:or ( [ {path} ; sh:maxCount 0 ] [ {{}} ] )"
    for union in term.domains:
        yield _shape("domain", term.iri, subjects, domain.format(_any_class(union)), expected=union)
    any_of = _any_class if term.kind == "object" else _any_datatype
    for union in term.ranges or (frozenset(),):
        yield _shape("range", term.iri, subjects, path, any_of(union), expected=union)
    if term.functional:
        yield _shape("single", term.iri, subjects, path, "sh:maxCount 1")


def _sole_subject_shape(iri: str) -> Shape:
    """A functional property's links are stored along its inverse, if that is the canonical one."""
    path = f"sh:path [ sh:inversePath <{iri}> ]"
    return _shape("sole", iri, f"sh:targetObjectsOf <{iri}>", path, "sh:maxCount 1")


def _any_class(union: frozenset[str]) -> str:
    return _either({f"sh:class <{iri}>" for iri in union} or {"sh:nodeKind sh:BlankNodeOrIRI"})


def _any_datatype(union: frozenset[str]) -> str:
    stored = {XSD + "integer" if iri in INTEGER_BOUNDS else iri for iri in union}
    if XSD + "decimal" in stored:
        stored.add(XSD + "integer")
    exact = {XSD + "decimal", RDF + "langString", *(XSD + name for name in _EXACT)}
    if not stored or not stored <= exact:
        return "sh:nodeKind sh:Literal"
    return _either({f"sh:datatype <{iri}>" for iri in stored})


def _either(constraints: set[str]) -> str:
    if len(constraints) == 1:
        return next(iter(constraints))
    return f"sh:or ( {' '.join(f'[ {constraint} ]' for constraint in sorted(constraints))} )"


def _list(iris: Iterable[str]) -> str:
    return f"( {' '.join(f'<{iri}>' for iri in iris)} )"
