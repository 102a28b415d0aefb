"""A paper is the same by its id, its DOI and the id of a duplicate that was merged into it."""

import pytest

from dileo import Annotation, DileoError, InvalidDataError, Paper, Study

RDF = (
    "@prefix dileo: <https://w3id.org/dileo/ontology#> . "
    "@prefix ds: <https://w3id.org/dileo/study#> . @prefix dcterms: <http://purl.org/dc/terms/> . "
)


@pytest.fixture
def study(tmp_path):
    study = Study.create(tmp_path / "study")
    study.papers.add(Paper("maps", "Maps", doi="10.1000/logs"), Paper("old", "Maps"))
    study.papers.add(Paper("logs", "Logs"))
    study.export(tmp_path / "before.nq")
    study.papers.duplicates.merge("maps", "old")
    return study


@pytest.mark.parametrize("name", ["old", "10.1000/LOGS", "https://doi.org/10.1000/logs"])
def test_every_call_finds_the_paper(study, name):
    study.codings.replace(name, [(name, "Design"), (name, "Record")])
    study.codings.remove([(name, "Record")])
    assert study.codings.get(name) == study.codings.get("maps") == {Annotation("maps", "Design")}
    assert study.papers.ids() == ["logs", "maps"]
    study.papers.remove(name)
    assert study.papers.ids() == ["logs"]
    with pytest.raises(DileoError, match="no paper"):
        study.papers.get(name)


@pytest.mark.parametrize(
    "paper",
    ["<https://doi.org/10.1000/logs>", "<http://example.org/old>", '[] dcterms:identifier "old" ;'],
)
def test_rdf_finds_the_paper(study, write, paper):
    study.import_files(write("a.ttl", f"{RDF} {paper} ds:hasAnnotation [a dileo:Design] ."))
    assert study.codings.all() == {"maps": {Annotation("maps", "Design")}}
    assert study.papers.ids() == ["logs", "maps"]


def test_the_end_of_a_new_doi_is_not_taken_for_an_id(study, write):
    text = f"{RDF} <https://doi.org/10.2000/logs> ds:hasAnnotation [a dileo:Design] ."
    study.import_files(write("a.ttl", text))
    assert study.codings.coded() == {"10.2000/logs"}


def test_an_older_export_does_not_bring_a_duplicate_back(study, tmp_path):
    imported = study.import_files(tmp_path / "before.nq")
    assert study.papers.ids() == ["logs", "maps"]
    assert "old is maps" in imported.problems[0].message


def test_an_id_that_may_be_mistyped_is_pointed_out(study, write):
    imported = study.import_files(write("codes.csv", "paper,class\nlgos,Design\nmaps,Design\n"))
    assert "with no title: lgos;" in imported.warnings[0].message


def test_runs_come_only_with_a_restored_study(study, demo, write, tmp_path):
    demo.export(tmp_path / "demo.ttl")
    imported = study.import_files(tmp_path / "demo.ttl")
    assert (study.runs.list(), "1 run" in imported.problems[0].message) == ([], True)
    assert demo.import_files(tmp_path / "demo.ttl").problems == []
    with pytest.raises(InvalidDataError, match="is damaged"):
        damaged = write("run.ttl", f"{RDF} <urn:dileo:run:x> a ds:Run .")
        Study.create(tmp_path / "new").import_files(damaged)


def test_one_author_or_keyword_may_be_given_as_text(study):
    study.papers.add(Paper("p", authors="Council, A.", keywords="maps"))
    assert study.papers.get("p") == Paper("p", authors=("Council, A.",), keywords=("maps",))


def test_a_change_by_nobody_named_is_not_put_down_to_the_last_person(study):
    query = "SELECT ?who { GRAPH ?g { ?c a ds:Coding ; prov:wasAttributedTo/rdfs:label ?who } }"
    study.codings.add([("maps", "Design")], by="a")
    assert study.query(query).rows == [("a",)]
    study.codings.add([("maps", "Record")])
    assert study.query(query).rows == []


def test_records_that_share_a_key_are_not_taken_for_mistyped_ids(study, write):
    entries = "@book{lee, title={Maps in archives}}\n@book{lee, title={Sound on tape}}\n"
    done = study.import_files([write("twice.bib", entries)])
    assert (done.papers, done.warnings) == (2, [])
