"""Choosing the store that a study's settings name."""

from collections.abc import Mapping
from pathlib import Path

from dileo.core.store.backend import Backend
from dileo.core.store.embedded import EmbeddedStore
from dileo.model.errors import DileoError


def open_backend(local: Path, server: Mapping[str, object]) -> Backend:
    if not server:
        return EmbeddedStore(local / "store")
    from dileo.core.store.remote import RemoteStore

    if not {"url", "name"} <= server.keys() <= {"url", "name", "update_url"}:
        raise DileoError("[store] in study.toml takes url, name and optionally update_url")
    return RemoteStore(local, **{key: str(value) for key, value in server.items()})
