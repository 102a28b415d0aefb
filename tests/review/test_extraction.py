"""Values, no-answers and quotes: stored, replaced, compared and carried along."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo import Annotation, InvalidDataError, NoAnswer, Paper, Quote, Study, Value
from dileo.model.fields import Field, shown
from dileo.model.terms import XSD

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
    query = """SELECT ?start ?end { ?a a oa:Annotation ; oa:hasBody/rdf:value "sure" ;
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
    first, second, third = study.adjudication.differences()
    assert (first.annotation, first.quotes) == (sizes["a"], (Quote(sizes["a"], "=a", by="a"),))
    assert (second.coded_by, third.coded_by) == (("b",), ("b",))
    sheet = tmp_path / "differences.csv"
    dileo("-C", study.folder, "coders", "diff", "--sheet", sheet)
    lines = sheet.read_text(encoding="utf-8").splitlines()
    marked = map(str.__add__, lines, ["", "yes", "no", "yes"])
    sheet.write_text("\n".join(marked), encoding="utf-8")
    study.adjudication.settle("c", sheet=sheet)
    assert study.codings.statements(["p1"])["p1"] == {SURVEY, sizes["a"], third.annotation}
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
