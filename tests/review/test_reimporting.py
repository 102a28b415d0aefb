"""Files that come a second time: renamed, corrected, or back from a screening tool."""

import pytest

from dileo import Study
from dileo.model.errors import InvalidDataError
from dileo.model.vocabulary import paper_iri
from dileo.readers.bibliographies import read_bibliography


def ris(**tags):
    return "".join(f"{tag}  - {text}\n" for tag, text in {"TY": "JOUR", **tags, "ER": ""}.items())


MAPS = ris(AU="Lee, A.", TI="Reading maps in small archives", PY=2020)
TAPES = ris(AU="Ray, B.", TI="Keeping old tapes cool and dry", PY=2019, AB="We kept them.")
BOATS = ris(AU="Obi, T.", TI="Book boats along the coast", PY=2018)


def counts(study):
    flow = study.screening.flow()
    return flow.identified, flow.papers


def titles(study):
    return sorted(paper.title for paper in study.papers.list())


def test_the_same_records_under_another_name_change_nothing(study, load, write):
    study.import_files([write("scopus.ris", MAPS + TAPES), write("copy.ris", MAPS + TAPES)])
    assert not load("scopus (1).ris", MAPS + TAPES).changed
    assert counts(study) == (2, 2)
    load("another search.ris", MAPS + TAPES + BOATS)
    assert counts(study) == (5, 3)


@pytest.mark.parametrize("name", ["damaged.ris", "mended.ris"])
def test_a_corrected_file_replaces_its_damaged_version(study, load, fixtures, name):
    damaged = (fixtures / "records/damaged.ris").read_text(encoding="utf-8")
    year, dash = load("damaged.ris", damaged).problems
    assert "'20I1' is not a year" in year.message
    assert "lacks the dash" in dash.message
    mended = damaged.replace("20I1", "2011").replace("TI Log", "TI  - Log")
    load(name, mended)
    assert sorted(paper.year for paper in study.papers.list()) == [2011, 2017]
    assert study.screening.flow().sources == {name: 2}
    assert not load(name, mended).changed
    assert not load("damaged.ris", damaged).changed


@pytest.mark.parametrize("name", ["cut.ris", "whole.ris"])
@pytest.mark.parametrize("end", ["Ray", "Keeping ol", "201", "We kept"])
@pytest.mark.slow
def test_a_file_that_was_cut_off_and_then_the_whole(study, load, name, end):
    whole = MAPS + TAPES + BOATS
    problems = load("cut.ris", whole[: whole.index(end) + len(end)]).problems
    assert "ends in the middle" in problems[0].message
    load(name, whole)
    assert counts(study) == (3, 3)
    assert "We kept them." in [paper.abstract for paper in study.papers.list()]
    assert "Keeping old tapes cool and dry" in titles(study)


@pytest.mark.parametrize(("screened", "papers"), [(False, 2), (True, 3)])
@pytest.mark.slow
def test_a_phantom_goes_unless_it_was_worked_on(study, load, screened, papers):
    load("a.ris", MAPS + TAPES + ris(ID="half", AB="The rest of an abstract."))
    if screened:
        study.screening.decide("half", "a", True)
    load("a.ris", MAPS + TAPES)
    assert counts(study) == (papers, papers)


@pytest.mark.slow
def test_a_mended_title_keeps_its_paper_and_decisions(study, load):
    load("a.ris", MAPS + TAPES.replace("Keeping", "Keepng"))
    [slip] = [paper.id for paper in study.papers.list() if paper.year == 2019]
    study.screening.decide(slip, "a", True)
    load("a.ris", MAPS + TAPES)
    assert counts(study) == (2, 2)
    assert study.papers.get(slip).title.startswith("Keeping")


def test_another_search_under_the_same_name_replaces_nothing(study, load):
    load("savedrecs.ris", MAPS + TAPES.replace("PY", "T2  - A workshop\nPY"))
    load("savedrecs.ris", MAPS + BOATS + TAPES.replace("PY", "T2  - Shelf Studies\nPY"))
    assert counts(study) == (4, 4)


