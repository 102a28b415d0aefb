"""Copies of a study that people work on apart, and then join."""

import os
import random
import shutil
import subprocess

import httpx
import pytest

from copies import change_files, clone, quads, send, sync
from dileo import Annotation, ConflictError, DileoError, InvalidDataError, Paper, Study
from dileo.core.history.summary import is_bookkeeping
from dileo.model.records import Quote

CLASSES = ("Design", "Record", "FieldStudies", "SurveyStudies")


@pytest.fixture
def pair(tmp_path):
    a = Study.create(tmp_path / "a")
    a.papers.add(Paper("p1", "One"), Paper("p2", "Two"))
    a.codings.add([Annotation("p1", "SurveyStudies")])
    return a, clone(a, tmp_path / "b")


def classes(study, paper="p1"):
    return {annotation.subject for annotation in study.codings.get(paper)}


def decisions(study):
    return sorted((d.paper, d.rater, d.include) for d in study.screening.decisions())


def _write_at_random(study, rng):
    paper, name = f"p{rng.randrange(4)}", rng.choice(CLASSES)
    person = rng.choice(["a", "b"])
    rng.choice(
        [
            lambda: study.papers.add(Paper(paper, f"Title {rng.randrange(3)}")),
            lambda: study.papers.remove(paper),
            lambda: study.codings.add([Annotation(paper, name)], rng.choice([None, person])),
            lambda: study.codings.replace(
                paper, [Annotation(paper, name)], rng.choice([None, "a"])
            ),
            lambda: study.codings.add(
                [Annotation(paper, "Record", "hasPerformed", "FieldStudies")]
            ),
            lambda: study.screening.decide(paper, person, rng.random() < 0.5),
            lambda: study.screening.undo(person),
            lambda: study.history.settle(rng.choice([None, "a", "b"])),
            lambda: study.history.undo(),
            lambda: study.history.undo(paper=paper),
            lambda: study.history.undo(rng.choice([e.id for e in study.history] or ["none"])),
        ]
    )()


@pytest.mark.parametrize(
    ("seed", "steps"), [(0, 36), *(pytest.param(n, 120, marks=pytest.mark.slow) for n in (1, 2, 3))]
)
def test_any_writes_undos_and_syncs_leave_all_copies_equal(tmp_path, seed, steps):
    rng, first = random.Random(seed), Study.create(tmp_path / "0")
    studies = [first, clone(first, tmp_path / "1"), clone(first, tmp_path / "2")]
    for _ in range(steps):
        study, other = rng.sample(studies, 2)
        if rng.random() < 0.25:  # some files are late, and some half copied
            lacking = {f.name for f in change_files(study)} - {f.name for f in change_files(other)}
            files = [f for f in change_files(study) if f.name in lacking and rng.random() < 0.9]
            send(files, study, other)
            for file in (file for file in files if rng.random() < 0.1):
                os.truncate(other.folder / file.relative_to(study.folder), 100)
                other.papers.count()
                send([file], study, other)
            continue
        before = quads(study)
        try:
            _write_at_random(study, rng)
        except DileoError:
            assert quads(study) == before
    sync(*studies)
    assert len(first.history) > steps // 4
    for study in (*studies, clone(first, tmp_path / "rebuilt")):
        assert quads(study) == quads(first)
        assert study.history.list() == first.history.list()
        assert study.history.clashes() == first.history.clashes()
    lines = {f"{' '.join(filter(None, quad))} .".encode() for quad in quads(first)}
    assert set(first.workspace.journal.nquads()) == lines  # from which exports are written
    while standing := [e for e in first.history if not e.undone and not e.undoes]:
        for entry in standing:  # a redo counts as later work, so the newest may have to wait
            try:
                first.history.undo(entry.id)
                break
            except (ConflictError, InvalidDataError):
                assert entry != standing[-1]
    sync(*studies)
    assert [quads(study) for study in studies] == [set()] * 3


