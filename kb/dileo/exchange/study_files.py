"""A study's settings, ontology, shapes, mappings and models, as literals in an .nq export."""

from __future__ import annotations

import base64
import os
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path, PurePosixPath

from dileo.core.settings import FILE_NAME, edited
from dileo.core.workspace import Workspace
from dileo.model import files, terms
from dileo.model.errors import DileoError
from dileo.model.failures import FAILURES
from dileo.model.terms import XSD, Quad
from dileo.model.vocabulary import DS, FILES_GRAPH, FORMAT, last_part, mint
from dileo_ontology import DILEO

_FOLDERS = ("shapes", "models", "mappings")
_RESERVED = ("store", "cache", "history")
# An edit to the ontology can leave a study invalid, and its backup must restore all the same.
AWAITS_REPAIR = (FILES_GRAPH, DS.status, terms.text("invalid"), FILES_GRAPH)


def quads(workspace: Workspace) -> Iterator[Quad]:
    sources = [
        Path(os.path.abspath(path))
        for path in (workspace.settings.ontology, *workspace.ontology.files)
    ]
    inside = all(source.is_relative_to(workspace.folder) for source in sources)
    root = workspace.folder if inside else Path(os.path.commonpath([s.parent for s in sources]))
    names = {
        source: Path("" if inside else "ontology", source.relative_to(root)) for source in sources
    }
    for folder in _FOLDERS:
        found = (
            path for path in sorted((workspace.folder / folder).rglob("[!.]*")) if path.is_file()
        )
        names |= {path: path.relative_to(workspace.folder) for path in found}
    names |= {path: path.relative_to(workspace.folder) for path in _edited_mappings(workspace)}
    contents = {name.as_posix(): path.read_bytes() for path, name in names.items()}
    portable = {"store": None, "ontology": names[sources[0]].as_posix()}
    contents[FILE_NAME] = workspace.settings.with_values(portable).rstrip() + b"\n"
    yield FILES_GRAPH, DS.formatVersion, terms.literal(FORMAT), FILES_GRAPH
    try:
        workspace.validator.require_valid()
    except FAILURES:
        yield AWAITS_REPAIR
    for name, content in contents.items():
        encoded = terms.text(base64.b64encode(content).decode(), datatype=XSD + "base64Binary")
        yield mint("file", name), DS.content, encoded, FILES_GRAPH


def keep_mapping(workspace: Workspace, mapping: Path) -> None:
    """How a sheet was read is part of the study, so a mapping from elsewhere is copied in."""
    folder, content = workspace.folder / "mappings", mapping.read_bytes()
    carried = (*_edited_mappings(workspace), *filter(Path.is_file, folder.glob("*")))
    if all(path.read_bytes() != content for path in carried):
        _keep(content, folder / mapping.name)


def _keep(content: bytes, path: Path) -> None:
    """Write under this name, or a numbered one if it is taken."""
    paths = chain([path], (path.with_name(f"{n}-{path.name}") for n in count(2)))
    _write(next(each for each in paths if not each.exists()), content)


def _edited_mappings(workspace: Workspace) -> list[Path]:
    from dileo.sheets import sidecars

    found = sorted(workspace.folder.rglob("*.mapping.toml"))
    return [
        path
        for path in found
        if _has_a_place(path.relative_to(workspace.folder).as_posix()) and sidecars.is_edited(path)
    ]


@contextmanager
def restored(workspace: Workspace, carried: Collection[Quad], where: str) -> Iterator[None]:
    """Put the files in place, and put the old ones back if the block fails.

    What this does to the ontology, shapes and settings is part of the change, and undone with it.
    """
    contents, own = _contents(carried, where), workspace.own_files()
    store, edits = workspace.settings.section("store"), {}
    before: dict[Path, bytes | None] = {}
    try:
        # The settings come last: they name the ontology, which must be there by then.
        for name in sorted(contents, key=lambda name: name == FILE_NAME):
            path, content = workspace.folder / name, contents[name]
            old = path.read_bytes() if path.exists() else None
            if name == FILE_NAME:  # where a study is stored is not the export's to say
                content = edited(content.decode(), {"store": store or None})
            elif old is not None and old not in (content, DILEO.read_bytes()):
                _keep(old, path.with_name(f"{path.name}.before-restore"))
            if path in own:
                edits[path] = content
            else:
                before[path] = old
                _write(path, content)
        with workspace.editing(edits):
            yield
    except BaseException:
        for path, old in reversed(before.items()):
            path.unlink(missing_ok=True) if old is None else _write(path, old)
        raise


def write_to(folder: Path, carried: Collection[Quad], where: str) -> None:
    for name, content in _contents(carried, where).items():
        is_settings = name == FILE_NAME
        _write(folder / name, edited(content.decode(), {"store": None}) if is_settings else content)


def _contents(carried: Collection[Quad], where: str) -> dict[str, bytes]:
    contents = {}
    try:
        for s, p, o, _ in carried:
            if p == DS.formatVersion and int(terms.value(o)) > FORMAT:
                raise DileoError(f"{where}: a later version of dileo wrote this; upgrade dileo")
            if p == DS.content:
                contents[last_part(s)] = base64.b64decode(terms.value(o), validate=True)
        ontology = str(tomllib.loads(contents[FILE_NAME].decode())["ontology"])
    except (ValueError, KeyError) as error:
        raise DileoError(f"{where}: the study's files in this export are damaged") from error
    for name in (*contents, ontology):
        if not _has_a_place(name):
            raise DileoError(f"{where}: it holds a file {name!r} that has no place in a study")
    return contents


def _has_a_place(name: str) -> bool:
    parts = PurePosixPath(name).parts
    hidden = any(part.startswith((".", "/")) or "\\" in part or ":" in part for part in parts)
    return bool(parts) and not hidden and parts[0].lower() not in _RESERVED


def _write(path: Path, content: bytes) -> None:
    files.write_bytes(path, content, edit=True)
