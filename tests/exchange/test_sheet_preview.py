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


@pytest.mark.parametrize(
    "columns",
    [
        "Item Title,Book Series Title,Volume,Issue,Item DOI,Authors,URL,Content Type",
        "Title,Authors,Citation,First Author,Journal/Book,PMCID,NIHMS ID,DOI",
        "Title,Author,Abstract Note,Extra,Court,Section,History,Legislative Body",
    ],
    ids=["Springer", "PubMed", "Zotero"],
)
def test_codes_that_were_added_to_an_export_are_not_dropped(tmp_path, columns):
    rows = (f"Study {n},,,,,,,,{('Diary', 'Interview')[n % 2]}" for n in range(8))
    (path := tmp_path / "s.csv").write_text("\n".join([f"{columns},Method", *rows]), "utf-8")
    preview = Study.create(tmp_path / "study").sheets.preview(path)
    assert (list(preview.mapping.values), len(preview.batch.annotations)) == (["Method"], 8)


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
