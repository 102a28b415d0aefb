"""A study kept in a SPARQL 1.1 server."""

from dileo.core.store.remote.store import RemoteStore

__all__ = ["RemoteStore"]