def test_cp_ru_in_both_directions_keeps_both_peoples_decisions(pair):
    a, b = pair
    a.screening.decide("p1", "a", True)
    b.screening.decide("p1", "b", False)
    for source, target in (pair, pair[::-1]):
        subprocess.run(["cp", "-ru", f"{source.folder}/.", target.folder], check=True)
    assert decisions(a) == decisions(b) == [("p1", "a", True), ("p1", "b", False)]
    assert a.history.problems() == []


def test_settling_a_decision_does_not_lend_one_side_the_others_reason(pair):
    a, b = pair
    a.screening.decide("p1", "x", True)
    b.screening.decide("p1", "x", False, "Off topic")
    kept = b.history.list()[0].id
    sync(a, b)
    assert "removed the decision of x, “include” (p1)" in a.history.settle(kept).summary


def test_git_carries_a_study_whatever_it_does_to_line_ends(pair, tmp_path):
    def git(folder, *args):
        settings = ("user.name=a", "user.email=a@example.org", "core.autocrlf=true")
        command = ["git", "-C", folder, *(x for each in settings for x in ("-c", each)), *args]
        subprocess.run(command, check=True, capture_output=True)

    def save(study):
        git(study.folder, "add", "-A")
        git(study.folder, "commit", "-m", "Work")

    a, _ = pair
    (a.folder / "history" / ".gitattributes").unlink()  # the files must not depend on it
    a.papers.add(*(Paper(f"n{n}", "A\r\ntitle") for n in range(100)))
    git(a.folder, "init")
    save(a)
    git(tmp_path, "clone", a.folder, "windows")
    b = Study(tmp_path / "windows")
    assert b"\r\n" in change_files(b)[0].read_bytes()
    assert quads(b) == quads(a)
    for study, rater in ((a, "a"), (b, "b")):
        study.screening.decide("p1", rater, True)
        save(study)
    git(b.folder, "pull", "--no-rebase")
    assert decisions(b) == [("p1", "a", True), ("p1", "b", True)]
    git(b.folder, "checkout", "HEAD~")
    assert decisions(b) == [("p1", "b", True)]


def test_late_and_partial_files_are_named_and_wait(pair, dileo):
    a, b = pair
    a.papers.add(*(Paper(f"n{n}") for n in range(200)))
    a.papers.add(Paper("last"))
    large, last = change_files(a)[-2:]
    send([last], a, b)
    assert large.name.split("-")[1][:16] in dileo("-C", b.folder, "papers").stderr
    send([large], a, b)
    os.truncate(b.folder / large.relative_to(a.folder), large.stat().st_size - 40)
    assert f"{large.name}: it is incomplete" in dileo("-C", b.folder, "papers").stderr
    assert b.papers.count() == 2
    b.papers.add(Paper("meanwhile"))
    send([large], a, b)
    assert (b.papers.count(), b.history.problems()) == (204, [])


def test_a_file_that_is_damaged_later_is_restored(pair, dileo):
    a, _ = pair
    file = change_files(a)[0]
    whole = file.read_bytes()
    file.write_bytes(whole.replace(b"One", b"Uno"))
    assert f"{file.name}: it was damaged" in dileo("-C", a.folder, "history").stderr
    assert (file.read_bytes(), a.papers.get("p1").title) == (whole, "One")


def test_nobody_removes_what_they_never_saw(pair):
    a, b = pair
    a.codings.add([Annotation("p2", "Design")])
    b.codings.add([Annotation("p2", "Design")])
    b.codings.remove([Annotation("p2", "Design")])
    sync(a, b)
    assert classes(a, "p2") == classes(b, "p2") == {"Design"}


