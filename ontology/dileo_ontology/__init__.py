"""DiLEO, the study vocabulary, and any other ontology: loaded, checked and compared."""

from pathlib import Path

from dileo_ontology.errors import OntologyError, UnknownTermError
from dileo_ontology.loading import load
from dileo_ontology.ontology import Ontology
from dileo_ontology.scheme import SchemeRow, from_scheme
from dileo_ontology.syntaxes import SUFFIXES
from dileo_ontology.terms import OntologyClass, Property, Term

DILEO = Path(__file__).with_name("dileo.ttl")

__all__ = [
    "DILEO",
    "SUFFIXES",
    "Ontology",
    "OntologyClass",
    "OntologyError",
    "Property",
    "SchemeRow",
    "Term",
    "UnknownTermError",
    "from_scheme",
    "load",
]
