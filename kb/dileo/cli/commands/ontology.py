from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from dileo.cli import output, scheme_commands

if TYPE_CHECKING:
    from dileo_ontology import Ontology

_ontology_option = click.option(
    "--ontology", type=output.FILE, help="Use this ontology or scheme, and no study."
)


def _read(path: Path) -> Ontology:
    from dileo.readers.ontology import read_ontology

    ontology = read_ontology(path)
    for warning in ontology.warnings:
        output.note(f"warning: {warning}")
    return ontology


@click.group("ontology", commands=scheme_commands.COMMANDS)
def command() -> None:
    """Check, compare, edit and document an ontology."""


@command.command()
@click.argument("file", type=output.FILE, required=False)
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "info"], case_sensitive=False),
    default="error",
    show_default=True,
    help="Exit with 1 on a problem of this severity or a graver one.",
)
@output.json_option
def check(file: Path | None, fail_on: Literal["error", "warning", "info"]) -> None:
    """Find faults and gaps in FILE, or in the study's ontology."""
    from dileo.cli import ontology_text
    from dileo.readers.ontology import read_ontology
    from dileo_ontology import checks

    found = (
        checks.check(read_ontology(file)) if file else output.current_study().engineering.check()
    )
    output.result(found, ontology_text.checked(found))
    click.get_current_context().exit(int(found.fails_on(fail_on)))


@command.command()
@click.argument("file", type=output.FILE, required=False)
@click.argument("newer", type=output.FILE, required=False)
@output.json_option
def diff(file: Path | None, newer: Path | None) -> None:
    """Show what changed, and which annotations and runs it breaks.

    Alone, it shows the edits since the study was last valid. With FILE, it shows what that file
    would do in place of the study's ontology. With NEWER too, it compares the two, in no study.
    Exits with 1 if annotations break.
    """
    from dileo.cli import ontology_text
    from dileo_ontology.diff import compare

    if file and newer:
        changes = compare(_read(file), _read(newer))
        output.result({"changes": changes}, ontology_text.changes(changes))
        return
    impact = output.current_study().engineering.diff(file)
    output.result(impact, ontology_text.impact(impact))
    click.get_current_context().exit(int(bool(impact.violations)))


@command.command()
@click.argument("old")
@click.argument("new")
@output.json_option
def rename(old: str, new: str) -> None:
    """Rename the class or property OLD to NEW, in the file and in every coding.

    If you have renamed it in the file already, only the annotations move.
    """
    from dileo.cli import ontology_text

    moved = output.current_study().engineering.rename(old, new)
    output.result(moved, ontology_text.moved(moved))


@command.command()
@click.argument("old")
@click.argument("into")
@output.json_option
def merge(old: str, into: str) -> None:
    """Merge the class OLD into the class INTO, in the file and in every coding.

    If you have removed OLD from the file already, only the annotations move.
    """
    from dileo.cli import ontology_text

    moved = output.current_study().engineering.merge(old, into)
    output.result(moved, ontology_text.moved(moved))


@command.command()
@click.argument("file", type=output.NEW_FILE, default="codebook.html")
@_ontology_option
@output.json_option
def docs(file: Path, ontology: Path | None) -> None:
    """Write a codebook to FILE, with a class diagram and usage counts.

    A FILE that ends in .qdc is a REFI-QDA codebook, for NVivo, ATLAS.ti, MAXQDA and others.
    """
    from dileo.report.codebook.page import write_codebook

    if ontology:
        write_codebook(_read(ontology), file)
    else:
        output.current_study().engineering.write_codebook(file)
    output.result({"file": file}, f"Wrote {file}.")


@command.command()
@click.argument("file", type=output.NEW_FILE, default="coding.xlsx")
@_ontology_option
@output.json_option
def template(file: Path, ontology: Path | None) -> None:
    """Write an xlsx coding sheet with drop-down lists to FILE.

    In a study, it has a row for each paper that is neither coded nor excluded.
    """
    from dileo.sheets.template import write_template

    if ontology:
        write_template(_read(ontology), file)
    else:
        output.current_study().engineering.write_template(file)
    output.result({"file": file}, f"Wrote {file}.")


@command.command()
@click.argument("file", type=output.NEW_FILE, default="paths.ttl")
@click.option("--run", default="latest", help="The run's id; by default the latest.")
@output.json_option
def paths(file: Path, run: str) -> None:
    """Write a run's paths to FILE as OWL classes, into which any reasoner sorts papers."""
    found = output.current_study().reasoning.export_paths(file, run)
    for path in found.left_out:
        output.note(f"warning: {path} is left out: OWL cannot tell that a class is in no group")
    shown = {"file": file, "classes": found.classes, "left_out": found.left_out}
    output.result(shown, f"Wrote {len(found.classes):,} defined classes to {file}.")
