"""For the commands that work on the study, or on a coding SHEET in its place."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from dileo.cli import output
from dileo.model import progress

if TYPE_CHECKING:
    from dileo.study import Study

Command = TypeVar("Command", bound=Callable[..., None])


def options(command: Command) -> Command:
    for add in (
        click.option("--mapping", type=output.FILE, help="How to read SHEET's columns."),
        click.option(
            "--ontology", type=output.FILE, help="SHEET's ontology; by default it is inferred."
        ),
        click.argument("sheet", type=output.FILE, required=False),
    ):
        command = add(command)
    return command


@contextmanager
def study_of(sheet: Path | None, ontology: Path | None, mapping: Path | None) -> Iterator[Study]:
    """The current study, or a temporary one that holds the sheet."""
    if not sheet:
        if ontology or mapping:
            raise click.UsageError("--ontology and --mapping go with a SHEET; a study has its own")
        yield output.current_study()
        return
    from dileo.sheets import keep_mapping
    from dileo.study import Study

    with tempfile.TemporaryDirectory() as folder:
        with progress.stage("Reading the sheet"):
            study, read, imported = Study.from_sheet(sheet, folder, ontology, mapping)
        if text := keep_mapping(read):
            output.note(text)
        output.problems(imported.problems)
        yield study
