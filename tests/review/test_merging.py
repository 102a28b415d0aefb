import pytest

from dileo.model.errors import DileoError
from dileo.model.records import Annotation, Paper
from dileo.review.duplicates.similarity import near_duplicates

TITLE = "Reading maps in small archives"


def ris(**tags):
    return "".join(f"{tag}  - {text}\n" for tag, text in {"TY": "JOUR", **tags, "ER": ""}.items())


def test_the_same_doi_merges_and_only_fills_gaps(study, load):
    load("a.bib", "@article{Lee, title={Maps}, doi={10.1/AB}}")
    record = ris(ID=7, TI="MAPS.", AB="We read.", DO="https://doi.org/10.1/ab")
    assert load("b.ris", record).papers == 1
    assert not load("b.ris", record).changed
    assert study.papers.list() == [
        Paper("Lee", "Maps", None, "We read.", "10.1/AB", kind="article")
    ]
    flow = study.screening.flow()
    assert (flow.identified, flow.duplicates, flow.sources) == (2, 1, {"a.bib": 1, "b.ris": 1})
    assert study.papers.get("7") == study.papers.get("10.1/ab") == study.papers.get("Lee")


def test_one_doi_merges_a_longer_title_with_a_warning_and_lists_another(study, load):
    titles = ("Maps", "Maps: a study", "Tapes")
    imported = load("a.ris", "".join(ris(TI=title, DO="10.1/a") for title in titles))
    assert "which is titled 'Maps'" in imported.problems[0].message
    [pair] = study.papers.duplicates.list()
    assert (pair.second.title, pair.reason, pair.certain) == ("Tapes", "same DOI", False)


def test_a_repeated_key_keeps_both_papers_also_on_a_second_import(study, fixtures):
    path = fixtures / "awkward/duplicate_key.bib"
    imported = study.import_files(path)
    assert imported.papers == 2
    assert "'Lee2020' is repeated" in imported.problems[0].message
    assert not study.import_files(path).changed
    assert study.papers.ids() == ["Lee2020", "Lee2020-2"]


def test_a_key_from_another_file_overwrites_no_paper(study, load):
    load("papers.csv", "id,title\n1,Maps\n2,\n")
    load("b.ris", ris(ID=1, TI="Tapes") + ris(ID=2, TI="Shelves"))
    titles = {paper.id: paper.title for paper in study.papers.list()}
    assert titles == {"1": "Maps", "1-2": "Tapes", "2": "Shelves"}


def test_ids_in_one_sheet_stay_apart_and_a_later_one_joins(study, load):
    load("a.csv", "id,doi\nS1a,10.1/a\nS1b,10.1/a\n")
    assert [pair.reason for pair in study.papers.duplicates.list()] == ["same DOI"]
    load("b.csv", "id,doi,year\nP9,10.1/A,2020\n")
    load("codes.csv", "paper,class\nP9,Design\n")
    assert study.papers.ids() == ["S1a", "S1b"]
    assert (study.papers.get("S1a").year, study.codings.coded()) == (2020, {"S1a"})


@pytest.mark.parametrize(
    ("other", "reasons"),
    [
        (Paper("b", "READING MAPS IN SMALL ARCHÍVES.", 2021, authors=("A. Lee",)), ["same title"]),
        (Paper("b", "Raeding maps in small archives"), ["similar title"]),
        (Paper("b", f"{TITLE}: a survey of forty towns"), ["title cut short"]),
        (Paper("b", TITLE, 2005), []),
        (Paper("b", TITLE, authors=("Ray, B.",)), []),
        (Paper("b", "Reading music in large libraries"), []),
    ],
)
def test_near_duplicates(other, reasons):
    noise = [Paper(f"n{n}", f"{n:x} {n * 7919:o}") for n in range(300)]
    pairs = near_duplicates([Paper("a", TITLE, 2020, authors=("Lee, Ann",)), other, *noise])
    assert [pair.reason for pair in pairs if pair.first.id == "a"] == reasons


