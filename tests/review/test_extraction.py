"""Values, no-answers and quotes: stored, replaced, compared and carried along."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from dileo import Annotation, InvalidDataError, NoAnswer, Paper, Quote, Study, Value
from dileo.model.fields import Field, shown
from dileo.model.terms import XSD
from dileo.sheets.template import write_template

SCHEME = """class,parent,label,type
Method,,,
Survey,Method,,
Interview,Method,,
Setting,,,
Lab,Setting,,
sampleSize,Method,sample size,count
effect,,,number
searched,,,date
aim,Paper,,text
"""
HOSTILE = ['=HYPERLINK("http://x","y")', "<b>bold</b> & <script>", r"\input{x} $a_b$ 5%", "-3 +"]
SURVEY = Annotation("p1", "Survey")


@pytest.fixture
def study(tmp_path):
    (tmp_path / "scheme.csv").write_text(SCHEME, encoding="utf-8")
    study = Study.create(tmp_path / "study", tmp_path / "scheme.csv")
    study.papers.add(Paper("p1", "One", abstract="First. We inter-viewed twelve “teachers” there."))
    return study


@pytest.fixture
def load(study, tmp_path):
    def run(text, **options):
        (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
        return study.import_files(tmp_path / "sheet.csv", **options)

    return run


def test_a_scheme_defines_fields(study):
    fields = study.codings.fields()
    assert {name: (f.kind, f.of_paper) for name, f in fields.items()} == {
        "sampleSize": ("number", False),
        "effect": ("number", True),
        "searched": ("date", True),
        "aim": ("text", True),
    }
    assert len(study.ontology.facets) == 2


def test_a_tidy_sheet_gives_values_no_answers_and_quotes(study, load):
    load(
        "paper,subject,property,value,quote,note\n"
        'p1,Survey,sample size,"1,200",twelve teachers,check\n'
        'p1,,effect,"0,5",,\np1,Paper,searched,31.1.2020,,\n'
        "p1,Setting,,not stated,,\np2,,aim,N/A,,\np3,Method,,nothing applies,,\n"
    )
    size = Value("p1", "Survey", "sampleSize", 1200)
    assert set(study.codings.values()) == {
        size,
        Value("p1", None, "effect", 0.5),
        Value("p1", None, "searched", "2020-01-31"),
    }
    assert study.codings.no_answers() == [
        NoAnswer("p1", "Setting", "not reported"),
        NoAnswer("p2", "aim", "nothing applies"),
        NoAnswer("p3", "Method", "nothing applies"),
    ]
    assert study.codings.quotes() == [Quote(size, "twelve teachers", "check")]
    assert study.codings.get("p1") == {SURVEY}
    assert study.codings.coded() == {"p1", "p3"}


@pytest.mark.parametrize(
    ("terms", "said"),
    [
        (("Survey", "sampleSize", "many"), "not a number"),
        (("Survey", "sampleSize", "1.5"), "not a whole number"),
        (("Survey", "sampleSize", "-4"), "sampleSize"),
        (("Lab", "sampleSize", "4"), "sampleSize"),
        (("effect", "1,200"), "1200 or 1.200"),
        (("searched", "01/02/2020"), "day or the month"),
    ],
)
def test_a_value_outside_its_range_is_refused(study, dileo, terms, said):
    assert said in dileo("-C", study.folder, "annotate", "p1", *terms, code=1).stderr
    assert study.codings.statements(["p1"]) == {}


@given(st.one_of(st.integers(-(10**17), 10**17), st.decimals(-1e6, 1e6, places=3).map(float)))
def test_a_number_reads_back_as_it_is_shown(number):
    field = Field("n", "n", "urn:n", "number", XSD + "decimal", True)
    assert field.parse(shown(number)) == field.parse(number) == number


def test_an_answer_ends_a_no_answer_and_is_not_ended_by_one(study):
    study.codings.add([NoAnswer("p1", "method", "not reported")])
    study.codings.add([SURVEY])
    assert study.codings.statements(["p1"]) == {"p1": {SURVEY}}
    with pytest.raises(InvalidDataError, match="Method has an answer"):
        study.codings.add([NoAnswer("p1", "Method", "nothing applies")])


def test_a_quote_is_a_web_annotation_anchored_in_the_text(study):
    study.codings.add([Quote(SURVEY, 'we interviewed ... "Teachers"', "sure")], by="a")
    query = """SELECT ?start ?end { ?a a oa:Annotation ; oa:bodyValue "sure" ;
        oa:hasTarget/oa:hasSelector [ oa:start ?start ; oa:end ?end ] }"""
    [(start, end)] = study.query(query).rows
    assert (
        study.documents.get("p1").text[int(start) : int(end)] == "We inter-viewed twelve “teachers"
    )
    assert study.codings.quotes()[0].by == "a"


def test_saving_classes_keeps_the_values_and_quotes_of_those_that_stay(study):
    lab, size = Annotation("p1", "Lab"), Value("p1", "Survey", "sampleSize", 12)
    aim = Value("p1", None, "aim", "to see")
    study.codings.add([Quote(SURVEY, "twelve"), Quote(lab, "there"), size, aim])
    study.codings.replace("p1", [SURVEY])
    assert study.codings.statements(["p1"]) == {"p1": {SURVEY, size, aim}}
    assert study.codings.quotes() == [Quote(SURVEY, "twelve")]
    study.codings.remove([SURVEY])
    assert study.codings.statements(["p1"]) == {"p1": {aim}}
    assert not study.workspace.db.has_match("?s oa:exact ?o")


def test_coders_values_are_adjudicated_and_their_quotes_come_along(study, dileo, tmp_path):
    sizes = {name: Value("p1", "Survey", "sampleSize", n) for name, n in (("a", 12), ("b", 21))}
    for name, size in sizes.items():
        study.codings.add([Quote(size, f"={name}"), Quote(SURVEY, note=name)], name)
    study.codings.add([NoAnswer("p1", "Setting", "not reported")], "b")
    empty, first, second = study.adjudication.differences()
    assert (first.annotation, first.quotes) == (sizes["a"], (Quote(sizes["a"], "=a", by="a"),))
    assert (second.coded_by, empty.coded_by) == (("b",), ("b",))
    sheet = tmp_path / "differences.csv"
    dileo("-C", study.folder, "coders", "diff", "--sheet", sheet)
    lines = sheet.read_text(encoding="utf-8").splitlines()
    marked = map(str.__add__, lines, ["", "yes", "yes", "no"])
    sheet.write_text("\n".join(marked), encoding="utf-8")
    study.adjudication.settle("c", sheet=sheet)
    assert study.codings.statements(["p1"])["p1"] == {SURVEY, sizes["a"], empty.annotation}
    assert {q.text or q.note for q in study.codings.quotes()} == {"=a", "a", "b"}


def test_accepting_a_coder_takes_values_and_quotes(study):
    study.codings.add([Value("p1", None, "aim", "to see")])
    size = Value("p1", "Survey", "sampleSize", 120)
    study.codings.add([Quote(size, "twelve")], "a")
    study.adjudication.accept("a")
    assert set(study.codings.values()) == {size, Value("p1", None, "aim", "to see")}
    assert study.codings.quotes() == [Quote(size, "twelve", by="a")]


def test_merging_papers_keeps_values_and_quotes(study):
    study.codings.add([Quote(Annotation("p2", "Survey"), "x"), Value("p2", None, "effect", 2)])
    study.codings.add([Quote(SURVEY, "y")])
    study.papers.duplicates.merge("p1", "p2")
    assert study.codings.quotes() == [Quote(SURVEY, "x"), Quote(SURVEY, "y")]
    assert study.codings.values() == [Value("p1", None, "effect", 2)]


def test_agreement_counts_a_subclass_for_its_parent_and_compares_values(study):
    for coder, names, effects in (
        ("a", ("Method", "Lab", "Lab"), (1, 2, 4)),
        ("b", ("Survey", "Lab", "Lab"), (1, 3, 4)),
    ):
        papers = ("p1", "p2", "p3")
        values = [Value(p, None, "effect", n) for p, n in zip(papers, effects, strict=True)]
        study.codings.add([*map(Annotation, papers, names), *values], coder)
    found = study.adjudication.agreement()
    assert found.facets["Method"].observed.value == pytest.approx(5 / 6)
    assert found.fields["effect"].observed.value == pytest.approx(2 / 3)
    assert found.fields["effect"].alpha_interval.value == pytest.approx(1 - 5 / 57)


@pytest.mark.parametrize("name", ["all.nq", "all.ttl", "codes.csv", "codes.xlsx"])
def test_an_export_carries_everything_and_text_stays_text(study, tmp_path, name):
    size = Value("p1", "Survey", "sampleSize", 1, "exp 1")
    study.codings.add([Quote(SURVEY, text, text, 3, "a") for text in HOSTILE])
    study.codings.add([Value("p1", None, "aim", text) for text in HOSTILE])
    study.codings.add(
        [Quote(size, "one"), Quote(NoAnswer("p2", "effect", "not reported"), note="n")]
    )
    study.codings.add(
        [Value("p2", None, "searched", "2020-02-29"), Value("p1", None, "effect", -1.125)]
    )
    study.export(tmp_path / name, annotations=name.startswith("codes"))
    other = Study.create(tmp_path / "other", tmp_path / "scheme.csv")
    other.import_files(tmp_path / name)
    assert other.codings.statements(["p1", "p2"]) == study.codings.statements(["p1", "p2"])
    assert other.codings.quotes() == study.codings.quotes()
    assert not study.import_files(tmp_path / name).changed
    if name.endswith("xlsx"):
        assert all(c.data_type != "f" for row in load_workbook(tmp_path / name).active for c in row)


def test_a_coders_rdf_keeps_its_values_in_their_coding(study, tmp_path):
    (tmp_path / "a.ttl").write_text(
        """@prefix s: <https://w3id.org/dileo/scheme#> .
        @prefix ds: <https://w3id.org/dileo/study#> .
        <urn:dileo:paper:p1> s:effect 0.25 ;
            ds:hasAnnotation [ a s:Survey ; s:sampleSize 120 ] .""",
        encoding="utf-8",
    )
    study.import_files(tmp_path / "a.ttl", coder="a")
    assert study.codings.values() == []
    study.adjudication.accept("a")
    assert {value.value for value in study.codings.values()} == {0.25, 120}


def test_a_quote_gets_its_page_when_the_text_is_attached(study, tmp_path):
    study.codings.add([Quote(SURVEY, "the second page has this")], "a")
    pages = ["A first page, with words enough.", "And the second page has this sentence."]
    (tmp_path / "p1.pdf").write_bytes(pdf_of(pages))
    study.documents.attach([tmp_path / "p1.pdf"], paper="p1", lang="en")
    assert study.codings.quotes("a")[0].page == 2
    study.documents.detach("p1")
    assert study.codings.quotes("a") == [Quote(SURVEY, "the second page has this", by="a")]


def pdf_of(pages):
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    parts = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for n, text in enumerate(pages):
        drawn = f"BT /F 11 Tf 70 400 Td ({text}) Tj ET"
        page = f"/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}/Contents {4 + 2 * n} 0 R"
        parts += [f"<</Type/Page{page}>>", f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream"]
    body = "".join(f"{n} 0 obj {part} endobj\n" for n, part in enumerate(parts, 1))
    return f"%PDF-1.4\n{body}trailer <</Root 1 0 R>>\n%%EOF".encode()


def test_quotes_notes_and_text_are_searched(study):
    study.codings.add([Quote(SURVEY, "zebras", "giraffes"), Value("p1", None, "aim", "okapis")])
    for word in ("zebra", "giraffe", "okapi"):
        assert [word in hit.snippet for hit in study.search.find(word)] == [True]


def test_the_template_takes_values_no_answers_and_quotes(study, tmp_path):
    write_template(study.ontology, path := tmp_path / "coding.xlsx", study.papers.list())
    workbook = load_workbook(path)
    columns = {cell.value: cell.column for cell in workbook["Coding"][1]}
    typed = {"Method 1": "Survey", "Setting 1": "not reported", "sample size": 12, "aim": "to see"}
    for heading, value in typed.items():
        workbook["Coding"].cell(2, columns[heading], value)
    workbook["Quotes"].append(["p1", "Survey", "twelve", 4, "sure"])
    workbook.save(path)
    assert study.import_files(path).problems == []
    assert study.codings.statements(["p1"])["p1"] == {
        *(SURVEY, NoAnswer("p1", "Setting", "not reported")),
        *(Value("p1", "Survey", "sampleSize", 12), Value("p1", None, "aim", "to see")),
    }
    assert study.codings.quotes() == [Quote(SURVEY, "twelve", "sure", 4)]


@pytest.mark.slow
def test_every_kind_of_store_gives_values_and_quotes_back(tmp_path, write, store):
    scheme = write("scheme.csv", f"{SCHEME}open,,,boolean\n")
    study = Study.create(tmp_path / "study", scheme, store)
    values = {"effect": 1234.56789, "open": True, "searched": "2020-01-31", "aim": HOSTILE[2]}
    statements = {Value("p1", None, *pair) for pair in values.items()}
    statements |= {SURVEY, NoAnswer("p1", "Setting", "not reported")}
    study.codings.add([*statements, Quote(SURVEY, "twelve", page=2)], "a")
    study.adjudication.accept("a")
    assert study.codings.statements(["p1"]) == {"p1": statements}
    assert len(study.codings.values()) == 4
    assert study.codings.quotes() == [Quote(SURVEY, "twelve", page=2, by="a")]


def test_a_value_that_no_coder_was_asked_for_is_no_dispute_and_stays(study):
    own = {Value("p1", None, "aim", "to see"), Value("p1", "Survey", "sampleSize", 3)}
    study.codings.add([*own, Value("p1", "Interview", "sampleSize", 4)])
    for coder in "ab":
        study.codings.add([SURVEY], coder)
    assert [d.annotation for d in study.adjudication.differences()] == [
        Annotation("p1", "Interview")
    ]
    study.adjudication.settle("c", prefer="a")
    assert study.codings.statements(["p1"]) == {"p1": {SURVEY, *own}}


def test_an_export_with_notes_uses_no_term_that_owl_reserves(study, tmp_path):
    size = Value("p1", "Survey", "sampleSize", 12)
    study.codings.add([size, Quote(size, "twelve", "counted"), Quote(SURVEY, note="sure")])
    study.export(path := tmp_path / "out.nt")
    assert "ns#value>" not in path.read_text(encoding="utf-8")
    other = Study.create(tmp_path / "other", tmp_path / "scheme.csv")
    other.import_files(path)
    assert other.codings.quotes() == study.codings.quotes()


def test_a_changes_summary_names_a_value_beside_a_class(study):
    study.codings.add([SURVEY, Value("p1", "Survey", "sampleSize", 12)])
    after = [SURVEY, Annotation("p1", "Lab"), Value("p1", "Survey", "sampleSize", 120)]
    study.codings.replace("p1", [*after, Quote(SURVEY, "twelve teachers")], whole=True)
    assert study.history.list()[0].summary == (
        "Added 1 quote, Lab and sample size “120”; removed sample size “12” (p1)"
    )
