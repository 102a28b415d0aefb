"""Showing and saving what was proposed for a sheet."""

from collections.abc import Iterable
from pathlib import Path

from dileo.model import files
from dileo.model.errors import DileoError
from dileo.readers.text import read_text
from dileo.sheets import sidecars
from dileo.sheets.mapping_file import mapping_text, with_renames
from dileo.sheets.reading import Sheet


def keep_mapping(sheet: Sheet) -> str:
    """Save a proposed mapping and an inferred ontology beside the sheet; return what to tell."""
    notes = [save_sidecars(sheet)]
    if sheet.mapping and sheet.mapping.path is None:
        notes.insert(0, f"{sheet.path.name} is read with this mapping:\n\n{shown_mapping(sheet)}")
    return "\n".join(filter(None, notes))


def shown_mapping(sheet: Sheet) -> str:
    if sheet.mapping is None:
        return ""
    if sheet.mapping.path:
        return read_text(sheet.mapping.path)
    return mapping_text(sheet.mapping, sheet.fixes, sheet.guesses)


def save_sidecars(sheet: Sheet) -> str:
    """Save the mapping and the ontology, and say where each went."""
    notes = []
    if sheet.mapping and sheet.mapping.path:
        notes.append(f"The mapping is read from {sheet.mapping.path}.")
    elif sheet.mapping:
        fate = sidecars.keep(sidecars.mapping_path(sheet.path), shown_mapping(sheet))
        if fate.startswith("saved"):
            notes.append(f"The mapping is {fate}; edit it to change how the sheet is read.")
        else:
            notes.append(f"The mapping is {fate}; copy it to a file, and pass that with --mapping.")
    if sheet.turtle:
        fate = sidecars.keep(sidecars.ontology_path(sheet.path), sheet.turtle)
        notes.append(f"The inferred ontology is {fate}; an edited one is used with --ontology.")
    return "\n".join(notes)


def accept_fixes(sheet: Sheet, values: Iterable[str] | None = None) -> Path:
    """Add to the sheet's mapping the fixes of these values, or of all, and return its path."""
    if sheet.mapping is None:
        raise DileoError(f"{sheet.path}: a tidy sheet has no mapping; correct its cells instead")
    path = sheet.mapping.path or sidecars.mapping_path(sheet.path)
    if fixes := {old: sheet.fixes[old] for old in (sheet.fixes if values is None else values)}:
        files.write_text(path, with_renames(shown_mapping(sheet), fixes), edit=True)
    return path
