"""Telling the user why a command stopped."""

import traceback

import click

from dileo.cli import output
from dileo.model.errors import InvalidDataError
from dileo.model.failures import FAILURES


def explain(error: BaseException) -> int:
    """Print the reason and return the exit code."""
    if isinstance(error, InvalidDataError):
        output.problems(error.problems)
        if output.wants_json():
            output.print_json({"problems": error.problems})
        return 1
    if isinstance(error, KeyboardInterrupt | click.Abort):  # the latter at a question
        message = "interrupted"
    elif isinstance(error, (*FAILURES, OSError)):
        message = str(error)
    else:
        traceback.print_exception(error)
        message = f"this is a fault in dileo: {error!r}"
    output.note(f"Error: {message}")
    if output.wants_json():
        output.print_json({"error": message})
    return 2
