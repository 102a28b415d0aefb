import csv
from collections import defaultdict

import pytest
from openpyxl import Workbook


@pytest.fixture
def save(tmp_path):
    """Write text, rows, or rows for each of several worksheets, and return the path."""

    def write(content, name="sheet.csv", merge=()):
        path = tmp_path / name
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8", newline="")
        elif path.suffix == ".xlsx":
            workbook = Workbook()
            workbook.remove(workbook.active)
            for title, rows in (content if isinstance(content, dict) else {"One": content}).items():
                worksheet = workbook.create_sheet(title)
                for row in rows:
                    worksheet.append([None if cell == "" else cell for cell in row])
            for cells in merge:
                worksheet.merge_cells(cells)
            workbook.save(path)
        else:
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(
                    content
                )
        return path

    return write


@pytest.fixture(scope="session")
def coding():
    """The names of each paper's classes, in a sheet that was read without an error."""

    def classes(sheet):
        assert [p for p in sheet.batch.problems if p.severity == "error"] == []
        found = defaultdict(set)
        for row in sheet.batch.annotations:
            found[row.annotation.paper].add(row.annotation.subject)
        return dict(found)

    return classes
