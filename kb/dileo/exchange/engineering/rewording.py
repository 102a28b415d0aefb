"""The edit of a study's ontology file that gives a class another label or definition."""

from __future__ import annotations

import contextlib
import csv
import io
import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

from pyoxigraph import Literal, Triple

from dileo.exchange.engineering.edits import read_scheme, records_of
from dileo.model import spreadsheets
from dileo.readers.grids import WORKBOOK_SUFFIXES
from dileo.readers.ontology import scheme_table
from dileo.readers.tables import SUFFIXES
from dileo_ontology import OntologyClass
from dileo_ontology.editing import Source, UneditableError, added
from dileo_ontology.index import triple
from dileo_ontology.labels import split_iri
from dileo_ontology.vocabulary import DEFINITION, LABEL

_COLUMNS = {LABEL: (2, "label"), DEFINITION: (3, "definition")}  # as `scheme_table` lists them
_TRIES = 5  # of the places with the old words, those that follow the class's name most closely


def reworded(path: Path, term: OntologyClass, what: str, new: str) -> bytes:
    """The file's new content. `what` is LABEL or DEFINITION."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        raise UneditableError("dileo does not edit workbooks")
    is_sheet, data = path.suffix.lower() in SUFFIXES, path.read_bytes()
    source = Source(data, partial(read_scheme, path.name)) if is_sheet else Source(data)
    old = term.definition if what == DEFINITION else term.label if term.labels else None
    triples = source.read(source.text).triples
    own = (t for t in triples if getattr(t.subject, "value", None) == term.iri)
    stating = (t for t in own if old and _says(t, old))
    stated = max(stating, key=lambda t: t.predicate.value == what, default=None)
    if old and stated is None:
        raise UneditableError("the words are not in this file, or not directly on the class")
    wanted = triple(term.iri, what, Literal(new))
    if is_sheet:
        texts = _with_cell(path, source.text, term, what, new)
    elif stated and isinstance(stated.object, Literal):
        text = Literal(new, language=stated.object.language)
        wanted = Triple(stated.subject, stated.predicate, text)
        texts = _with_literal(source.text, split_iri(term.iri)[1], stated.object.value, new)
    else:
        return added(source, [wanted])
    for each in texts:
        with contextlib.suppress(UneditableError):
            return source.verified(each, [wanted, *(t for t in triples if t != stated)])
    raise UneditableError("the words are written in a way that cannot be edited safely")


def _says(statement: Triple, words: str) -> bool:
    return isinstance(statement.object, Literal) and statement.object.value.split() == words.split()


def _with_literal(text: str, name: str, old: str, new: str) -> Iterator[str]:
    named = [-len(text), *(m.start() for m in re.finditer(rf"\b{re.escape(name)}\b", text))]
    quoted, requoted = (json.dumps(words, ensure_ascii=False) for words in (old, new))
    spellings = {quoted: requoted, f'"{old}"': requoted, f">{escape(old)}<": f">{escape(new)}<"}
    places = [
        (found.start() - named[bisect_left(named, found.start()) - 1], *found.span(), replacement)
        for words, replacement in spellings.items()
        for found in re.finditer(re.escape(words), text)
    ]
    return (text[:start] + words + text[end:] for _, start, end, words in sorted(places)[:_TRIES])


def _with_cell(path: Path, text: str, term: OntologyClass, what: str, new: str) -> Iterator[str]:
    """With each separator in turn. The sheet gains the column if it lacks it."""
    table, columns = scheme_table(path)
    place, heading = _COLUMNS[what]
    names = zip(table.numbers, table.column(columns[0] or 0), strict=True)
    cells = {number: spreadsheets.guard(new) for number, name in names if name == term.name}
    if (column := columns[place]) is None:
        column, cells[table.header_number] = len(table.header), heading
    for separator in ",;\t|":
        records = records_of(text)
        for number, cell in cells.items():
            content = records[number - 1].rstrip("\r\n")
            row = next(csv.reader(io.StringIO(content, newline=""), delimiter=separator), [])
            row += [""] * (column + 1 - len(row))
            row[column], line = cell, io.StringIO()
            csv.writer(line, delimiter=separator).writerow(row)
            records[number - 1] = line.getvalue()[:-2] + records[number - 1][len(content) :]
        yield "".join(records)
