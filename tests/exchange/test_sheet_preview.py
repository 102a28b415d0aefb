import pytest

from dileo.model.errors import DileoError
from dileo.study import Study

SHEET = "Ref,Title,Authors,Year,Method,Setting\n" + "".join(
    f"S{n},Study {n},Lee A,201{n},{('Diary', 'Interview')[n % 2]},{('Lab', 'Home')[n > 3]}\n"
    for n in range(8)
)


@pytest.fixture
def sheet(tmp_path):
    (tmp_path / "review.csv").write_text(SHEET, encoding="utf-8")
    return tmp_path / "review.csv"


def test_a_study_with_no_coding_takes_its_scheme_from_a_sheet_as_one_change(tmp_path, sheet):
    study = Study.create(tmp_path / "study")
    before = study.insights.names.facets
    preview = study.sheets.preview(sheet)
    assert (preview.new_scheme, list(preview.mapping.values)) == (True, ["Method", "Setting"])
    assert not study.papers.count()

    done = study.sheets.import_with_scheme(sheet)
    assert done.new == done.ids == {f"S{n}" for n in range(8)}
    assert len(study.insights.coded().having("method.diary")) == 4
    assert not study.sheets.preview(sheet).may_make_scheme
    assert not study.import_files(sheet).new
    with pytest.raises(DileoError, match="coded already"):
        study.sheets.import_with_scheme(sheet)

    study.history.undo()
    assert (study.papers.count(), study.insights.names.facets) == (0, before)


EXPORTS = {
    "Springer": "Item Title,Book Series Title,Volume,Issue,Item DOI,Authors,URL,Content Type",
    "PubMed": "Title,Authors,Citation,First Author,Journal/Book,PMCID,NIHMS ID,DOI",
    "Zotero": "Title,Author,Abstract Note,Extra,Court,Section,History,Legislative Body",
    "Scopus": "Title,Authors,Year,Source title,DOI,Abstract,EID,CODEN",
    "Lens": "Title,Lens ID,Author/s,Abstract,DOI,PMCID,References,Open Access Colour",
    "Dimensions": "Title,Publication ID,DOI,Abstract,Authors,Volume,Dimensions URL,Cancer Types",
    "Embase": "Title,Author Names,Source,Volume,Abstract,DOI,Medline PMID,Article Language",
    "OpenAlex": "title,doi,type,language,abstract,cited_by_count,fwci,open_access.oa_status",
    "Covidence": "Title,Authors,Abstract,Journal,DOI,Ref,Covidence #,Study",
    "Web of Science": "TI,PT,AU,SO,PY,AB,DI,WC",
}


def export_with(path, database, heading, cells, place=8):
    """An export, with the database's last column filled, and a column of the user's."""
    rows = [EXPORTS[database].split(",")]
    rows += ([f"Study {n}", *[""] * 6, "" if n or database == "Zotero" else "x"] for n in range(8))
    for row, cell in zip(rows, [heading, *cells * 4], strict=True):
        row.insert(place, cell)
    path.write_text("\n".join(map(",".join, rows)), "utf-8")
    return path


@pytest.mark.parametrize("place", [1, 8])
@pytest.mark.parametrize("database", EXPORTS)
def test_codes_that_were_added_to_an_export_are_not_dropped(tmp_path, database, place):
    path = tmp_path / "screen.csv"  # Covidence names the list in the file
    export_with(path, database, "Method", ["Diary", "Interview"], place)
    study = Study.create(tmp_path / "study")
    preview = study.sheets.preview(path)
    assert (list(preview.mapping.values), len(preview.batch.annotations)) == (["Method"], 8)
    told = [problem.message for problem in study.import_files(path).problems]
    assert told == ["the column 'Method' is not read"]  # DiLEO has no such classes


@pytest.mark.parametrize("database", ["Lens", "Dimensions", "Embase", "OpenAlex", "Covidence"])
def test_an_export_gives_the_decisions_and_classes_that_were_added(tmp_path, database):
    study = Study.create(tmp_path / "study")
    path = export_with(tmp_path / "a.csv", database, "Ann", ["include", "exclude"])
    assert study.import_files(path).decisions == 8
    path = export_with(tmp_path / "b.csv", database, "What they do", ["Design", "Measure"])
    assert study.import_files(path).annotations == 8


@pytest.mark.parametrize("heading", ["Comments", "Notes", "Tags"])
def test_remarks_in_an_export_are_not_dropped_in_silence(tmp_path, heading):
    path = export_with(tmp_path / "s.csv", "Lens", heading, ["ask Ann", "reread"])
    told = Study.create(tmp_path / "study").import_files(path).problems
    assert [problem.message for problem in told] == [f"the column {heading!r} is not read"]


def test_a_column_added_to_web_of_sciences_text_file_is_read(tmp_path):
    rows = (f"J\tLee, A\tStudy {n}\tMaps\t2020\t{('include', 'exclude')[n % 2]}" for n in range(4))
    (path := tmp_path / "s.txt").write_text("\n".join(["PT\tAU\tTI\tSO\tPY\tAnn", *rows]), "utf-8")
    assert Study.create(tmp_path / "study").import_files(path).decisions == 4


def test_a_scheme_of_the_users_own_is_the_default_and_is_never_overwritten(tmp_path, sheet):
    own = "class,parent\nMethod,\nDiary,Method\n"
    (tmp_path / "scheme.csv").write_text(own, encoding="utf-8")
    study = Study.create(tmp_path / "study", tmp_path / "scheme.csv")
    preview = study.sheets.preview(sheet)
    assert (preview.new_scheme, preview.may_make_scheme) == (False, True)
    assert [label.text for label in preview.sheet.unknown] == ["Interview"]
    study.sheets.import_with_scheme(sheet)
    assert len(study.insights.names.facets) == 2
    assert (study.folder / "scheme.csv").read_text(encoding="utf-8") == own


@pytest.mark.parametrize(
    "text", ["paper,class\np1,Design\n", "Title,Authors,Year\nOn reading,Lee A,2020\n"]
)
def test_a_tidy_sheet_or_a_list_of_references_needs_no_preview(tmp_path, text):
    (tmp_path / "plain.csv").write_text(text, encoding="utf-8")
    assert Study.create(tmp_path / "study").sheets.preview(tmp_path / "plain.csv") is None
