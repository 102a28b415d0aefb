"""An empty coding sheet for an ontology, with drop-down lists, that imports as it is."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from dileo.model import files
from dileo.model.errors import DileoError
from dileo.model.fields import fields_of
from dileo.model.records import NOT_REPORTED, NOTHING_APPLIES, Paper
from dileo.model.spreadsheets import XLSX_ROWS, xlsx_cell
from dileo.sheets.headings import role
from dileo.sheets.ontology_matching import Matcher
from dileo.sheets.spelling import key
from dileo.sheets.worksheets import CODEBOOK
from dileo_ontology import Ontology, OntologyClass, UnknownTermError

_COLUMNS_A_FACET = 4
_MOST_FACETS = 500
_CLASSES_IN_A_NOTE = 40
_EVIDENCE = {"Quote": 70, "Page": 7, "Note": 40}  # columns, and their widths
_PROMPT = (
    f"Pick one class a cell, or type several with ; between. {CODEBOOK} defines them. "
    f"If there is none, type '{NOTHING_APPLIES}' or '{NOT_REPORTED}' in the first cell."
)
_TYPES = {
    "number": "A number.",
    "date": "A date, as YYYY-MM-DD.",
    "boolean": "Yes or no.",
    "text": "Free text.",
    "any": "A number, or text.",
}


class _Choice(NamedTuple):
    text: str
    parent: str
    definition: str


def write_template(ontology: Ontology, path: Path, papers: Iterable[Paper] = ()) -> None:
    """Write the worksheets Coding (with a row for each of `papers`), Links, Quotes and Codebook."""
    if path.suffix.lower() != ".xlsx":
        raise DileoError(f"{path}: a coding sheet with drop-down lists is an .xlsx file")
    files.refuse_existing(path)
    if len(ontology.facets) > _MOST_FACETS:
        raise DileoError(f"the ontology has over {_MOST_FACETS} facets; choose some in study.toml")
    facets = _choices(ontology)
    properties = [
        _Choice(link.name, "", link.definition or "")
        for iri, link in ontology.properties.items()
        if link.kind == "object" and link.canonical == iri and not link.deprecated
    ]
    fields = _fields(ontology)
    workbook = Workbook()
    coding = workbook.active
    links = workbook.create_sheet("Links") if properties else None
    quotes = workbook.create_sheet("Quotes")
    codebook = workbook.create_sheet(CODEBOOK)
    spans = _fill_codebook(codebook, [*facets.items(), ("link", properties), ("field", fields)])
    _fill_coding(coding, facets, spans, fields, papers)
    classes = (2, spans[-2][0] - 1)
    _head(quotes, ["Paper", "Class", *_EVIDENCE], [16, 30, *_EVIDENCE.values()])
    _drop_down(quotes, 2, 2, classes, "")
    if links:
        header = {"Paper": 16, "Subject": 30, "Property": 24, "Object": 30} | _EVIDENCE
        _head(links, list(header), list(header.values()))
        for column, span in ((2, classes), (3, spans[-2]), (4, classes)):
            _drop_down(links, column, column, span, "")
    with files.replacing(path) as scratch:
        workbook.save(scratch)


def _fields(ontology: Ontology) -> list[_Choice]:
    """Each is headed by its label, unless a column of that name would be read as something else."""
    matcher, found = Matcher(ontology), []
    for field in fields_of(ontology).values():
        term = ontology.properties[field.iri]
        clear = matcher.field(field.label) == field and not role(field.label)
        definition = f"{term.definition or ''} {_TYPES[field.kind]}".strip()
        if not term.deprecated:
            found.append(_Choice(field.label if clear else field.name, "", definition))
    return found[:_MOST_FACETS]


def _choices(ontology: Ontology) -> dict[str, list[_Choice]]:
    """The classes of each facet, parents before their children."""
    matcher = Matcher(ontology)

    def text(term: OntologyClass) -> str:
        """The label, where it leads back to this class alone."""
        try:
            found = {ontology.find_class(term.label).name, matcher.find(term.label)}
        except UnknownTermError:
            return term.name
        return term.label if found == {term.name} else term.name

    facets = {}
    for facet in ontology.facets:
        heading = text(ontology.classes[facet])
        choices: dict[str, _Choice] = {}
        waiting = [(iri, "") for iri in reversed(ontology.children(facet) or (facet,))]
        while waiting:
            iri, parent = waiting.pop()
            term = ontology.classes[iri]
            if iri not in choices and not term.deprecated:
                choices[iri] = _Choice(text(term), parent, term.definition or "")
                waiting += [
                    (child, choices[iri].text) for child in reversed(ontology.children(iri))
                ]
        capitalised = heading[:1].upper() + heading[1:]
        same = matcher.facet(capitalised) == ontology.classes[facet].name and key(
            capitalised
        ) == key(heading)
        facets[capitalised if same else heading] = list(choices.values())
    return facets


def _fill_codebook(
    worksheet: Any, lists: Sequence[tuple[str, list[_Choice]]]
) -> list[tuple[int, int]]:
    """Returns the first and last row of each list."""
    _head(worksheet, ["Facet", "Choice", "A kind of", "Definition"], [20, 36, 30, 100])
    spans, row = [], 2
    for heading, choices in lists:
        for choice in choices:
            cells = [xlsx_cell(worksheet, text or None) for text in (heading, *choice)]
            for cell in cells:
                cell.alignment = Alignment(wrap_text=True, vertical="top")
            worksheet.append(cells)
        spans.append((row, row + len(choices) - 1))
        row += len(choices)
    return spans


def _fill_coding(
    worksheet: Any,
    facets: dict[str, list[_Choice]],
    spans: list[tuple[int, int]],
    fields: list[_Choice],
    papers: Iterable[Paper],
) -> None:
    worksheet.title = "Coding"
    header = ["Paper", "Title", "Year"]
    firsts = []
    for (heading, choices), span in zip(facets.items(), spans, strict=False):
        count = min(_COLUMNS_A_FACET, len(choices))
        firsts.append(len(header) + 1)
        header += [f"{heading} {number + 1}" for number in range(count)]
        if choices:
            _drop_down(worksheet, firsts[-1], len(header), span, _PROMPT)
    header += [field.text for field in fields]
    _head(worksheet, header, [16, 44, 7, *[22] * (len(header) - 3)])
    firsts += range(len(header) - len(fields) + 1, len(header) + 1)
    for column, choices in zip(firsts, [*facets.values(), *([f] for f in fields)], strict=True):
        lines = [
            f"{c.text}: {c.definition[:300]}" for c in choices[:_CLASSES_IN_A_NOTE] if c.definition
        ]
        if lines:
            note = xlsx_cell(worksheet, "\n".join(lines)).value
            worksheet.cell(1, column).comment = Comment(note, "dileo", 40 * len(lines) + 40, 640)
    for paper in papers:
        worksheet.append(
            [xlsx_cell(worksheet, cell) for cell in (paper.id, paper.title, paper.year)]
        )
    worksheet.freeze_panes = "B2"


def _head(worksheet: Any, header: list[str], widths: list[int]) -> None:
    cells = [xlsx_cell(worksheet, name) for name in header]
    worksheet.append(cells)
    for number, (cell, width) in enumerate(zip(cells, widths, strict=True), 1):
        cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="DDE6F0")
        worksheet.column_dimensions[get_column_letter(number)].width = width
        if number == 1 or cell.value in ("Quote", "Note"):  # 1.10, 3-4 and =x stay as typed
            worksheet.column_dimensions[get_column_letter(number)].number_format = "@"
    worksheet.freeze_panes = "A2"


def _drop_down(worksheet: Any, first: int, last: int, rows: tuple[int, int], prompt: str) -> None:
    choices = DataValidation(
        type="list",
        formula1=f"{CODEBOOK}!$B${rows[0]}:$B${rows[1]}",
        allow_blank=True,
        showErrorMessage=True,
        errorStyle="warning",
        error="This is not in the list. Keep it if it names several, or says why there is none.",
        showInputMessage=bool(prompt),
        prompt=prompt or None,
    )
    choices.add(f"{get_column_letter(first)}2:{get_column_letter(last)}{XLSX_ROWS}")
    worksheet.add_data_validation(choices)
