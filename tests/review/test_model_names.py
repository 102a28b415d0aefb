import csv

import pytest

from dileo import Study
from dileo.model.errors import DileoError
from dileo.model.records import Annotation
from dileo.report import write_studies, write_up
from dileo.review.people import model_name

MODEL = model_name("small")


@pytest.fixture
def coded(tmp_path):
    study = Study.create(tmp_path / "study")
    for coder in ("Ann", MODEL, model_name("large")):
        study.codings.add([Annotation("p1", "Record"), Annotation("p2", "Measure")], coder)
    study.codings.add([Annotation("p1", "Record")], "Bo")
    return study


def test_models_take_part_only_when_named(coded):
    assert coded.adjudication.agreement().coders == ["Ann", "Bo"]
    assert coded.adjudication.agreement(["Ann", "small"]).coders == [
        "Ann",
        "small (model-labelled)",
    ]
    assert coded.adjudication.settle("Ann") == (["p1"], {})
    assert coded.people.model_labelled() == {}


def test_only_a_person_accepts_a_models_work(coded):
    for by in (None, model_name("large")):
        with pytest.raises(DileoError, match="only a person"):
            coded.adjudication.accept("small", by=by)
    assert coded.adjudication.accept("small", by="Bo") == ["p1", "p2"]
    coded.adjudication.accept("Ann", ["p1"], replace=True)
    assert coded.people.model_labelled() == {"p2": MODEL}


@pytest.mark.parametrize("name", ["codes.csv", "codes.xlsx", "codes.ttl", "table.csv"])
def test_the_mark_goes_wherever_the_accepted_coding_goes(coded, tmp_path, name):
    coded.adjudication.accept("Ann", ["p1"])
    coded.adjudication.accept("small", by="Bo")
    path = tmp_path / name
    if name == "table.csv":
        write_studies(coded, path)
    else:
        coded.export(path, annotations=name == "codes.csv")
    other = Study.create(tmp_path / "other")
    other.import_files(path)
    assert other.people.model_labelled() == {"p2": MODEL}
    assert (other.codings.all(), other.codings.coders()) == (coded.codings.all(), [])
    assert not other.import_files(path).changed


def test_each_file_of_counts_in_a_write_up_has_the_mark(coded, tmp_path):
    def activities(folder):
        write_up(coded, None, folder)
        with (folder / "facet-Activity.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    coded.adjudication.accept("Ann")
    by_people = activities(tmp_path / "people")
    coded.adjudication.accept("small", ["p2"], by="Bo", replace=True)
    note = "The coding of 1 paper is by small (model-labelled), accepted by a person."
    assert by_people and "Note" not in by_people[0]
    assert activities(tmp_path / "model") == [row | {"Note": note} for row in by_people]
    assert note in (tmp_path / "model" / "facet-Activity.tex").read_text("utf-8")


def test_the_mark_stays_through_a_merge_with_a_persons_paper(coded):
    coded.adjudication.accept("Ann", ["p1"])
    coded.adjudication.accept("small", ["p2"], by="Bo")
    coded.papers.duplicates.merge("p1", "p2")
    assert coded.people.model_labelled() == {"p1": MODEL}


@pytest.mark.parametrize("kept", [True, False])
def test_the_mark_stays_while_a_code_does_that_the_model_has_since_dropped(coded, kept):
    first, own = Annotation("p3", "Analyze"), Annotation("p3", "Measure")
    coded.codings.add([first], MODEL)
    coded.adjudication.accept("small", ["p3"], by="Bo")
    coded.codings.replace("p3", [Annotation("p3", "Record")], MODEL)
    coded.codings.add([own], "Ann")
    coded.adjudication.adjudicate("p3", [own, *[first] * kept], "Bo")
    assert coded.people.model_labelled() == ({"p3": MODEL} if kept else {})
