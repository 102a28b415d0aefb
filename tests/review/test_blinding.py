"""A coder's view of a study follows it, and holds what one that is made afresh would."""

import contextlib
import random
import shutil

import pytest

from dileo.model.errors import DileoError, ForbiddenError
from dileo.model.records import Annotation, Paper
from dileo.study import Study


@pytest.fixture
def study(tmp_path):
    study = Study.create(tmp_path / "study")
    study.papers.add(*(Paper(f"p/{n}", f"Paper {n}") for n in range(4)))
    return study


def statements(view):
    db = view.workspace.db
    return {q for g in ("", *db.graphs()) for q in db.quads(g)}


def waiting(view, rater, stage):
    return sorted(paper.id for paper in view.screening.next(rater, 9, stage))


def test_a_team_screens_both_stages_blind(study):
    for stage in ("abstract", "full text"):
        study.protocol.set_raters(2, stage)
    a, b = study.seen_by("a"), study.seen_by("B")
    for n in range(4):
        a.screening.decide(f"p/{n}", "a", n < 3)
    assert len(waiting(b, "b", "abstract")) == 4
    for n in range(4):
        b.screening.decide(f"p/{n}", "b", n < 2, "no")
    study.screening.decide("p/2", "consensus", True)
    assert waiting(b, "b", "full text") == []
    study.team.hand_over("abstract")
    for view, name in ((a, "a"), (b, "b")):
        assert waiting(view, name, "full text") == ["p/0", "p/1", "p/2"]
        for n in range(3):
            view.screening.decide(f"p/{n}", name, n > 0, stage="full text")
    assert a.screening.included() == set()
    study.team.hand_over("full text")
    assert a.screening.included() == study.screening.included() == {"p/1", "p/2"}
    assert a.screening.raters() == ["a"]
    study.papers.remove("p/1")
    assert a.screening.included() == {"p/2"}
    study.team.hand_over(None)
    assert a.screening.included() == set()


def test_a_hand_over_follows_a_paper_into_a_merge(study):
    view = study.seen_by("a")
    study.screening.decide("p/0", "b", True)
    study.team.hand_over("full text")
    assert view.screening.included() == {"p/0"}
    study.papers.duplicates.merge("p/3", "p/0")
    assert view.screening.included() == {"p/3"}
    study.history.undo()
    assert view.screening.included() == {"p/0"}


def test_a_view_follows_a_write_without_reading_the_whole_study(study, monkeypatch):
    view = study.seen_by("a")
    assert view.papers.count() == 4
    monkeypatch.delattr(type(view.workspace), "_compared")
    with view.session():
        for paper in ("p/0", "p/1"):
            view.screening.decide(paper, "a", True)
    study.papers.remove("p/0")
    assert view.screening.included() == {"p/1"}


def test_a_view_changes_and_undoes_only_its_own_work(study):
    view = study.seen_by("a")
    study.codings.add([Annotation("p/0", "Design")], "b")
    theirs = study.history.list()[0].id
    view.codings.add([Annotation("p/0", "Record")], "a")
    for refused in (
        lambda: view.screening.decide("p/0", "b", True),
        lambda: view.codings.add([Annotation("p/0", "Record")]),
        lambda: view.codings.add([Annotation("new", "Record")], "a"),
        lambda: view.papers.remove("p/1"),
        lambda: view.history.tag("v1"),
        lambda: view.team,
    ):
        with pytest.raises(ForbiddenError):
            refused()
    for call in (view.history.get, view.history.text, view.history.undo):
        with pytest.raises(DileoError, match="you have made no change"):
            call(theirs)
    assert [entry.who for entry in view.history] == ["a"]
    view.history.undo()
    assert (view.codings.coders(), study.codings.coders()) == ([], ["b"])


@pytest.mark.slow
def test_a_view_corrects_what_a_server_spells_its_own_way(tmp_path, store):
    study = Study.create(tmp_path / "study", store=store)
    study.papers.add(Paper("p", "Łukasz α", 2020))
    study.protocol.set_raters(1, cross_check=0.123456789)
    study.screening.decide("p", "a", True)
    study.codings.add([Annotation("p", "Record")], "a")
    view = study.seen_by("a")
    for include in (False, True):
        view.screening.decide("p", "a", include)
        assert [d.word for d in study.screening] == ["include" if include else "exclude"]
    view.codings.replace("p", [], "a")
    view.screening.undo("a")
    study.protocol.unset_raters("abstract")
    study.papers.remove("p")
    assert {quad[0] for quad in statements(view) if quad[3]} == {"<urn:dileo:person:a>"}
    assert (view.papers.count(), list(study.screening)) == (0, [])


@pytest.mark.slow
def test_a_view_that_followed_equals_a_new_one(study, tmp_path):
    view, draw = study.seen_by("a"), random.Random(1)
    other = Study(shutil.copytree(study.folder, tmp_path / "copy"))
    steps = (
        lambda s, p, who: s.screening.decide(p, who, draw.random() < 0.5),
        lambda s, p, who: s.codings.replace(p, [Annotation(p, "Record")], who),
        lambda s, p, who: s.papers.add(Paper(p, f"Title {draw.random()}")),
        lambda s, p, who: s.papers.remove(p),
        lambda s, p, who: s.history.undo(),
        lambda s, p, who: study.team.hand_over("abstract"),
        lambda s, p, who: shutil.copytree(
            other.folder / "history", study.folder / "history", dirs_exist_ok=True
        ),
    )
    for _ in range(40):
        with contextlib.suppress(DileoError):
            copy = draw.choice([study, study, other])
            draw.choice(steps)(copy, f"p/{draw.randrange(4)}", draw.choice("Ab"))
        if draw.random() < 0.6:
            with view.session():
                assert not view.workspace._compared()
    followed = statements(view)
    shutil.rmtree(view.workspace.local)
    assert statements(study.seen_by("a")) == followed
