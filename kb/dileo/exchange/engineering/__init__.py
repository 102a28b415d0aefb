"""The ontology engineer's loop: check, compare, rename, merge and document."""

from dileo.exchange.engineering.engineering import Engineering, Impact, Moved

__all__ = ["Engineering", "Impact", "Moved"]
