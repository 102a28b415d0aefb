"""Coding sheets' numbers, dates, free text, quotes and empty answers."""

import shutil
from collections import Counter, defaultdict

import pytest

from dileo import Annotation, NoAnswer, Quote, Study, Value
from dileo.model.answers import is_bookkeeping
from dileo.model.fields import fields_of
from dileo.readers.ontology import read_ontology
from dileo.readers.tables import read_table
from dileo.sheets import read_sheet
from dileo.sheets.saved_mapping import shown_mapping


@pytest.fixture
def sample(fixtures, tmp_path):
    return lambda name: tmp_path / shutil.copy(fixtures / "sheets" / name, tmp_path)


def extracted(sheet, kind):
    assert [p for p in sheet.batch.problems if p.severity == "error"] == []
    return [row.record for row in sheet.batch.extracted if isinstance(row.record, kind)]


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["12", "3.5", "-4", "1e3"], "number", [12, 3.5, -4, 1000]),
        (["1.200", "3,5", "1.200.000,25"], "number", [1200, 3.5, 1200000.25]),
        (["1,200", "3.5", "1 200"], "number", [1200, 3.5, 1200]),
        (["50%", "12.5 %", "7"], "number", [50, 12.5, 7]),
        (["12; 30", "7", "8"], "number", [12, 30, 7, 8]),
        (["12", "7", "about 9", "30"], "any", [12, 7, "about 9", 30]),
        (["007", "012", "100"], "text", ["007", "012", "100"]),
        (["13/02/2020", "01/03/2020"], "date", ["2020-02-13", "2020-03-01"]),
        (["02/13/2020", "01/03/2020"], "date", ["2020-02-13", "2020-01-03"]),
        (["01/02/2020", "01/03/2020"], "text", ["01/02/2020", "01/03/2020"]),
    ],
)
def test_a_column_of_numbers_or_dates_is_a_field(save, cells, kind, values):
    rows = [[f"p{n}", "logs", cell] for n, cell in enumerate(cells)]
    sheet = read_sheet(save([["id", "Method", "Size"], *rows]))
    assert fields_of(sheet.ontology)["size"].kind == kind
    assert [value.value for value in extracted(sheet, Value)] == values


def test_a_number_that_may_be_read_two_ways_is_named(save):
    sheet = read_sheet(save('id,Method,Size\np1,logs,"1,200"\np2,logs,30\n'))
    [problem] = sheet.batch.problems
    assert "C2" in problem.where and "'1,200' is read as 1200" in problem.message


def test_numbers_beside_marks_are_no_marks(sample):
    sheet = read_sheet(sample("numbers.csv"))
    assert list(sheet.mapping.marks) == ["mi_used", "mi_pooled"]
    assert [value.value for value in extracted(sheet, Value)][:3] == [20, 10, 5]


def test_a_common_mark_is_a_class(sample, coding):
    found = coding(read_sheet(sample("common-mark.csv")))
    assert sum("codes.tool" in classes for classes in found.values()) == 30


def test_a_third_answer_makes_classes_and_is_not_cut(save, coding):
    cells = ["Yes"] * 30 + ["No"] * 9 + ["Yes, but only in part"] * 3 + ["Unclear"]
    found = coding(read_sheet(save([["id", "Shared"], *enumerate(cells)])))
    assert sorted(Counter(name for [name] in found.values()).values()) == [1, 3, 9, 30]


def test_false_is_an_answer(sample, tmp_path):
    study, _, _ = Study.from_sheet(sample("all-false.csv"), tmp_path / "study")
    assert len(study.codings.coded()) == 6
    assert study.codings.no_answers() == [
        NoAnswer(paper, "codes", "nothing applies") for paper in ("S3", "S4")
    ]


def test_three_kinds_of_no_answer(save):
    sheet = read_sheet(
        save("id,Method,N\np1,logs,4\np2,N/A,NR\np3,not stated,-\np4,,?\np5,logs,9\n")
    )
    assert extracted(sheet, NoAnswer) == [
        NoAnswer("p2", "method", "nothing applies"),
        NoAnswer("p2", "n", "not reported"),
        NoAnswer("p3", "method", "not reported"),
        NoAnswer("p3", "n", "nothing applies"),
    ]


