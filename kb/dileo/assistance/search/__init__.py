"""Searching a study by words and by meaning."""

from dileo.assistance.search.search import Hit, Search

__all__ = ["Hit", "Search"]
