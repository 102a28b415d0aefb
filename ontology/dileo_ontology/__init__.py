"""DiLEO, the study vocabulary, and any other ontology: loaded, checked and compared."""

from dileo_ontology.errors import OntologyError, ReasonerError, UnknownTermError
from dileo_ontology.imports import DILEO
from dileo_ontology.loading import load
from dileo_ontology.ontology import Ontology
from dileo_ontology.scheme import SchemeRow, from_scheme
from dileo_ontology.syntaxes import SUFFIXES
from dileo_ontology.terms import OntologyClass, Property, Term

__all__ = [
    "DILEO",
    "SUFFIXES",
    "Ontology",
    "OntologyClass",
    "OntologyError",
    "Property",
    "ReasonerError",
    "SchemeRow",
    "Term",
    "UnknownTermError",
    "from_scheme",
    "load",
]
