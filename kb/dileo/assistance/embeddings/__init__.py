"""Sentence embeddings of the papers, for search by meaning and for suggestions."""

from dileo.assistance.embeddings.embeddings import Embeddings, Match

__all__ = ["Embeddings", "Match"]
