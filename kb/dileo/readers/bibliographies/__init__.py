"""What databases and reference managers export, recognised by its content."""

import re
from collections.abc import Iterable
from pathlib import Path

from dileo.model.records import Batch
from dileo.readers.bibliographies import bibtex, csl, dialects, sheets, tagged, xml
from dileo.readers.bibliographies.entries import Entry, to_batch, with_titles
from dileo.readers.grids import is_workbook
from dileo.readers.tables import SUFFIXES
from dileo.readers.text import read_text

_HEAD = 200_000  # characters within which the first record must begin
_ONLY_REFERENCES = (".ris", ".bib", ".nbib", ".enw", ".ciw", ".json")


def read_bibliography(path: Path) -> Batch | None:
    """The papers of a BibTeX, JSON, XML or tagged file; None for a file of another kind."""
    if is_workbook(path):
        return None
    # Exports that were joined end to end have a byte-order mark at each seam.
    text = read_text(path).replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    found = _entries(text, path)
    return None if found is None else with_titles(to_batch(found, path.name), path.name)


def _entries(text: str, path: Path) -> Iterable[Entry] | None:
    if csl.START.match(text):
        return csl.entries(text, path.name)
    if root := xml.START.match(text):
        return xml.entries(text, path.name, root.lastgroup)
    if sheets.WEB_OF_SCIENCE.match(text):
        return sheets.web_of_science_entries(text, path.name)
    if sheets.EMBASE.search(text, 0, _HEAD):
        return sheets.embase_entries(text, path.name)
    start = _first_record(text)
    if start is None:
        return () if path.suffix.lower() in _ONLY_REFERENCES and not text.strip(" \n[]") else None
    if path.suffix.lower() in SUFFIXES and text.count('"', 0, start.start()) % 2:
        return None  # a reference pasted into a cell
    if start.re is bibtex.START:
        return bibtex.entries(text, path.name)
    dialect = next(dialect for dialect in dialects.ALL if dialect.start is start.re)
    return tagged.entries(text, path.name, dialect)


def _first_record(text: str) -> re.Match[str] | None:
    starts = [bibtex.START, *(dialect.start for dialect in dialects.ALL)]
    found = [match for start in starts if (match := start.search(text, 0, _HEAD))]
    return min(found, key=re.Match.start, default=None)
