"""A knowledge base that shows how a research field works. Start with `dileo.Study`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dileo.assistance.language_models import Server
    from dileo.model.errors import ConflictError, DileoError, InvalidDataError, Problem
    from dileo.model.failures import FAILURES
    from dileo.model.records import Annotation, NoAnswer, Paper, Quote, Value
    from dileo.study import Study

__all__ = [
    "FAILURES",
    "Annotation",
    "ConflictError",
    "DileoError",
    "InvalidDataError",
    "NoAnswer",
    "Paper",
    "Problem",
    "Quote",
    "Server",
    "Study",
    "Value",
]
_HOMES = {
    "Study": "study",
    "Server": "assistance.language_models",
    **dict.fromkeys(("Annotation", "NoAnswer", "Paper", "Quote", "Value"), "model.records"),
    "FAILURES": "model.failures",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `dileo --help` loads nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'dileo' has no attribute {name!r}")
    return getattr(importlib.import_module(f"dileo.{_HOMES.get(name, 'model.errors')}"), name)
