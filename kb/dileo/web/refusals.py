"""The HTTP status of each error that is the request's fault or the data's."""

from dileo.errors import (
    ConflictError,
    DileoError,
    ForbiddenError,
    InvalidDataError,
    LimitError,
    TimeLimitError,
)
from dileo_mining.errors import MiningError
from dileo_ontology import OntologyError

FAILURES = (DileoError, OntologyError, MiningError)
_STATUS = {
    InvalidDataError: 422,
    ConflictError: 409,
    ForbiddenError: 403,
    TimeLimitError: 503,
    LimitError: 413,
}


def status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 400)
