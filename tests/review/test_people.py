import pytest

from dileo import Annotation, DileoError


def test_a_name_is_one_person_and_a_mistyped_paper_is_an_error(demo):
    paper = demo.papers.ids()[0]
    for name in ("A Lee", "A Lee ", "a  lee"):
        demo.codings.add([Annotation(paper, "Design")], coder=name)
    demo.screening.decide(paper, " a LEE", include=True)
    assert demo.codings.coders() == ["A Lee", "model-a", "model-b"]
    assert "A Lee" in demo.screening.raters()
    with pytest.raises(DileoError, match="typo"):
        demo.codings.get("typo")
