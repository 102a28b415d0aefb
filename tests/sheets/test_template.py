import pytest
from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from dileo.model.records import Paper
from dileo.readers.ontology import read_ontology
from dileo.sheets import read_sheet
from dileo.sheets.template import write_template
from dileo_ontology import DILEO

AWKWARD = """class,parent,label,definition
y,,Year,
y1,y,1,
y0,y,0,
m,,Main topic,
m1,m,"Cats, dogs; birds",=1+1
m2,m,Other,
m3,m2,None,
s,,Title,
s1,s,Other,
s2,s,=2+2,
lone,,Lone,
"""


def drop_downs(workbook, name):
    """The first column of each drop-down list, with its choices."""
    for validation in workbook[name].data_validations.dataValidation:
        cells = workbook["Codebook"][validation.formula1.split("!")[1].replace("$", "")]
        yield range_boundaries(str(validation.sqref))[0], [row[0].value for row in cells]


@pytest.mark.parametrize("scheme", [None, AWKWARD], ids=["dileo", "awkward"])
def test_every_choice_imports_back(save, coding, tmp_path, scheme):
    ontology = read_ontology(save(scheme) if scheme else DILEO)
    path = tmp_path / "coding.xlsx"
    write_template(ontology, path)
    workbook = load_workbook(path)
    choices = [(column, text) for column, texts in drop_downs(workbook, "Coding") for text in texts]
    for row, (column, text) in enumerate(choices, 2):
        workbook["Coding"].cell(row, 1, f"p{row}")
        workbook["Coding"].cell(row, column, text).data_type = "s"
    workbook.save(path)
    sheet = read_sheet(path, ontology)
    offered = {iri for facet in ontology.facets for iri in ontology.descendants(facet) or [facet]}
    assert sorted(name for names in coding(sheet).values() for name in names) == sorted(
        ontology.classes[iri].name for iri in offered
    )
    assert sheet.batch.problems == []
    assert all(cell.data_type != "f" for row in workbook["Codebook"] for cell in row)


def test_papers_links_and_definitions(tmp_path):
    ontology, path = read_ontology(DILEO), tmp_path / "coding.xlsx"
    write_template(ontology, path, [Paper("p1", "=A title", 2004)])
    assert read_sheet(path, ontology).batch.problems == []
    workbook = load_workbook(path)
    assert ontology.find_class("Design").definition in workbook["Coding"]["D1"].comment.text
    lists = dict(drop_downs(workbook, "Links"))
    link = ("record", "hasPerformed", "field studies")
    assert all(text in lists[column] for column, text in enumerate(link, 2))
    workbook["Links"].append(["p1", *link])
    workbook.save(path)
    sheet = read_sheet(path)
    assert [row.paper for row in sheet.batch.papers] == [Paper("p1", "=A title", 2004)]
    assert [row.annotation[1:4] for row in sheet.batch.annotations] == [link]
    assert sheet.turtle is None
