"""Giving a study in which nothing is coded another scheme."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from dileo.core.workspace import Workspace
from dileo.model import files
from dileo.model.errors import DileoError
from dileo.review.codings import Codings
from dileo_ontology import DILEO


def is_uncoded(codings: Codings) -> bool:
    return not (codings.coders() or codings.started())


def has_default_ontology(workspace: Workspace) -> bool:
    return workspace.settings.ontology.read_bytes() == DILEO.read_bytes()


@contextmanager
def replaced(
    workspace: Workspace, codings: Codings, content: bytes, suffix: str = ".ttl"
) -> Iterator[None]:
    """The scheme is part of the change that is committed inside.

    An ontology file other than the default one is kept, and no longer used.
    """
    with workspace.session():
        if not is_uncoded(codings):
            raise DileoError("papers are coded already, so the scheme cannot be replaced")
        settings = workspace.settings
        file = settings.ontology
        if is_new := file.suffix != suffix or not has_default_ontology(workspace):
            names = (workspace.folder / f"ontology-{number}{suffix}" for number in count(2))
            files.write_bytes(file := next(n for n in names if not n.exists()), content)
        edits = {file: content}
        if is_new or settings.facets:
            name = Path(os.path.relpath(file, workspace.folder)).as_posix()
            edits[settings.path] = settings.with_values({"facets": None, "ontology": name})
        try:
            with workspace.editing(edits):
                workspace.follow_ontology()
                yield
        except DileoError:
            if is_new:
                file.unlink()
            raise
