"""The HTTP status of each error that is no fault in dileo."""

from dileo.model import errors, failures

FAILURES = (*failures.FAILURES, OSError)
_STATUS = {
    errors.InvalidDataError: 422,
    errors.ConflictError: 409,
    errors.ForbiddenError: 403,
    errors.LimitError: 413,
    errors.TimeLimitError: 503,
    errors.StoreError: 503,
}


def status_of(error: Exception) -> int:
    if isinstance(error, OSError) or isinstance(error.__cause__, OSError):  # such as a full disk
        return 503
    return next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 400)
