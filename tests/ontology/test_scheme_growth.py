import shutil
from pathlib import Path

import pytest

from dileo import Annotation, DileoError, Paper, Study
from dileo.model.records import Quote
from dileo_ontology import OntologyError

SYNTAXES = Path(__file__).parent / "syntaxes"
ABSTRACTS = {
    "p1": "We held interviews with ten readers.",
    "p2": "Readers kept a diary for a month.",
    "p3": "We built a faster index.",
}
SCHEME = "class;parent;definition\r\nMethod;;\r\nQualitative;Method;Words\r\nLogs;Method;"


@pytest.fixture
def small(tmp_path):
    (tmp_path / "scheme.csv").write_bytes(SCHEME.encode())
    study = Study.create(tmp_path / "study", tmp_path / "scheme.csv")
    study.papers.add(*(Paper(id, abstract=text) for id, text in ABSTRACTS.items()))
    study.codings.add(Annotation(id, "Logs" if id == "p3" else "Qualitative") for id in ABSTRACTS)
    return study


def queued(found):
    return [(row["paper"], row["class"]) for row in found["queue"]]


def test_a_split_queues_its_papers_with_the_likeliest_part_until_they_are_settled(small, dileo):
    asked = "-C", small.folder, "ontology"
    found = dileo(*asked, "split", "qualitative", "Interview", "Diary=Notes; each day", "--json")
    assert sorted(queued(found)) == [("p1", "Interview"), ("p2", "Diary")]
    assert small.settings.ontology.read_bytes().decode() == (
        f'{SCHEME}\r\nInterview;Qualitative;\r\nDiary;Qualitative;"Notes; each day"\r\n'
    )
    dileo(*asked, "assign", "Diary", "p2")
    assert small.codings.get("p2") == {Annotation("p2", "Diary")}
    assert "held interviews" in dileo(*asked, "queue", "Qualitative").stdout
    small.suggestions.reject([Annotation("p1", "Interview"), Annotation("p1", "Diary")])
    assert queued(dileo(*asked, "queue", "Qualitative", "--json")) == []


def test_a_new_class_queues_the_likeliest_paper_first_and_is_undone_with_its_edit(small, dileo):
    added = "add", "Speed", "--parent", "Method", "--definition", "A faster index."
    found = dileo("-C", small.folder, "ontology", *added, "--json")
    assert queued(found)[0] == ("p3", "Speed") and len(found["queue"]) == 3
    dileo("-C", small.folder, "undo")
    assert "Speed" not in small.ontology.class_named
    assert small.settings.ontology.read_bytes().decode() == SCHEME


def test_an_assigned_paper_keeps_its_links_and_quotes(tmp_path):
    study = Study.create(tmp_path)
    links = [Annotation(id, "Record", "hasPerformed", "FieldStudies") for id in "ab"]
    study.codings.add([*links, Quote(links[0], "We watched."), Annotation("c", "Design")])
    before = study.settings.ontology.read_text("utf-8")
    assert study.scheme.split("Record", ["direct observation", "Logging"])[0] == "DirectObservation"
    assert study.settings.ontology.read_text("utf-8").startswith(before.rstrip())
    study.scheme.assign("direct observation", ["a", "c"])
    moved = links[0]._replace(subject="DirectObservation")
    assert moved in study.codings.get("a") and Annotation("a", "Record") not in study.codings.get(
        "a"
    )
    assert [quote.about for quote in study.codings.quotes()] == [moved]
    assert links[1] in study.codings.get("b") and len(study.codings.get("c")) == 2
    assert study.validate().conforms


@pytest.mark.parametrize("file", ["methods.rdf", "methods.ttl", "methods.obo", "methods.ofn"])
def test_a_file_is_edited_or_left_alone(file, tmp_path):
    study = Study.create(tmp_path, shutil.copy(SYNTAXES / file, tmp_path))
    parent = study.ontology.facets[0]
    if file.endswith((".rdf", ".ttl")):
        added = study.scheme.add('Ünï <b>"x"', parent, "A & B")
        term = study.ontology.class_named[added]
        assert (term.label, term.definition, term.parents) == ('Ünï <b>"x"', "A & B", (parent,))
    else:
        with pytest.raises(DileoError, match="in your editor"):
            study.scheme.add("New", parent)
        assert (tmp_path / file).read_bytes() == (SYNTAXES / file).read_bytes()


@pytest.mark.parametrize("chosen", [[], ["Method"]])
def test_a_scheme_sheet_gains_a_facet_and_a_field(chosen, tmp_path):
    (tmp_path / "s.csv").write_text("class;parent\nMethod;\nSurvey;Method\n", encoding="utf-8")
    study = Study.create(tmp_path / "study", tmp_path / "s.csv")
    study.settings.save({"facets": chosen})
    facet, field = study.scheme.add("Data set", None), study.scheme.add_field("Size", "integer")
    assert study.insights.names.facets == ["Method", facet]
    assert study.codings.fields()[field].whole


def test_a_slip_changes_nothing(small):
    for labels, cause in ((["logs", "New"], "exists"), (["One"], "two"), (["A", " "], "a name")):
        with pytest.raises(DileoError, match=cause):
            small.scheme.split("Method", labels)
    assert small.settings.ontology.read_bytes().decode() == SCHEME


def test_a_study_from_a_codebook_can_grow(dileo, small, tmp_path):
    dileo("-C", small.folder, "ontology", "docs", tmp_path / "book.qdc")
    study = Study.create(tmp_path / "other", tmp_path / "book.qdc")
    assert study.scheme.add("Diary", "Qualitative") == "Diary"


@pytest.mark.parametrize("parent", ["Method.", "Methods", "Metod"])
def test_a_mistyped_parent_is_refused_and_makes_no_facet(parent, tmp_path):
    (tmp_path / "scheme.csv").write_text(f"{SCHEME}\r\nSurvey;{parent};", encoding="utf-8")
    with pytest.raises(OntologyError, match=r"row 5.*did you mean 'Method'"):
        Study.create(tmp_path / "study", tmp_path / "scheme.csv")


@pytest.mark.parametrize("separator", ",;")
def test_a_scheme_gains_a_column_for_its_first_definition(separator, dileo, tmp_path):
    scheme = "class,parent\nMethod,\nSurvey,Method\n".replace(",", separator)
    (tmp_path / "scheme.csv").write_text(scheme, encoding="utf-8")
    study = Study.create(tmp_path / "study", tmp_path / "scheme.csv")
    dileo("-C", study.folder, "ontology", "split", "Survey", "Online=On the web", "Postal")
    terms = Study(study.folder).ontology.class_named
    assert (terms["Online"].definition, terms["Postal"].definition) == ("On the web", None)
