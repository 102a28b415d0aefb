"""No call replaces a file of the user's unasked, and each renews a file of its own."""

import pytest

from dileo import DileoError
from dileo.report import write_report, write_studies, write_up

CALLS = {
    "report.html": lambda study, path, **force: write_report(study, None, path, **force),
    "studies.csv": write_studies,
    "methods.txt": lambda study, path, **force: write_up(study, None, path.parent, **force),
    "codebook.html": lambda study, path, **force: study.engineering.write_codebook(path, **force),
    "keywords.xml": lambda study, path, **force: study.keywords.export(path, "p1", **force),
    "glossary.md": lambda study, path, **force: study.glossary.export(path, **force),
}


@pytest.mark.slow
@pytest.mark.parametrize("store", [None], ids=["embedded"])
@pytest.mark.parametrize("name", CALLS)
def test_a_file_of_the_users_stays(study, write, tmp_path, name):
    study.import_files([write("papers.csv", "id,title\np1,Query logs\n")])
    study.import_files([write("codes.csv", "paper,class\np1,Design\n")])
    study.keywords.add("p1", ["query logs"])
    study.glossary.add("log", "A record of events.")
    path = write(name, "mine")
    with pytest.raises(DileoError, match="exists"):
        CALLS[name](study, path)
    assert path.read_text(encoding="utf-8") == "mine"
    CALLS[name](study, path, force=True)
    CALLS[name](study, path)
    assert path.read_text(encoding="utf-8") != "mine"
