"""Every error that dileo's packages raise on purpose, for one `except`."""

from dileo.model.errors import DileoError
from dileo_mining.errors import MiningError
from dileo_ontology import OntologyError

FAILURES = (DileoError, OntologyError, MiningError)