@pytest.mark.parametrize("heading", ["# {}\n\n", "Shelf Studies 7\n\n{}\n\n"])
@pytest.mark.slow
def test_full_texts_meet_their_records(study, load, write, heading):
    text = heading.format("Reading maps in small archives") + "We watched the readers of maps."
    study.documents.attach([write("download.md", text)], lang="en")
    load("a.ris", TAPES + MAPS)
    assert counts(study) == (2, 2)
    assert study.papers.get("download").authors == ("Lee, A.",)


def decisions(study):
    titled = {paper.id: paper.title.split()[0] for paper in study.papers.list()}
    found = study.screening.decisions()
    return sorted((titled[d.paper], d.rater, d.stage, d.word, d.reason) for d in found)


def test_asreview_notes(study, fixtures):
    study.import_files(fixtures / "records/asreview.ris")
    flow = study.screening.flow()
    assert (flow.included, flow.excluded) == (2, 1)


RAYYAN = (
    'RAYYAN-INCLUSION: {"Ann"=>"Excluded", "Bo"=>"Maybe"} | RAYYAN-EXCLUSION-REASONS: old,short'
)
QUOTED = RAYYAN.replace('"', '""')


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("articles.ris", MAPS.replace("ER", f"AN  - rayyan-1\nN1  - {RAYYAN}\nER")),
        (
            "articles.bib",
            f"@article{{r1, title={{Reading maps in small archives}}, note={{{RAYYAN}}}}}",
        ),
        (
            "articles.csv",
            "key,title,year,authors,notes\n"
            f'rayyan-1,Reading maps in small archives,2020,Lee A,"{QUOTED}"\n',
        ),
    ],
)
@pytest.mark.slow
def test_rayyan_decisions_reach_the_papers_that_went_there(study, load, name, text):
    load("search.ris", MAPS + TAPES)
    load(name, text)
    assert counts(study) == (2, 2)
    assert decisions(study) == [
        ("Reading", "Ann", "abstract", "exclude", "old"),
        ("Reading", "Bo", "abstract", "maybe", None),
    ]


@pytest.mark.slow
def test_covidence_lists(study, load):
    header = "Title,Authors,Abstract,Published Year,Journal,DOI,Ref,Covidence #,Study,Notes,Tags\n"
    lists = {"irrelevant": "Tapes", "excluded": "Boats", "included": "Maps", "screen": "Fines"}
    for name, title in lists.items():
        note = "Exclusion reason: Wrong setting; " if name == "excluded" else ""
        load(
            f"review_12_{name}_csv_2024.csv",
            f"{header}{title},Lee A,,2020,J,,,#1,Lee 2020,{note},\n",
        )
    assert decisions(study) == [
        ("Boats", "consensus", "full text", "exclude", "Wrong setting"),
        ("Maps", "consensus", "full text", "include", None),
        ("Tapes", "consensus", "abstract", "exclude", None),
    ]
    [problem] = load("renamed.csv", f"{header}Rooms,Lee A,,2020,J,,,#9,Lee 2020,,\n").problems
    assert "no decisions were read" in problem.message


def test_a_decision_follows_its_record_when_the_key_is_taken(study, load):
    load("a.ris", ris(ID=1, TI="Maps"))
    load("b.ris", ris(ID=1, TI="Tapes", N1="ASReview_irrelevant"))
    assert decisions(study) == [("Tapes", "ASReview", "abstract", "exclude", None)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ris", ""),
        ("a.ris", ris(AU="Lee, A.", PY=2020)),
        ("a.csv", "Title,Authors,Year\n"),
        ("a.json", "[]"),
    ],
)
@pytest.mark.slow
def test_a_file_without_titled_papers_is_an_error(study, load, name, text):
    with pytest.raises(InvalidDataError, match="export it again"):
        load(name, text)
    assert study.papers.count() == 0


@pytest.mark.slow
def test_xml_is_imported_and_the_waiting_pairs_are_counted(study, run, fixtures):
    assert "No two papers" in run("import", fixtures / "records/endnote.xml").stdout
    imported = run("import", fixtures / "records/zotero.rdf", "--json")
    assert (imported["papers"], imported["duplicates"]) == (2, {"pairs": 1, "certain": 0})


