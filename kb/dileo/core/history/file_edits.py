"""Edits to the ontology, shapes and settings that go with a change, and are undone with it."""

import base64
import difflib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dileo.core.history.patch import Header, timestamp
from dileo.model import files
from dileo.model.errors import DileoError

Edit = dict[str, Any]  # a file, a line number, and the lines there before and after
_CONTEXT = 2


class PendingEdits:
    """A note of the files as they were, so that a kill cannot part an edit from its change."""

    def __init__(self, study: Path, note: Path) -> None:
        self._study, self.note = study, note
        self.active = False

    @contextmanager
    def applied(self, contents: Mapping[Path, bytes]) -> Iterator[None]:
        """The caller holds the lock, and calls `settle` afterwards."""
        noted: Any = self._noted() if self.active else {"since": timestamp(), "files": {}}
        for path, new in contents.items():
            old = noted["files"].get(str(path), [_packed(path.read_bytes())])[0]
            noted["files"][str(path)] = old, _packed(new)
        files.write_text(self.note, json.dumps(noted))
        was_active, self.active = self.active, True
        try:
            for path, new in contents.items():
                files.write_bytes(path.resolve(), new, edit=True)
            yield
        finally:
            self.active = was_active

    def edits(self) -> tuple[Edit, ...]:
        return tuple(
            edit
            for path, versions in self._noted()["files"].items()
            for edit in _differences(self._name(Path(path)), *map(base64.b64decode, versions))
        )

    def settle(self, changes: Iterable[Header]) -> None:
        """If no change came of the edits, put the files back, unless someone has edited them."""
        noted, edits = self._noted(), self.edits()
        if not any(each.edits == edits and each.when >= noted["since"] for each in changes):
            for name, (old, new) in noted["files"].items():
                if Path(name).exists() and _packed(Path(name).read_bytes()) == new:
                    files.write_bytes(Path(name).resolve(), base64.b64decode(old), edit=True)
        self.note.unlink()

    def _noted(self) -> Any:
        return json.loads(self.note.read_bytes())

    def _name(self, path: Path) -> str:
        return (
            path.relative_to(self._study) if path.is_relative_to(self._study) else path
        ).as_posix()


def reversed_contents(
    study: Path, edits: Sequence[Edit], editable: Sequence[Path]
) -> dict[Path, bytes]:
    """The files without these edits. What has been edited elsewhere in them since stays."""
    known, contents = {path.resolve(): path for path in editable}, dict[Path, list[str]]()
    for edit in reversed(edits):
        if (path := known.get((study / edit["file"]).resolve())) is None:
            raise DileoError(f"it edited {edit['file']}, which the study no longer uses")
        lines = contents.setdefault(path, _lines(path.read_bytes()))
        start = _find(lines, edit["after"], edit["line"] - 1)
        if start is not None:
            end = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
            before = [re.sub(r"\r?\n", end, line) for line in edit["before"]]
            lines[start : start + len(edit["after"])] = before
        elif _find(lines, edit["before"], edit["line"] - 1) is None:
            raise DileoError(
                f"{path} has been edited since, near line {edit['line']}; take that edit back first"
            )
    return {
        path: "".join(lines).encode(errors="surrogateescape") for path, lines in contents.items()
    }


def _differences(name: str, old: bytes, new: bytes) -> Iterator[Edit]:
    before, after = _lines(old), _lines(new)
    for group in difflib.SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT):
        (_, old_start, _, start, _), (_, _, old_end, _, end) = group[0], group[-1]
        lines = {"before": before[old_start:old_end], "after": after[start:end]}
        yield {"file": name, "line": start + 1, **lines}


def _find(lines: Sequence[str], wanted: Sequence[str], near: int) -> int | None:
    bare, sought = ([line.rstrip("\r\n") for line in each] for each in (lines, wanted))
    starts = (n for n in range(len(bare) + 1) if bare[n : n + len(sought)] == sought)
    return min(starts, key=lambda start: abs(start - near), default=None)


def _lines(content: bytes) -> list[str]:
    return [line.decode(errors="surrogateescape") for line in content.splitlines(keepends=True)]


def _packed(content: bytes) -> str:
    return base64.b64encode(content).decode()
