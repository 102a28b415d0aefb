"""What can go wrong, as data that a door can show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning"]


@dataclass(frozen=True, slots=True)
class Problem:
    """One fault in the user's data. An error refuses its whole batch; a warning does not."""

    where: str
    message: str
    severity: Severity = "error"
    paper: str | None = None

    def __str__(self) -> str:
        paper = f"paper {self.paper}" if self.paper else ""
        place = ", ".join(part for part in (self.where, paper) if part)
        return f"{place}: {self.message}" if place else self.message

    def sort_key(self) -> tuple[list[str], str]:
        """File by file, with row 9 before row 10."""
        parts = re.split(r"(\d+)", self.where)
        return [part.zfill(12) if part.isdigit() else part for part in parts], self.paper or ""


def has_errors(problems: Sequence[Problem]) -> bool:
    return any(problem.severity == "error" for problem in problems)


class DileoError(Exception):
    """Work stopped for a reason that the message explains. The command line exits with 2."""


class InvalidDataError(DileoError):
    """Data was read and found invalid, and nothing was stored. The command line exits with 1."""

    def __init__(self, problems: Sequence[Problem], shacl_report: str | None = None) -> None:
        super().__init__(problems, shacl_report)
        self.problems = list(problems)
        self.shacl_report = shacl_report

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class ConflictError(DileoError):
    """Someone else changed the data after it was read, so the write was not made."""


class ForbiddenError(DileoError):
    """The write touches something that this writer may not change."""


class TimeLimitError(DileoError):
    """A query was stopped because it took too long."""


class StoreError(DileoError):
    """The store is out of reach or cannot be written, through no fault of the request."""


class LimitError(DileoError):
    """An input is past one of the limits in `dileo.model.limits`."""
