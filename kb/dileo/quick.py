"""From a coding sheet to a study, in one step."""

from pathlib import Path

from dileo import files
from dileo.errors import InvalidDataError, has_errors
from dileo.exchange import importing
from dileo.exchange.importing import Imported
from dileo.readers.ontology import read_ontology
from dileo.sheets import Sheet, read_sheet
from dileo.study import Study


def study_from_sheet(
    path: Path, folder: Path, ontology: Path | None = None, mapping: Path | None = None
) -> tuple[Study, Sheet, Imported]:
    """Make a study in `folder` that holds the sheet; with no ontology, one is inferred."""
    sheet = read_sheet(path, read_ontology(ontology) if ontology else None, mapping)
    if has_errors(sheet.batch.problems):
        raise InvalidDataError(sheet.batch.problems)
    if sheet.turtle:
        ontology = folder / "ontology.ttl"
        files.write_text(ontology, sheet.turtle)
    study = Study.create(folder, ontology, title=path.stem)
    return study, sheet, importing.store(study, sheet.batch)
