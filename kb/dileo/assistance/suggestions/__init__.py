"""Suggesting annotations for papers, and new classes for the ontology."""

from dileo.assistance.suggestions.model import (
    Evidence,
    NewTerm,
    PaperSuggestions,
    Suggestion,
    as_turtle,
)
from dileo.assistance.suggestions.suggestions import Suggestions

__all__ = ["Evidence", "NewTerm", "PaperSuggestions", "Suggestion", "Suggestions", "as_turtle"]
