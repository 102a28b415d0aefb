import random
import shutil

import pytest

import model_servers
from dileo import Study
from dileo.assistance.language_models import Server
from dileo.model.errors import DileoError
from dileo.model.records import Annotation, Paper

WORDS = "harbour chart pilot winter diary visitor coast symbol desk window index tide".split()
IDS = [f"p{n}" for n in range(300)]


def method(paper):
    """Surveys rise over the ten years."""
    n = int(paper[1:])
    return "Survey" if random.Random(n).random() < 0.05 + 0.06 * (n % 10) else "Trial"


SURVEYS = sum(method(paper) == "Survey" for paper in IDS) / len(IDS)


def paper_for(id):
    words = random.Random(id).sample(WORDS, 6)
    cue = "We mailed a questionnaire" if method(id) == "Survey" else "We randomised patients"
    return Paper(id, " ".join(words), 2010 + int(id[1:]) % 10, f"{cue} near the {words[0]}.")


def code(study, papers):
    study.codings.add(Annotation(paper, method(paper)) for paper in papers)


def surveys(study, **options):
    return next(e for e in study.estimates.estimate(**options).classes if e.name == "Survey")


@pytest.fixture(scope="module")
def _uncoded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("estimates")
    scheme = "class,parent\nMethod,\nSurvey,Method\nTrial,Method\nDiary,Method\n"
    (folder / "scheme.csv").write_text(scheme, encoding="utf-8")
    study = Study.create(folder / "study", folder / "scheme.csv")
    study.papers.add(*map(paper_for, IDS))
    return study.folder


@pytest.fixture
def study(_uncoded, tmp_path):
    return Study(shutil.copytree(_uncoded, tmp_path / "study"))


def test_from_the_draw_to_the_estimate(dileo, study):
    drawn = dileo("-C", study.folder, "estimate", "--draw", 60, "--json")["papers"]
    code(study, drawn)
    rows = {row["class"]: row for row in dileo("-C", study.folder, "estimate", "--json")}
    row = rows["Survey"]
    assert row["low"] < SURVEYS < row["high"] < row["low"] + 0.12  # the sample alone gives 0.21
    assert 0 < row["trend"]["low"] < 0.06 < row["trend"]["high"] + 0.02
    assert rows["Diary"]["share"] == rows["Diary"]["low"] == 0 < rows["Diary"]["high"] < 0.06
    assert "more for ±2 points" in dileo("-C", study.folder, "estimate", "--precision", 0.02).stdout
    larger = study.estimates.draw(60 + surveys(study, precision=0.02).more)
    assert larger[:60] == drawn and study.estimates.waiting() == larger[60:]
    code(study, larger)
    closer = surveys(study, precision=0.02)
    assert closer.high - closer.low <= 0.04 and closer.more == 0


@pytest.mark.slow
def test_a_sample_that_is_not_random_is_refused(dileo, study):
    code(study, IDS[:40])
    assert "--assume-random" in dileo("-C", study.folder, "estimate", code=2).stderr
    assumed = dileo("-C", study.folder, "estimate", "--assume-random", "--json")
    assert (assumed[0]["sampled"], assumed[0]["assumed_random"]) == (40, True)
    drawn = study.estimates.draw(30)
    with pytest.raises(DileoError, match="another draw is not random"):
        study.estimates.draw(30, seed=1)
    code(study, drawn[:15])
    assert study.estimates.estimate().sampled == 15  # an unbroken start is random too
    code(study, drawn[16:])
    with pytest.raises(DileoError, match=f"code {drawn[15]}$"):
        study.estimates.estimate()


@pytest.mark.slow
def test_papers_chosen_by_hand_do_not_tilt_it(study):
    chosen = [paper for paper in IDS if method(paper) == "Survey"]
    code(study, chosen[:40])
    code(study, study.estimates.draw(50))
    before = surveys(study)
    assert before.low < SURVEYS < before.high
    code(study, chosen)
    assert surveys(study) == before


def test_papers_included_later_have_their_chance(study):
    code(study, study.estimates.draw(60))
    study.papers.add(*(paper_for(f"p{n}") for n in range(300, 450)))
    assert 15 < len(study.estimates.waiting()) < 45
    with pytest.raises(DileoError, match="without a gap"):
        study.estimates.estimate()


def test_a_study_that_is_all_coded_is_counted(dileo, demo):
    rows = {row["class"]: row for row in dileo("-C", demo.folder, "estimate", "--json")}
    share = len(demo.insights.coded().having("Record")) / len(demo.screening.included())
    assert [rows["Record"][key] for key in ("share", "low", "high", "more")] == [share] * 3 + [0]


@pytest.mark.slow
def test_a_biased_models_codes_are_corrected_even_once_accepted(study):
    def eager(text):
        wrong = random.Random(text).random() < 0.3
        name = "Survey" if "questionnaire" in text or wrong else "Trial"
        return model_servers.completion({"classes": [{"class": name, "quote": text}]})

    drawn = study.estimates.draw(80)
    code(study, drawn)
    with model_servers.scripted() as server:
        server.reply, asked = eager, Server(server.url, "eager", parallel=2)
        study.models.run(study.models.prepare_coding(asked, drawn))
        with pytest.raises(DileoError, match="has not read 220 of 300"):
            surveys(study, model="eager")
        study.models.run(study.models.prepare_coding(asked))
    study.adjudication.accept("eager", by="Ann")
    found = surveys(study, model="eager")
    assert found.low < SURVEYS < found.high < len(study.insights.coded().having("Survey")) / 300
    assert study.estimates.estimate(model="eager").predictor == "eager (model-labelled)"
    study.adjudication.accept("eager", drawn[:1], replace=True, by="Ann")
    with pytest.raises(DileoError, match="accept that in its place"):
        surveys(study)


def test_striking_out_one_paper_does_not_make_the_sample_a_census(study):
    drawn = study.estimates.draw(20)
    code(study, drawn)
    study.screening.decide(drawn[0], "Ann", False)
    found = study.estimates.estimate()
    assert (found.papers, found.counted, found.sampled) == (299, 0, 19)


def test_a_gap_in_a_later_draw_is_named(dileo, study):
    study.estimates.draw(20)
    drawn = study.estimates.draw(60)
    code(study, drawn[:25] + drawn[26:])
    said = dileo("-C", study.folder, "estimate").stdout
    assert "from 25 drawn" in said and "--draw" not in said
    assert f"To use 34 more coded papers of the sample, first code {drawn[25]}." in said


def test_papers_that_screening_has_not_settled_are_said_to_be_left_out(dileo, study):
    code(study, IDS[:3])
    study.screening.decide("p0", "Ann", True)
    study.screening.decide("p1", "Ann", False)
    assert "screening settles them: 298 papers" in dileo("-C", study.folder, "estimate").stderr
