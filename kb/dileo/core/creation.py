"""Making a study's folder."""

import json
import os
import shutil
from pathlib import Path

from dileo.core.history.git import prepare_for_git
from dileo.core.settings import FILE_NAME
from dileo.model import files
from dileo.model.errors import DileoError
from dileo.readers import qdc
from dileo.readers.ontology import read_ontology
from dileo_ontology import DILEO

_SETTINGS = """\
title = {title}
description = {description}

# Edit this file to change the classes; the next command notices.
ontology = {ontology}

# The classes whose subclasses are mined, if not those that the ontology marks, or its top ones:
# facets = ["First", "Second"]
"""


def create_folder(
    folder: Path,
    ontology: Path | None,
    title: str,
    description: str,
    url: str | None,
    update_url: str | None,
) -> None:
    """study.toml is written last, so a folder is a whole study or none."""
    if (folder / FILE_NAME).exists():
        raise DileoError(f"{folder} is a study already")
    if (folder / "store" / "current").exists() or any(folder.glob("history/[0-9]*/*.rdfp*")):
        raise DileoError(f"{folder} holds a study's work but no {FILE_NAME}; put that file back")
    copies = _ontology_copies(folder, ontology)
    for copy, content in copies.items():
        if copy.exists() and copy.read_bytes() != content:
            raise DileoError(f"{copy} is in the way; to use it, pass --ontology {copy}")
    store = _server(url, update_url)
    for copy, content in copies.items():
        files.write_bytes(copy, content, edit=True)
    prepare_for_git(folder, on_server=bool(store))
    shutil.rmtree(files.study_cache(folder), ignore_errors=True)  # of an earlier study here
    main = next(iter(copies)).relative_to(folder).as_posix()
    values = {"title": title or folder.name, "description": description, "ontology": main}
    quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
    files.write_text(folder / FILE_NAME, _SETTINGS.format(**quoted) + store, edit=True)


def _server(url: str | None, update_url: str | None) -> str:
    """The settings of a remote store, once it has shown that it takes queries and updates."""
    if not url:
        if update_url:
            raise DileoError("an update endpoint goes with a store's query endpoint")
        return ""
    from dileo.core.store.remote import RemoteStore

    values = {"url": url, "update_url": update_url, "name": RemoteStore.create(url, update_url)}
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in values.items() if value)
    heading = "\n[store]\n# Everyone with a copy of this folder works on the same study.\n"
    return heading + "".join(lines)


def _ontology_copies(folder: Path, ontology: Path | None) -> dict[Path, bytes]:
    """Where the ontology and its local imports go, keeping their places relative to each other."""
    if ontology is None:
        return {folder / "ontology.ttl": DILEO.read_bytes()}
    if ontology.suffix.lower() == qdc.SUFFIX:  # as OWL it can be edited, and take properties
        return {folder / "ontology.ttl": read_ontology(ontology).turtle().encode()}
    sources = [Path(os.path.abspath(path)) for path in read_ontology(ontology).files or [ontology]]
    root = Path(os.path.commonpath([source.parent for source in sources]))
    if root.is_relative_to(folder):
        return {source: source.read_bytes() for source in sources}
    target = folder / "ontology" if len(sources) > 1 else folder
    return {target / source.relative_to(root): source.read_bytes() for source in sources}
