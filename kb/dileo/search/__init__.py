"""Searching a study by words and by meaning."""

from dileo.search.part import Hit, Search

__all__ = ["Hit", "Search"]
