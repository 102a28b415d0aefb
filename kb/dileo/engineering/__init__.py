"""The ontology engineer's loop: check, compare, rename, merge and document."""

from dileo.engineering.part import Engineering, Impact, Moved

__all__ = ["Engineering", "Impact", "Moved"]
