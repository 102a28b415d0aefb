"""Errors that this package raises on purpose."""


class OntologyError(Exception):
    """An ontology cannot be read or used; the message names the place and the cause."""


class UnknownTermError(OntologyError):
    """A name matches no term of the ontology, or more than one."""


class ReasonerError(OntologyError):
    """HermiT did not run, or did not answer. That says nothing about the statements."""