def test_each_numbered_block_is_a_group(sample):
    groups = defaultdict(set)
    for row in read_sheet(sample("numbered-blocks.csv")).batch.annotations:
        groups[row.annotation.paper, row.annotation.group].add(row.annotation.subject)
    assert groups["S0", "1"] == {"type.benchmark", "origin.named"}
    assert not any({"type.benchmark", "origin.custom"} <= found for found in groups.values())


def test_a_row_for_each_quote(sample):
    sheet = read_sheet(sample("row-per-quote.csv"))
    assert [sheet.ontology.classes[iri].label for iri in sheet.ontology.facets] == [
        "Method",
        "Setting",
    ]
    quotes = extracted(sheet, Quote)
    assert len(quotes) == 16
    assert quotes[1][:2] == (
        Annotation("S1.pdf", "setting.home"),
        "Passage number 1 about what the authors did there.",
    )


@pytest.mark.parametrize(
    "header",
    [
        "id,Method,Method quote,Page (Method),Setting,Evidence for setting,Setting page",
        "id,Method,Quote,Page,Setting,Quote,Page",
    ],
)
def test_quotes_beside_their_columns(save, header):
    path = save(
        f"{header}\np1,logs; other: a game,We logged it.,4,lab,=In a lab,\np2,logs,,,lab,,\n"
    )
    sheet = read_sheet(path)
    assert [(q.about.subject, *q[1:4]) for q in extracted(sheet, Quote)] == [
        ("method.logs", "We logged it.", "a game", 4),
        ("method.other", "We logged it.", "a game", 4),
        ("setting.lab", "=In a lab", None, None),
    ]
    again = read_sheet(path, mapping=save(shown_mapping(sheet), "m.toml"))
    assert again.batch.extracted == sheet.batch.extracted


def test_bookkeeping_is_kept_and_marked(save):
    rows = "".join(f"p{n},{'ab'[n % 2]},Scopus,journal,logs\n" for n in range(8))
    ontology = read_sheet(save(f"id,Assigned to,Source,Venue type,Method\n{rows}")).ontology
    terms = [*ontology.facets, *ontology.properties]
    assert [ontology.name(iri) for iri in terms if not is_bookkeeping(ontology, iri)] == ["method"]
    assert len(terms) == 4


def test_a_tidy_sheet_gives_its_fields_too(save, tmp_path):
    path = save("paper,subject,property,value,quote\np1,Trial,size,120,Of 120\np2,paper,Size,7,\n")
    study, _, _ = Study.from_sheet(path, tmp_path / "study")
    size = Value("p1", "Trial", "size", 120)
    assert study.codings.values() == [size, Value("p2", None, "size", 7)]
    assert study.codings.quotes() == [Quote(size, "Of 120")]


def test_a_cell_replaces_the_earlier_answer_and_an_empty_one_does_not(save, tmp_path):
    header = "id,Method,Setting,Open,N\n"
    first = save(f"{header}p1,survey,lab,x,5\np2,logs,NR,,6\np3,logs,web,x,7\np4,survey,web,,8\n")
    study, _, _ = Study.from_sheet(first, tmp_path / "study")
    assert not study.import_files(first).changed
    study.import_files(save(f"{header}p1,logs,,,50\np2,N/A,lab,x,\n", "second.csv"))
    found = study.codings.statements(["p1", "p2"])
    assert found["p1"] == {
        *(Annotation("p1", name) for name in ("method.logs", "setting.lab")),
        NoAnswer("p1", "codes", "nothing applies"),
        Value("p1", None, "n", 50),
    }
    assert found["p2"] == {
        *(Annotation("p2", name) for name in ("codes.open", "setting.lab")),
        NoAnswer("p2", "method", "nothing applies"),
        Value("p2", None, "n", 6),
    }


def test_a_field_of_a_class_goes_to_the_rows_class(save):
    scheme = save("class,parent,type\nMethod,,\nTrial,Method,\nsize,Method,integer\n", "scheme.csv")
    sheet = read_sheet(save("id,Method,Size\np1,Trial,1.200\np2,,many\n"), read_ontology(scheme))
    assert sheet.batch.extracted[0].record == Value("p1", "Trial", "size", 1200)
    assert "cell C3, paper p2: size: 'many' is not a number" in str(sheet.batch.problems[0])