def test_work_that_both_did_stays_until_both_undo_it(pair):
    for study in pair:
        study.papers.add(Paper("p3", "Three"))
    sync(*pair)
    assert pair[0].history.clashes() == []
    for study, entry in zip(pair, pair[0].history.list()[:2], strict=True):
        study.history.undo(entry.id)
        assert "p3" in study.papers.ids()
    sync(*pair)
    assert pair[0].papers.ids() == pair[1].papers.ids() == ["p1", "p2"]


@pytest.mark.parametrize(
    ("choice", "left"),
    [(("--keep", "B"), {"ExpertStudies"}), (("--keep-both",), {"FieldStudies", "ExpertStudies"})],
)
def test_clashing_codings_are_both_kept_until_someone_decides(pair, dileo, choice, left):
    a, b = pair
    a.codings.replace("p1", [Annotation("p1", "FieldStudies")], by="a")
    b.codings.replace("p1", [Annotation("p1", "ExpertStudies")], by="b")
    sync(a, b)
    assert classes(a) == {"FieldStudies", "ExpertStudies"}
    assert "1 clash" in dileo("-C", a.folder, "papers").stderr
    [clash] = dileo("-C", a.folder, "clashes", "--json")
    assert (clash["paper"], clash["about"]) == ("p1", "the accepted coding of Means")
    assert [version["who"] for version in clash["versions"]] == ["a", "b"]
    dileo("-C", a.folder, "clashes", clash["id"], *choice)
    sync(a, b)
    assert (classes(b), b.history.problems()) == (left, [])
    b.history.undo()
    assert "1 clash" in dileo("-C", b.folder, "papers").stderr


def test_two_papers_under_one_id_are_not_mined_as_one(pair):
    a, b = pair
    for study, title in ((a, "Cats"), (b, "Dogs")):
        study.papers.add(Paper("S1", title))
    theirs = b.history.list()[0]
    sync(a, b)
    assert [clash.about for clash in a.history.clashes()] == ["which of two papers has this id"]
    with pytest.raises(InvalidDataError):
        a.runs.mine()
    a.history.undo(theirs.id)
    assert (a.papers.get("S1").title, a.validate().violations) == ("Cats", [])


@pytest.mark.parametrize("keep", ["a", None])
def test_two_papers_under_one_id_never_share_their_work(pair, keep, monkeypatch):
    a, b = pair
    for who, study, title, coded in (("a", a, "Cats", CLASSES[:1]), ("b", b, "Dogs", CLASSES[::2])):
        monkeypatch.setenv("DILEO_USER", who)
        study.papers.add(Paper("S1", title))
        study.codings.add([Annotation("S1", name) for name in coded])
    b.screening.decide("S1", "b", True)
    sync(a, b)
    a.keywords.add("S1", "pets")
    a.history.settle(keep)
    assert (a.papers.get("S1").title, classes(a, "S1")) == ("Cats", {"Design"})
    assert decisions(a) == [("S1-2", "b", True)] * (keep is None)
    if keep is None:
        assert (a.papers.get("S1-2").title, classes(a, "S1-2")) == ("Dogs", {*CLASSES[::2]})
    assert (a.history.clashes(), a.validate().violations) == ([], [])


def _parted_before_b_heard(a, b, keep):
    for study, title in ((a, "Cats"), (b, "Dogs")):
        study.papers.add(Paper("S1", title))
        study.codings.add([Annotation("S1", "Design")])
    b.codings.add([Annotation("S1", "Record")])
    send(change_files(b), b, a)
    [clash] = a.history.clashes()
    return a.history.settle(clash.versions[0].change if keep else None)


@pytest.mark.parametrize("keep", ["a", None])
def test_late_work_under_an_id_that_was_settled_stays_off_the_other_paper(pair, keep):
    a, b = pair
    settled = _parted_before_b_heard(a, b, keep)
    b.screening.decide("S1", "b", False)
    b.codings.replace("S1", [Annotation("S1", name) for name in ("Design", "FieldStudies")])
    sync(a, b)
    assert [clash.about for clash in b.history.clashes()] == ["which of two papers has this id"]
    if keep:
        with pytest.raises(DileoError, match="not kept"):
            a.history.settle(None)
    a.history.settle(keep and settled.id)
    assert (a.papers.get("S1").title, classes(a, "S1")) == ("Cats", {"Design"})
    assert decisions(a) == [("S1-2", "b", False)] * (keep is None)
    if keep is None:
        assert classes(a, "S1-2") == {"Design", "FieldStudies"}
    assert (a.history.clashes(), a.validate().violations) == ([], [])