@pytest.mark.slow
def test_asreviews_own_columns_are_no_coding(study, load):
    load("search.ris", MAPS + TAPES)
    rows = "0,Reading maps in small archives,1,1,1\n1,Keeping old tapes cool and dry,0,0,2\n"
    load("done.csv", f"record_id,title,asreview_prior,included,asreview_ranking\n{rows}")
    assert counts(study) == (2, 2)
    assert [word for _, _, _, word, _ in decisions(study)] == ["exclude", "include"]


def test_asreviews_table_of_a_ris_file_keeps_titles_and_decisions(study, load):
    header = "record_id,type_of_reference,primary_title,custom1,included,asreview_ranking"
    load("done.csv", f"{header}\n0,JOUR,Maps,x,1,1\n1,JOUR,Tapes,y,0,2\n2,JOUR,Boats,z,,3\n")
    assert titles(study) == ["Boats", "Maps", "Tapes"]
    assert study.screening.status() == {"0": "included", "1": "excluded"}


NOTE = '"RAYYAN-INCLUSION: {""Ann""=>""Excluded""}"'


def test_a_column_added_to_rayyans_export_hides_no_decision(study, load):
    load("articles.csv", f"key,title,notes,Bo\nrayyan-1,Maps,{NOTE},include\n")
    assert study.screening.status() == {"rayyan-1": "conflict"}


@pytest.mark.parametrize("doi", ["10.5555/x.", "none "])
def test_an_export_that_was_screened_and_coded_gives_both(tmp_path, write, fixtures, doi):
    scheme = write("scheme.csv", "class,parent\nMethod,\nSurvey,Method\nLogs,Method\n")
    study = Study.create(tmp_path / "own", ontology=scheme)
    text = (fixtures / "records/scopus-own-column.csv").read_text(encoding="utf-8")
    sheet = write("scopus.csv", text.replace("10.5555/x.", doi))
    imported = study.import_files(sheet)
    assert (imported.papers, imported.annotations, imported.decisions) == (3, 2, 3)
    assert study.screening.included() == study.codings.coded()
    assert (study.screening.flow().excluded, *counts(study)) == (1, 3, 3)
    assert not study.import_files(sheet).changed


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("articles.csv", f"key,year,notes\nrayyan-1,2020,{NOTE}\n"),
        ("asreview.csv", "record_id,abstract,included,asreview_ranking\n0,We counted.,1,1\n"),
        ("list.csv", "Authors,Year,Journal,Abstract\nLee A,2020,Shelf,We counted.\n"),
        ("papers.csv", "id,title\n"),
        ("foreign.ttl", '<http://example.org/1> <http://purl.org/dc/terms/title> "Maps" .'),
        ("empty.nq", ""),
    ],
)
def test_a_file_without_papers_or_titles_is_refused(study, write, name, text):
    with pytest.raises(InvalidDataError, match=name):
        study.import_files([write("search.ris", MAPS), write(name, text)])
    assert not study.papers.count()


def test_rdf_may_add_to_a_stored_paper(study, load):
    load("papers.csv", "id\np1\n")
    assert load("more.ttl", f'{paper_iri("p1")} <http://purl.org/dc/terms/title> "Maps" .').changed
    assert titles(study) == ["Maps"]


@pytest.mark.parametrize(
    "text",
    [
        "<refworks><reference><rt>Journal Article</rt><t1>Old maps</t1><do>10.1/m</do></reference>"
        "</refworks>",
        "<xml><records><record><titles><title>Old&#x2;maps</title></titles>"
        "<electronic-resource-num>S01 [pii]&#xD;10.1/m [doi]</electronic-resource-num>"
        "</record></records></xml>",
        "<PubmedArticle><MedlineCitation><Article><ArticleTitle>[Not Available].</ArticleTitle>"
        "<VernacularTitle>Old maps</VernacularTitle><ELocationID EIdType='doi'>10.1/m</ELocationID>"
        "</Article></MedlineCitation></PubmedArticle>",
    ],
)
def test_xml_as_its_makers_write_it(write, text):
    [row] = read_bibliography(write("export.xml", text)).papers
    assert (row.paper.title, row.paper.doi) == ("Old maps", "10.1/m")


@pytest.mark.slow
def test_a_decision_column_added_to_an_export_is_read(study, fixtures):
    imported = study.import_files(fixtures / "records/scopus-own-column.csv")
    assert (imported.papers, imported.decisions) == (3, 3)
    assert "'Method' is not read" in imported.problems[0].message