def test_a_name_is_not_fixed_unless_it_is_named(sample, dileo):
    path = sample("near-names.csv")
    assert dileo("mapping", path, "--accept", "--json")["fixes"] == {"embench": "lmbench"}
    assert dileo("mapping", path, "--fix", "embench", "--json")["fixes"] == {}


def test_an_org_mode_table(sample):
    assert read_table(sample("org-table.txt")).rows == [("p1", "Design")]


@pytest.mark.parametrize("name", ["Checklists", "EBSCO Discovery", "Footnotes"])
def test_a_worksheet_is_not_set_aside_for_part_of_a_word(save, name):
    rows = [["item", "a", "b"], ["p1", "x", "x"]]
    assert read_table(save({"Cover": rows, name: rows, "Pilot": rows}, "s.xlsx")).worksheet == name


def test_measurements_with_some_zeros_are_no_marks_or_classes(save):
    rows = [[f"S{n}", n % 10, n % 7, n % 3, n + 20] for n in range(30)]
    sheet = read_sheet(save([["Study", "Deaths", "Dropouts", "Score", "Size"], *rows]))
    assert list(sheet.mapping.fields) == ["Deaths", "Dropouts", "Score", "Size"]


def test_a_yes_or_no_that_some_papers_do_not_report_is_a_facet(save, coding):
    sheet = read_sheet(save("id,Ethics\np1,Yes\np2,No\np3,not reported\np4,Yes\n"))
    assert coding(sheet) == {"p1": {"ethics.yes"}, "p2": {"ethics.no"}, "p4": {"ethics.yes"}}
    assert extracted(sheet, NoAnswer) == [NoAnswer("p3", "ethics", "not reported")]


def test_coded_passages_as_maxqda_exports_them(save, coding):
    header = ["Color", "Document group", "Document name", "Code", "Weight score", "Segment"]
    rows = [["●", "all", f"Doc {n // 2}", ("lab", "web")[n % 2], 0, f"Words {n}"] for n in range(8)]
    sheet = read_sheet(save([header, *rows]))
    assert coding(sheet)["Doc 1"] == {"code.lab", "code.web"}
    assert [quote.text for quote in extracted(sheet, Quote)] == [row[-1] for row in rows]


def test_a_row_for_each_variable_may_give_numbers(save, coding):
    rows = [[f"S{n}", *pair] for n in range(9) for pair in (("Design", "trial"), ("Size", n * 7))]
    sheet = read_sheet(save([["Paper", "Variable", "Value"], *rows]))
    assert coding(sheet)["S2"] == {"design.trial"}
    assert extracted(sheet, Value)[2] == Value("S2", None, "size", 14)


def test_a_spreadsheets_numbers_for_days_are_dates_under_such_a_heading(save):
    sheet = read_sheet(save("id,Kind,pubDate,Candidates\np1,a,43831,43831\np2,a,2020-02-03,44000"))
    values = {(value.property, value.value) for value in extracted(sheet, Value)}
    dates = {("pubdate", "2020-01-01"), ("pubdate", "2020-02-03")}
    assert values == dates | {("candidates", 43831), ("candidates", 44000)}
    assert "2020-01-01" in sheet.guesses["pubDate"]


def test_a_heading_does_not_overrule_what_its_cells_are(save):
    rows = [(f"p{n}", ("direct", "indirect")[n % 2], n % 2) for n in range(8)]
    mapping = read_sheet(save([("id", "Link", "Number of datasets"), *rows])).mapping
    assert list(mapping.values) == ["Link"]
    assert mapping.fields["Number of datasets"].type == "number"


def test_a_value_beside_two_classes_that_may_have_it_is_asked_about(save, dileo, tmp_path):
    scheme = "class,parent,type\nMethod,,\nSurvey,Method,\nDiary,Method,\nsize,Method,count\n"
    study = Study.create(tmp_path / "study", save(scheme, "scheme.csv"))
    sheet = save("id,Method,size\np1,Survey; Diary,40\np2,Survey,9\n")
    refusal = dileo("-C", study.folder, "import", sheet, code=1).output
    assert "C2" in refusal and "which of the paper's classes has the size 40" in refusal
    dileo("-C", study.folder, "import", save("id,Method,size\np1,Survey,40\np1,Diary,9\n"))
    assert {(v.subject, v.value) for v in study.codings.values()} == {("Survey", 40), ("Diary", 9)}