def test_late_work_on_the_paper_that_kept_its_id_is_no_clash(pair, tmp_path):
    a, b = pair
    a.papers.add(Paper("S1", "Cats"))
    c = clone(a, tmp_path / "c")
    b.papers.add(Paper("S1", "Dogs"))
    sync(a, b)
    a.history.settle(None)
    c.screening.decide("S1", "c", True)
    sync(a, b, c)
    assert (a.history.clashes(), decisions(a)) == ([], [("S1", "c", True)])


def test_late_work_goes_to_its_own_paper_of_three(pair, tmp_path):
    a, b = pair
    c = clone(a, tmp_path / "c")
    for study, title in ((a, "Cats"), (b, "Dogs"), (c, "Fish")):
        study.papers.add(Paper("S1", title))
        if study is not a:
            send(change_files(study), study, a)
    a.history.settle(None)
    b.screening.decide("S1", "b", True)
    c.screening.decide("S1", "c", False)
    sync(a, b, c)
    a.history.settle(None)
    assert [(a.papers.get(p).title, rater) for p, rater, _ in decisions(a)] == [
        ("Dogs", "b"),
        ("Fish", "c"),
    ]


@pytest.mark.parametrize("by_both", [False, True])
def test_a_sheet_imported_again_does_not_undo_another_copys_correction(pair, write, by_both):
    a, b = pair
    sheet = "id,title,venue,Goals\np1,One,{},{}\n"
    a.import_files(write("first.csv", sheet.format("JDCL", "Design")))
    sync(a, b)
    a.import_files(write("a.csv", sheet.format("JDCL", "Documentation")))
    b.papers.correct("p1", venue="JCDL")
    corrected = b.history.list()[0].id
    if by_both:
        a.papers.correct("p1", venue="JCDL")
    sync(a, b)
    assert [clash.about for clash in a.history.clashes()] == ["its publicationName"] * (not by_both)
    if not by_both:
        a.history.settle(corrected)
    assert not any("JDCL" in quad[2] for quad in quads(a) if not quad[3])
    assert (a.papers.get("p1").venue, classes(a)) == ("JCDL", {"SurveyStudies", "Documentation"})


def test_keeping_both_brings_back_nothing_that_was_only_corrected(pair):
    a, b = pair
    a.codings.replace("p1", [Annotation("p1", "FieldStudies")])
    b.codings.add([Annotation("p1", "ExpertStudies")])
    sync(a, b)
    a.history.settle(None)
    assert classes(a) == {"FieldStudies", "ExpertStudies"}


def test_a_quote_on_the_same_class_in_another_group_is_no_clash(pair):
    a, b = pair
    first, second = (Annotation("p2", "Design", group=group) for group in ("e1", "e2"))
    a.codings.add([first, second])
    sync(a, b)
    a.codings.remove([first])
    b.codings.add([Quote(second, "we designed")])
    sync(a, b)
    assert a.history.clashes() == []


@pytest.mark.parametrize("keep", ["a", "b", None])
@pytest.mark.parametrize(
    "built",
    [
        Quote(Annotation("p1", "SurveyStudies"), "we asked"),
        Annotation("p1", "Record", "hasPerformed", "SurveyStudies"),
    ],
)
def test_a_quote_or_link_on_a_class_that_another_copy_removed_clashes(pair, built, keep):
    a, b = pair
    a.codings.add([built], by="a")
    b.codings.remove([Annotation("p1", "SurveyStudies")], by="b")
    held = set(a.codings.records("p1"))
    sync(a, b)
    assert [clash.about for clash in a.history.clashes()] == ["the accepted coding of Means"]
    a.history.settle(keep)
    if keep == "b":
        assert not any("Survey" in term or "asked" in term for q in quads(a) for term in q)
    else:
        assert set(a.codings.records("p1")) == held
    assert (a.history.clashes(), a.validate().violations) == ([], [])


