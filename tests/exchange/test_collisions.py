"""Sheets that correct earlier ones, and sheets that only share their ids."""

import pytest

from dileo import InvalidDataError, Study

TITLE = "Usability of digital libraries in Greece"


@pytest.fixture
def study(tmp_path):
    return Study.create(tmp_path / "study")


def classes(study):
    return {paper: {a.subject for a in coding} for paper, coding in study.codings.all().items()}


@pytest.mark.parametrize(
    "other", ["Query logs", "Usability of digital libraries in France", f"{TITLE} II"]
)
def test_another_paper_under_a_known_id_is_refused(study, write, dileo, other):
    first = write("a.csv", f"id,title,Means\nS1,{TITLE},Survey studies\n")
    second = write("b.csv", f"id,title,Means\nS1,{other},Field studies\n")
    with pytest.raises(InvalidDataError, match=other):
        study.import_files([first, second])
    study.import_files(first)
    refusal = dileo("-C", study.folder, "import", second, code=1).stderr
    assert f"“{TITLE}”" in refusal
    assert f"“{other}”" in refusal
    assert (study.papers.get("S1").title, classes(study)) == (TITLE, {"S1": {"SurveyStudies"}})
    dileo("-C", study.folder, "import", second, "--same-papers")
    assert study.papers.get("S1").title == other


@pytest.mark.parametrize(
    "slip",
    ["Usabilty of digital librareis in Greece", "USABILITY OF DIGITAL", f"{TITLE}: a survey"],
)
def test_a_corrected_title_corrects(study, write, slip):
    for title in (slip, TITLE):
        study.import_files(write("papers.csv", f"id,title\nS1,{title}\n"))
    assert study.papers.get("S1").title == TITLE


def test_a_changed_cell_replaces_its_answer_and_says_so(study, write, dileo):
    study.import_files(
        write("a.csv", "id,Means,Goals\nS1,Survey studies,Design\nS2,Field studies,Design\n")
    )
    said = dileo(
        "-C",
        study.folder,
        "import",
        write("a.csv", "id,Means\nS1,Field studies\nS2,Field studies\n"),
    ).stderr
    assert "added FieldStudies; removed SurveyStudies (S1)" in said
    assert classes(study)["S1"] == {"FieldStudies", "Design"}


def test_sheets_without_ids_are_kept_apart_and_still_correct(study, write):
    def sheet(name, *means):
        return write(name, "Means,Goals\n" + "".join(f"{each} studies,Design\n" for each in means))

    study.import_files(sheet("a.csv", "Survey", "Field", "Survey"))
    assert not study.import_files(sheet("a (1).csv", "Survey", "Field", "Survey")).changed
    study.import_files(sheet("b.csv", "Expert", "Expert", "Field"))
    study.import_files(sheet("a.csv", "Survey", "Field", "Field"))
    found = classes(study)
    assert len(found) == 6
    assert (found["row 2"], found["row 4"]) == (
        {"SurveyStudies", "Design"},
        {"FieldStudies", "Design"},
    )
    assert found["b row 2"] == {"ExpertStudies", "Design"}


def test_a_facet_whose_answers_all_differ_is_no_id(study, write):
    for name, second in (("a.csv", "Field"), ("b.csv", "Expert")):
        text = f"Means,Goals\nSurvey studies,Design\n{second} studies,Design\n"
        study.import_files(write(name, text))
    assert sorted(map(len, classes(study).values())) == [2, 2, 2, 2]


@pytest.mark.parametrize("place", ["", "study/"])
def test_an_export_carries_an_edited_mapping(study, write, dileo, tmp_path, place):
    sheet = write(f"{place}a.csv", "id,Means\nS1,Survey studies\nS2,Field studies\n")
    dileo("-C", study.folder, "import", sheet)
    mapping = sheet.with_suffix(".mapping.toml")
    mapping.write_text(f"{mapping.read_text()}# checked by hand\n")
    study.import_files(sheet)
    study.export(tmp_path / "all.nq")
    Study.create(tmp_path / "restored").import_files(tmp_path / "all.nq")
    [carried] = (tmp_path / "restored").rglob("a.mapping.toml")
    assert carried.read_text() == mapping.read_text()
