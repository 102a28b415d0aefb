"""What databases and reference managers export, recognised by its content."""

import re
from pathlib import Path

from dileo.model.records import Batch
from dileo.readers.bibliographies import bibtex, csl, dialects, sheets, tagged
from dileo.readers.bibliographies.entries import to_batch
from dileo.readers.grids import is_workbook
from dileo.readers.tables import SUFFIXES
from dileo.readers.text import read_text

_HEAD = 200_000  # characters within which the first record must begin


def read_bibliography(path: Path) -> Batch | None:
    """The papers of a BibTeX, CSL-JSON or tagged file; None for a file of another kind."""
    if is_workbook(path):
        return None
    # Exports that were joined end to end have a byte-order mark at each seam.
    text = read_text(path).replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    if csl.START.match(text):
        return to_batch(csl.entries(text, path.name))
    if sheets.WEB_OF_SCIENCE.match(text):
        return to_batch(sheets.web_of_science_entries(text, path.name))
    if sheets.EMBASE.search(text, 0, _HEAD):
        return to_batch(sheets.embase_entries(text, path.name))
    start = _first_record(text)
    if start is None:
        return None
    if path.suffix.lower() in SUFFIXES and text.count('"', 0, start.start()) % 2:
        return None  # a reference pasted into a cell
    if start.re is bibtex.START:
        return to_batch(bibtex.entries(text, path.name))
    dialect = next(dialect for dialect in dialects.ALL if dialect.start is start.re)
    return to_batch(tagged.entries(text, path.name, dialect))


def _first_record(text: str) -> re.Match[str] | None:
    starts = [bibtex.START, *(dialect.start for dialect in dialects.ALL)]
    found = [match for start in starts if (match := start.search(text, 0, _HEAD))]
    return min(found, key=re.Match.start, default=None)