def test_a_link_to_a_class_that_another_copy_only_added_to_is_no_clash(pair):
    a, b = pair
    a.codings.add([Annotation("p1", "Record", "hasPerformed", "SurveyStudies")])
    b.codings.add([Annotation("p1", "FieldStudies")])
    sync(a, b)
    assert a.history.clashes() == []


def test_after_opposite_settlements_both_answers_can_still_be_kept(pair):
    a, b = pair
    a.codings.replace("p1", [Annotation("p1", "FieldStudies")], by="a")
    b.codings.replace("p1", [Annotation("p1", "ExpertStudies")], by="b")
    sync(a, b)
    a.history.settle("a")
    b.history.settle("b")
    sync(a, b)
    a.history.settle(None)
    assert classes(a) == {"FieldStudies", "ExpertStudies"}


@pytest.mark.parametrize("paper", ["p1", "p2"])
def test_undoing_a_merge_for_either_paper_brings_both_back(pair, paper):
    a, _ = pair
    a.screening.decide("p1", "x", True)
    before = quads(a)
    a.papers.duplicates.merge("p2", "p1")
    a.history.undo(paper=paper)
    assert quads(a) == before


def test_copies_that_are_invalid_together_are_not_published(pair, tmp_path):
    a, b = pair
    a.engineering.rename("Design", "Designing")
    b.codings.add([Annotation("p2", "Design")])
    sync(a, b)
    with pytest.raises(InvalidDataError):
        a.publish(tmp_path / "deposit")


def test_a_published_copy_has_no_trace_of_a_removed_paper(demo, tmp_path):
    def published(name):
        return "".join(path.read_text("utf-8") for path in demo.publish(tmp_path / name))

    run = demo.runs.get()
    paper = run.patterns[0].papers[0]
    assert f"<{run.iri}>" in published("before")
    demo.papers.remove(paper)
    after = published("after")
    assert paper.rpartition("/")[2] not in after and f"<{run.iri}" not in after


def test_a_title_spelt_in_two_ways_is_still_one_paper(pair):
    for study, title in zip(pair, ("Cats in libraries", "Cats in librarys"), strict=True):
        study.papers.add(Paper("S1", title))
    sync(*pair)
    assert [clash.about for clash in pair[0].history.clashes()] == ["its title"]


def test_other_facets_keywords_and_quotes_do_not_clash(pair):
    for study, name in zip(pair, ("Design", "FieldStudies"), strict=True):
        study.codings.add([Annotation("p2", name), Quote(Annotation("p1", "SurveyStudies"), name)])
        study.keywords.add("p2", name)
    sync(*pair)
    assert pair[0].history.clashes() == []
    assert classes(pair[0], "p2") == {"Design", "FieldStudies"}


def test_no_result_comes_of_a_clash_and_other_work_does_not_settle_it(pair, tmp_path, monkeypatch):
    a, b = pair
    for who, study, name in (("a", a, "FieldStudies"), ("b", b, "ExpertStudies")):
        monkeypatch.setenv("DILEO_USER", who)
        study.codings.add([Annotation("p2", name)])
    link = Annotation("p2", "Record", "hasPerformed", "ExpertStudies")
    b.codings.add([link, Quote(Annotation("p2", "ExpertStudies"), "we asked experts")])
    sync(a, b)
    a.codings.add([Annotation("p2", "Design")])
    for result in (a.describe, a.runs.mine, a.adjudication.agreement, lambda: a.publish(tmp_path)):
        with pytest.raises(InvalidDataError, match="clash"):
            result()
    a.history.settle("a")
    assert {each[1:4] for each in a.codings.get("p2")} == {
        (name, None, None) for name in ("FieldStudies", "Record", "Design")
    }
    assert not any("experts" in quad[2] for quad in quads(a))
    assert len(a.describe().papers) == 2


