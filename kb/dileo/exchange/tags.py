"""Naming a state of the study, and returning to it."""

from __future__ import annotations

from pathlib import Path

from dileo.core.history import summary
from dileo.core.history.git import prepare_for_git
from dileo.core.history.patch import Patch
from dileo.core.history.timeline import Timeline
from dileo.core.workspace import Workspace
from dileo.exchange import study_files
from dileo.model.errors import DileoError


def tag(workspace: Workspace, name: str) -> str:
    """The tag is a change that carries the ontology, shapes and settings as they are now."""
    if not (name := " ".join(name.split())):
        raise DileoError("a tag needs a name")
    with workspace.session():
        if tagged(workspace.journal.timeline(), name):
            raise DileoError(f"there is a tag {name!r} already; `dileo undo` it to move it")
        patch = Patch(files=list(study_files.quads(workspace)))
        return workspace.record(patch, f"Tag {name}", summary.login(), tag=name)


def tagged(timeline: Timeline, name: str) -> list[str]:
    """Two copies may each have used the name."""
    headers = timeline.headers.items()
    return [id for id, header in headers if header.tag == name and timeline.in_force(id)]


def write_state(workspace: Workspace, id: str, folder: Path) -> None:
    """Make `folder` the study as it was after a change. Only a tag has the files of that time."""
    log = workspace.journal.log
    with workspace.session():
        timeline = workspace.journal.timeline()
        carried = log.patch(id).files if timeline.headers[id].tag else study_files.quads(workspace)
        study_files.write_to(folder, list(carried), f"the change {id}")
        prepare_for_git(folder)
        for each in timeline.ancestry([id]):
            copy = folder / "history" / log.name(each)
            copy.parent.mkdir(exist_ok=True)
            copy.write_bytes(log.content(each))
