"""The queries behind the protocol, the stages and reimporting, on each kind of store."""

import pytest

RIS = "TY  - JOUR\nID  - {}\nTI  - Reading maps in {} archives\nPY  - 2020\nER  -\n"


@pytest.mark.slow
def test_a_small_review(study, write):
    study.documents.attach(
        [write("text.md", "# Reading maps in small archives\n\nWe read.")], lang="en"
    )
    whole = RIS.format("a", "small") + RIS.format("b", "large") + RIS.format("c", "old")
    study.import_files(write("a.ris", whole[:-20]))
    study.import_files(write("a.ris", whole))
    study.protocol.set_raters(1, "full text", cross_check=0.001)
    study.protocol.add_search("Citations", files=["a.ris"], other=True)
    for paper, decision in zip("abc", ("include", "include", "not retrieved"), strict=True):
        study.screening.decide(paper, "x", decision, stage="full text")
    study.papers.duplicates.link("a", "b")
    flow = study.screening.flow()
    assert (flow.other_methods.identified, flow.papers, flow.included) == (3, 3, 2)
    assert study.screening.included() == {"text"}
    assert study.protocol.get().raters["full text"].share == 0.001
