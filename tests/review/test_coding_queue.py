from dileo import Annotation, NoAnswer, Quote, Study
from dileo.model.records import Paper
from dileo.readers.tables import read_tables


def test_the_queue_follows_screening_coding_and_undo(tmp_path):
    study = Study.create(tmp_path / "study")
    study.papers.add(*map(Paper, "abcd"))
    queue = study.coding_queue
    assert [queue.next(after=paper) for paper in ("", "a", "d")] == ["a", "b", "a"]
    study.screening.decide("c", "x", include=True)
    study.screening.decide("d", "x", include=False)
    assert [queue.next(after=paper) for paper in ("", "c")] == ["c", "a"]
    study.codings.add([Annotation("c", "Design"), NoAnswer("a", "Goals", "nothing applies")])
    assert (queue.next(), queue.next(after="b"), queue.next("coder")) == ("b", "b", "c")
    study.papers.remove("b")
    assert queue.next() is None
    study.history.undo()
    assert queue.next() == "b"


def test_a_study_with_two_reports_is_offered_once(tmp_path):
    study = Study.create(tmp_path / "study")
    study.papers.add(Paper("article"), Paper("preprint"))
    study.papers.duplicates.link("article", "preprint")
    assert study.coding_queue.waiting() == ["article"]
    study.codings.add([Annotation("article", "Design")])
    assert (study.coding_queue.next(), study.coding_queue.waiting()) == (None, [])


def test_a_whole_coding_is_replaced_with_its_quotes(tmp_path):
    codings, design = Study.create(tmp_path / "study").codings, Annotation("p", "Design")
    kept = Quote(design, "We designed it", page=2, by="a")
    codings.add([kept, Quote(design, note="unsure"), NoAnswer("p", "Means", "not reported")])
    codings.replace("p", [design, kept, Quote(design, note="sure")], by="b", whole=True)
    assert codings.records("p") == {design, kept, Quote(design, note="sure", by="b")}
    seen = codings.version("p")
    codings.replace("p", [design, kept], whole=True)
    assert codings.version("p") != seen


def test_a_random_sample_is_offered_first_and_in_the_order_drawn(tmp_path):
    study = Study.create(tmp_path / "study")
    study.papers.add(*(Paper(f"p{n}") for n in range(40)))
    queue, blind = study.coding_queue, study.seen_by("a")
    assert queue.next() == blind.coding_queue.next("a") == "p0"
    drawn = study.estimates.draw(12)
    assert drawn != sorted(drawn)
    assert queue.waiting()[:12] == drawn
    assert [blind.coding_queue.next("a", after) for after in ("", *drawn[:-1])] == drawn
    study.engineering.write_template(tmp_path / "codes.xlsx")
    assert read_tables(tmp_path / "codes.xlsx")[0].column(0)[:12] == drawn
    paper = ""
    for _ in range(10):
        study.codings.add([Annotation(paper := queue.next(after=paper), "Design")])
    assert set(study.estimates.estimate().sampled.papers) == set(drawn[:10])
    outside = min({f"p{n}" for n in range(40)} - {*drawn})
    assert queue.next(after=outside) == queue.next(after=drawn[11]) == drawn[10]