def test_a_merge_carries_everything_along(study, run, load):
    record = f"@article{{b, title={{{TITLE}.}}, year=2020}}"
    study.papers.add(Paper("a", TITLE))
    load("b.bib", record)
    load("s.csv", "paper,x,y\na,include,\nb,include,include\n")
    load("c.csv", "paper,class,coder\na,Design,\nb,Design,\nb,Record,\nb,Measure,x\n")
    run("duplicates", "merge", "a", "b", "--by", "x")
    assert study.papers.list() == [Paper("a", TITLE, 2020, kind="article")]
    assert study.codings.get("a") == {Annotation("a", "Design"), Annotation("a", "Record")}
    assert study.codings.get("a", "x") == {Annotation("a", "Measure")}
    assert [(d.paper, d.rater) for d in study.screening.decisions()] == [("a", "x"), ("a", "y")]
    assert list(study.papers.belongings(["b"])) == []
    assert study.screening.flow().duplicates == 1
    assert not load("b.bib", record).changed


def test_a_merge_does_not_choose_between_a_raters_decisions(study, load):
    load("s.csv", "paper,x\na,include\nb,exclude\n")
    with pytest.raises(DileoError, match="x decided differently on a and b"):
        study.papers.duplicates.merge("a", "b")
    assert study.papers.ids() == ["a", "b"]


def test_certain_pairs_merge_at_once_and_dismissed_ones_do_not(study, run):
    study.papers.add(
        *(Paper(id_, TITLE, 2020) for id_ in "ab"),
        Paper("c", TITLE, 2020, doi="10.1/c"),
        *(Paper(id_, "Editorial", 2020) for id_ in "de"),
        *(Paper(id_, "Notes on keeping old tapes", 2020) for id_ in "fg"),
    )
    run("duplicates", "dismiss", "g", "f")
    assert run("duplicates", "merge", "--certain", "--json") == {"merged": {"a": "c", "b": "c"}}
    assert [pair["first"]["id"] for pair in run("duplicates", "--json")] == ["d"]
    assert "Editorial" in run("duplicates").stdout


def test_a_merge_loses_no_document(study, tmp_path):
    study.papers.add(Paper("a", TITLE), Paper("b", TITLE))
    for paper, text in (("a", "We read the first maps."), ("b", "We read the final maps.")):
        (tmp_path / "text.txt").write_text(text)
        study.documents.attach([tmp_path / "text.txt"], paper=paper, lang="en")
    with pytest.raises(DileoError, match="a and b have different documents"):
        study.papers.duplicates.merge("a", "b")
    study.documents.detach("a")
    study.papers.duplicates.merge("a", "b")
    assert study.documents.get("a").text == "We read the final maps."


def test_an_openalex_export_is_a_bibliography(study, load):
    header = (
        "id,doi,display_name,publication_year,authorships.author.display_name,"
        "primary_location.source.display_name,cited_by_count,type,is_retracted,fwci"
    )
    load("works.csv", f"{header}\nW1,,Maps,2018,Ann Lee|Bo Ray,Atlas,4,article,False,1.5\n")
    paper = study.papers.get("W1")
    assert (paper.title, paper.year, paper.venue) == ("Maps", 2018, "Atlas")
    assert paper.authors == ("Ann Lee", "Bo Ray")


@pytest.mark.parametrize("columns", ["included,asreview_ranking", "asreview_label,asreview_note"])
def test_an_asreview_export_keeps_its_excluded_records(study, load, columns):
    load("done.csv", f"record_id,title,{columns}\n0,Maps,1,1\n1,Tapes,0,2\n2,Shelves,,3\n")
    assert study.papers.ids() == ["0", "1", "2"]
    assert study.screening.status() == {"0": "included", "1": "excluded"}


def test_a_rejected_suggestion_stays_rejected_after_a_merge(study, load):
    load("papers.csv", "id,title\nkeep,A survey of users\ndrop,A survey of users\n")
    best = study.suggestions.propose(["keep"])[0].classes[0].annotation.subject
    study.suggestions.reject([Annotation("drop", best)])
    study.papers.duplicates.merge("keep", "drop")
    assert best not in [s.annotation.subject for s in study.suggestions.for_paper("keep").classes]
