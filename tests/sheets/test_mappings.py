import pytest

from dileo.model.errors import DileoError
from dileo.sheets import keep_mapping, read_sheet

SHEET = "id,method,setting\np1,questionnaire,lab\np2,questionnaire,lab\np3,questionaire,field\n"


def test_proposal_is_shown_and_saved(save, dileo, tmp_path):
    shown = dileo("mapping", save(SHEET))
    assert '"method" = "method"' in shown.stdout
    for name in ("sheet.mapping.toml", "sheet.ontology.ttl"):
        assert (tmp_path / name).exists() and name in shown.stderr


def test_untouched_proposal_follows_the_sheet(save, tmp_path):
    keep_mapping(read_sheet(save(SHEET)))
    keep_mapping(read_sheet(save(SHEET.replace("setting", "place"))))
    assert '"place"' in (tmp_path / "sheet.mapping.toml").read_text()


def test_edited_files_are_used_and_never_written_over(save, coding, tmp_path):
    path = save(SHEET)
    keep_mapping(read_sheet(path))
    edited = {}
    for name in ("sheet.mapping.toml", "sheet.ontology.ttl"):
        edited[name] = (tmp_path / name).read_text().replace(
            '= "setting"', '= "place"'
        ) + "# mine\n"
        save(edited[name], name)
    sheet = read_sheet(path)
    assert "has been edited" in keep_mapping(sheet)
    assert "place.lab" in coding(sheet)["p1"]
    assert {name: (tmp_path / name).read_text() for name in edited} == edited


def test_read_only_folder(save, tmp_path):
    sheet = read_sheet(save(SHEET))
    tmp_path.chmod(0o555)
    told = keep_mapping(sheet)
    tmp_path.chmod(0o755)
    assert "not saved" in told and "--mapping" in told and "[values]" in told
    assert [path.name for path in tmp_path.iterdir()] == ["sheet.csv"]


def test_misspellings_are_listed_and_merged_once_accepted(save, dileo, coding):
    path = save(SHEET)
    listed = dileo("mapping", path, "--json")
    assert listed["fixes"] == {"questionaire": "questionnaire"}
    assert listed["problems"][0]["where"] == "sheet.csv, row 4, cell B4"
    assert "method.questionaire" in coding(read_sheet(path))["p3"]
    assert dileo("mapping", path, "--accept", "--json")["problems"] == []
    assert "method.questionnaire" in coding(read_sheet(path))["p3"]


def test_every_setting_of_a_mapping(save, coding):
    path = save("A,B,How,Open?,Extra\nLee,2004,#1 a/b,x,1\nKim,2005,#2 c/skip,,2\n")
    mapping = """
        id = ["a", "column B"]
        blank = ["skip"]
        [values]
        How = { facet = "method", split = "/", strip = '^#\\d ' }
        [marks]
        "Open?" = { facet = "data", class = "shared" }
        [rename]
        C = ["a", "d"]
    """
    sheet = read_sheet(path, mapping=save(mapping, "m.toml"))
    assert coding(sheet) == {
        "Lee 2004": {"method.a", "method.b", "data.shared"},
        "Kim 2005": {"method.a", "method.d"},
    }
    assert [p.message for p in sheet.batch.problems] == [
        "'Extra' is not in the mapping, and is not read"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id = id", "line 1"),
        ('id = "id"\n[value]', "did you mean values"),
        ('id = "id"\n[values]\nmethd = "m"', "no column 'methd'; did you mean 'method'"),
        ('id = "id"\n[values]\nmethod = 1', "takes text"),
        ('id = "id"\n[values]\nmethod = { strip = "(" }', "no regular expression"),
        ('[values]\nmethod = "m"', "identifies the paper"),
    ],
)
def test_faulty_mapping_is_explained(save, text, message):
    with pytest.raises(DileoError, match=f"m.toml: .*{message}"):
        read_sheet(save(SHEET), mapping=save(text, "m.toml"))