def test_work_on_a_paper_that_another_copy_removed_is_kept(pair):
    a, b = pair
    a.papers.remove("p1")
    b.screening.decide("p1", "b", True)
    sync(a, b)
    [clash] = a.history.clashes()
    assert clash.about == "whether the paper stays"
    a.history.settle("b")
    assert (a.papers.get("p1").title, classes(a)) == ("One", {"SurveyStudies"})
    assert decisions(a) == [("p1", "b", True)]


@pytest.mark.parametrize("keep", ["b", None])
def test_keeping_a_paper_that_another_copy_merged_takes_the_merge_back(pair, keep):
    a, b = pair
    a.papers.duplicates.merge("p2", "p1", by="a")
    b.screening.decide("p1", "b", True)
    theirs = quads(b)
    sync(a, b)
    a.history.settle(keep)
    assert {q for q in quads(a) ^ theirs if not is_bookkeeping(q)} == set()


def test_a_file_that_both_import_under_different_names_counts_once(pair, write):
    for study, name in zip(pair, ("scopus.ris", "scopus (1).ris"), strict=True):
        study.import_files(write(name, "TY  - JOUR\nTI  - Cats in libraries\nER  - \n"))
    flow = pair[1].screening.flow()
    sync(*pair)
    assert pair[0].screening.flow() == flow


def test_changes_that_vanish_are_told_of(pair, dileo):
    a, _ = pair
    change_files(a)[-1].unlink()
    assert "no longer in history" in dileo("-C", a.folder, "papers").stderr


def test_a_server_sees_files_arrive(pair, serve):
    a, b = pair
    url, ask = serve(a.folder).url, {"query": "ASK { ?paper dcterms:title 'Late' }"}
    assert not httpx.get(f"{url}/sparql", params=ask, timeout=60).json()["boolean"]
    b.papers.add(Paper("late", "Late"))
    sync(a, b)
    assert httpx.get(f"{url}/sparql", params=ask, timeout=60).json()["boolean"]
    assert "Late" in httpx.get(f"{url}/papers", timeout=60).text


@pytest.mark.parametrize("lost", ["", "store/current", "store/data-*/CURRENT"])
def test_the_store_is_safe_to_delete(pair, lost):
    a, _ = pair
    before, local = quads(a), a.workspace.local
    next(local.glob(lost)).unlink() if lost else shutil.rmtree(local)
    assert quads(Study(a.folder)) == quads(a) == before


def test_a_study_on_a_server_shares_its_history(oxigraph, tmp_path):
    a = Study.create(tmp_path / "a", store=oxigraph)
    b = clone(a, tmp_path / "b")
    a.papers.add(*(Paper(f"p{n}", f"Title {n}") for n in range(50)))
    b.papers.remove("p1")
    assert a.history.list() == b.history.list()
    a.history.undo()
    held = quads(b)
    assert b.papers.count() == 50
    b.settings.path.write_text(b.settings.path.read_text().partition("[store]")[0])
    assert quads(Study(b.folder)) == held  # should the server be lost


def test_a_half_copied_file_is_fetched_again_from_the_server(oxigraph, tmp_path):
    a = Study.create(tmp_path / "a", store=oxigraph)
    a.papers.add(Paper("p1", "One"))
    shutil.copytree(a.folder, tmp_path / "b")
    [file] = (tmp_path / "b").glob("history/000/*")
    whole = file.read_bytes()
    os.truncate(file, 100)
    assert Study(tmp_path / "b").history.list() == a.history.list()
    assert file.read_bytes() == whole
