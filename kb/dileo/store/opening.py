"""Choosing the store that a study's settings name."""

from collections.abc import Mapping
from pathlib import Path

from dileo.errors import DileoError
from dileo.store.backend import Backend
from dileo.store.embedded import EmbeddedStore


def open_backend(study: Path, server: Mapping[str, object]) -> Backend:
    if not server:
        return EmbeddedStore(study / "store")
    from dileo.store.remote import RemoteStore

    if not {"url", "name"} <= server.keys() <= {"url", "name", "update_url"}:
        raise DileoError("[store] in study.toml takes url, name and optionally update_url")
    return RemoteStore(study / "store", **{key: str(value) for key, value in server.items()})
