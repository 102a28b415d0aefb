"""Sections as a Word document, whose tables can be edited and copied."""

import io
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt

from dileo.model.prose import fit_for_xml
from dileo.report.cells import Table, printed

if TYPE_CHECKING:
    from docx.document import Document

    from dileo.report.figures.formats import Rendered
    from dileo.report.publishing.sections import Section

_INCHES = 6.0  # of a line


def document(title: str, sections: Iterable["Section"], figures: Mapping[str, "Rendered"]) -> bytes:
    paper, numbers = _new(title), Counter[str]()
    paper.add_heading(fit_for_xml(title), 0)
    for section in sections:
        paper.add_heading(fit_for_xml(section.title), 1)
        for text in section.paragraphs:
            paper.add_paragraph(fit_for_xml(text))
        for name, content, _ in (exhibit for exhibit in section.exhibits if exhibit.printed):
            kind = type(content).__name__
            numbers[kind] += 1
            caption = f"{kind} {numbers[kind]}. {content.caption}"
            if isinstance(content, Table):
                _add_table(paper, content._replace(caption=caption))
            else:
                width = Inches(min(figures[name].inches, _INCHES))
                paper.add_picture(io.BytesIO(figures[name].png), width)
                paper.add_paragraph(fit_for_xml(caption), "Caption")
    return _saved(paper)


def table_document(table: Table) -> bytes:
    paper = _new(table.caption)
    _add_table(paper, table)
    return _saved(paper)


def _new(title: str) -> "Document":
    paper = docx.Document()
    paper.core_properties.title = fit_for_xml(title)[:255]
    paper.core_properties.author = paper.core_properties.comments = ""
    paper.styles["Normal"].font.size = Pt(10)
    return paper


def _add_table(paper: "Document", table: Table) -> None:
    paper.add_paragraph(
        fit_for_xml(table.caption), "Caption"
    ).paragraph_format.keep_with_next = True
    grid = paper.add_table(0, len(table.header), "Light Shading")
    columns = list(zip(table.header, *table.rows, strict=True))
    texts = [any(isinstance(cell, str) for cell in column[1:]) for column in columns]
    sizes = [min(60, max(len(printed(cell)) for cell in column)) + 6 for column in columns]
    for column, size in zip(grid.columns, sizes, strict=True):
        column.width = Inches(_INCHES * size / sum(sizes))
    for row in (table.header, *table.rows):
        for place, cell, text in zip(grid.add_row().cells, row, texts, strict=True):
            line = place.paragraphs[0]
            line.add_run(fit_for_xml(printed(cell)))
            line.alignment = None if text else WD_ALIGN_PARAGRAPH.RIGHT
    # python-docx has no call that repeats the header on each page.
    [header] = paper.element.xpath("w:body/w:tbl[last()]/w:tr[1]")
    header.insert(0, parse_xml(f"<w:trPr {nsdecls('w')}><w:tblHeader/></w:trPr>"))
    paper.add_paragraph()


def _saved(paper: "Document") -> bytes:
    paper.save(file := io.BytesIO())
    return file.getvalue()
