"""Sections as a Word document, whose tables can be edited and copied."""

import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Pt

from dileo.model.prose import fit_for_xml
from dileo.report.cells import Cell, Table, printed

if TYPE_CHECKING:
    from docx.document import Document

    from dileo.report.figures.formats import Rendered
    from dileo.report.publishing.sections import Section

_INCHES = 6.0  # of a line
_LETTER, _MARGINS = 0.09, 0.16  # inches, in a cell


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
                paper.paragraphs[-1].paragraph_format.keep_with_next = True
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
    for column, width in zip(grid.columns, _widths(columns), strict=True):
        column.width = Inches(width)
    for row in (table.header, *table.rows):
        for place, cell, text in zip(grid.add_row().cells, row, texts, strict=True):
            line = place.paragraphs[0]
            line.add_run(fit_for_xml(printed(cell))).font.size = Pt(9)
            line.paragraph_format.space_after = Pt(3)
            line.alignment = None if text else WD_ALIGN_PARAGRAPH.RIGHT
    # python-docx has no calls that turn off bands and a bold first column, or repeat the header.
    [look] = paper.element.xpath("w:body/w:tbl[last()]/w:tblPr/w:tblLook")
    look.attrib.update({qn("w:firstColumn"): "0", qn("w:noHBand"): "1", qn("w:val"): "0620"})
    [header] = paper.element.xpath("w:body/w:tbl[last()]/w:tr[1]")
    header.insert(0, parse_xml(f"<w:trPr {nsdecls('w')}><w:tblHeader/></w:trPr>"))
    paper.add_paragraph()


def _widths(columns: Sequence[Sequence[Cell]]) -> list[float]:
    """Each column holds its longest word unbroken, and the longer texts share what is left."""
    texts = [list(map(printed, column)) for column in columns]
    words = [max(map(len, " ".join(column).split()), default=0) for column in texts]
    least = [min(20, longest) * _LETTER + _MARGINS for longest in words]
    wishes = [min(60, max(map(len, column))) + 1 for column in texts]
    spare = max(0, _INCHES - sum(least)) / sum(wishes)
    widths = [width + wish * spare for width, wish in zip(least, wishes, strict=True)]
    return [width * _INCHES / sum(widths) for width in widths]


def _saved(paper: "Document") -> bytes:
    paper.save(file := io.BytesIO())
    return file.getvalue()
