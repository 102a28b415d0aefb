"""The protocol, the two stages, and the flow that they give."""

import datetime
import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo import Study
from dileo.core.history.migration import adopt_store
from dileo.model.errors import DileoError, InvalidDataError
from dileo.model.records import Paper
from dileo.report.figures.prisma import flow_diagram
from dileo.review.protocol import Plan, Raters, Search
from dileo.review.screening import Decision
from dileo.review.screening.flow import count_flow
from dileo.review.screening.outcomes import Outcomes

BOTH = """paper,rater,stage,decision,reason
p0,a,abstract,exclude,Off topic
p1,a,Title/Abstract,include,
p2,a,abstract,include,
p3,a,abstract,maybe,
p4,a,abstract,include,
p5,a,abstract,include,
p1,a,full text,include,
p2,a,Full-text,exclude,no evaluation
p3,a,full text,include,
p4,a,full text,Not retrieved,
"""


@pytest.fixture
def papers(study):
    study.papers.add(*(Paper(f"p{n}", f"Paper {n}") for n in range(7)))


def test_a_cross_check_reopens_nothing(study, load):
    load(
        "a.csv",
        "paper,a\n" + "".join(f"p{n},{'in' if n < 30 else 'ex'}clude\n" for n in range(100)),
    )
    study.screening.decide("p0", "b", True)
    flow = study.screening.flow()
    assert (flow.included, flow.excluded, flow.pending) == (30, 70, 0)
    assert len(study.screening.excluded()) == 70

    study.protocol.set_raters(1, cross_check=0.2)
    sample = {paper.id for paper in study.screening.next("b", 100)}
    assert 10 < len(sample) < 30
    assert sample == {p for p, status in study.screening.status().items() if status == "pending"}
    study.protocol.set_raters(2)
    assert study.screening.flow().pending == 99
    study.protocol.set_raters(1)
    assert study.screening.next("b") == []


def test_two_stages_give_one_flow_and_one_set_of_papers(study, papers, load, run):
    study.protocol.add("reason", "No evaluation")
    load("both.csv", BOTH)
    status = run("screen", "status", "--json")
    assert status["stages"] == {
        "abstract": {
            "entered": 7,
            "not_retrieved": 0,
            "waiting": 1,
            "excluded": 1,
            "passed": 5,
            "reasons": {"Off topic": 1},
        },
        "full text": {
            "entered": 5,
            "not_retrieved": 1,
            "waiting": 1,
            "excluded": 1,
            "passed": 2,
            "reasons": {"No evaluation": 1},
        },
    }
    assert study.screening.included() == {"p1", "p3"}
    assert study.screening.excluded() == {"p0", "p2", "p4", "p5"}
    assert "p5" in [paper.id for paper in study.screening.next("a", 9, "full text")]
    assert "Full text not retrieved" in run("screen", "status").stdout
    assert "we could not retrieve 1" in status["methods"]


@pytest.mark.slow
def test_any_earlier_decision_can_be_changed(study, papers, load, run):
    load("both.csv", BOTH)
    run("screen", "decide", "p1", "exclude", "--rater", "a")
    run("screen", "decide", "p4", "include", "--rater", "a", "--stage", "full-text")
    run("screen", "decide", "p5", "not-retrieved", "--rater", "a")
    assert study.screening.included() == {"p3", "p4"}
    assert study.screening.flow().stages["abstract"].excluded == 2
    run("screen", "undo", "p2", "--rater", "a", "--stage", "full text")
    assert [d["stage"] for d in run("screen", "decisions", "p2", "--json")] == ["abstract"]


@pytest.mark.slow
def test_the_sheet_of_both_stages_comes_back_unchanged(study, papers, load, tmp_path):
    load("both.csv", BOTH)
    study.screening.write_sheet(tmp_path / "all.csv")
    again = study.import_files(tmp_path / "all.csv")
    assert (again.decisions, again.changed, again.problems) == (10, False, [])
    study.screening.write_sheet(tmp_path / "b.csv", "b", "full text")
    load("b.csv", (tmp_path / "b.csv").read_text().replace(",b,,", ",b,no,"))
    assert {d.stage for d in study.screening.decisions(rater="b")} == {"full text"}


def test_a_column_for_each_stage(study, load):
    load("s.csv", "paper,Ann (abstract),Ann (full text)\np1,include,exclude\np2,exclude,\n")
    found = [(d.paper, d.rater, d.stage) for d in study.screening.decisions()]
    assert found == [
        ("p1", "Ann", "abstract"),
        ("p1", "Ann", "full text"),
        ("p2", "Ann", "abstract"),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [("include,fulltxt", "is no stage"), ("not retrieved,abstract", "only a full text")],
)
def test_a_wrong_stage_is_refused(load, row, message):
    with pytest.raises(InvalidDataError, match=message):
        load("s.csv", f"paper,rater,decision,stage\np1,a,{row}\n")


def test_a_maybe_waits_unless_its_full_text_will_be_read(study, papers):
    screening = study.screening
    screening.decide("p0", "a", "maybe")
    screening.decide("p1", "a", "maybe")
    screening.decide("p1", "b", False)
    assert screening.status() == {"p0": "pending", "p1": "conflict"}
    study.protocol.set_raters(1, "full text")
    assert [paper.id for paper in screening.next("a", 9, "full text")] == ["p0"]


def test_with_only_exclusions_at_full_text_the_others_stay_included(study, papers, load):
    load("s.csv", "paper,a\np0,include\np1,include\n")
    study.screening.decide("p0", "a", False, "Too short", "full text")
    assert study.screening.included() == {"p1"}


@pytest.mark.slow
def test_the_protocol_is_kept_and_names_the_sources(study, load, run, tmp_path):
    load("a.ris", "TY  - JOUR\nTI  - Maps\nDO  - 10.1/a\nER  -\n")
    load("b.ris", "TY  - JOUR\nTI  - Maps\nDO  - 10.1/A\nER  -\nTY  - JOUR\nTI  - Tapes\nER  -\n")
    run("protocol", "include", "Has users", "In English")
    run("protocol", "exclude", "A poster")
    run(
        "protocol",
        "search",
        "Scopus",
        "--query",
        '"a" OR b',
        "--date",
        "2024-05-01",
        "a.ris",
    )
    study.protocol.add_search("Citations", None, datetime.date(2024, 6, 1), ["b.ris"], other=True)
    run("protocol", "raters", "1", "--cross-check", "0.25")
    run("protocol", "remove", "a poster")
    searches = [
        Search("Scopus", '"a" OR b', "2024-05-01", ("a.ris",)),
        Search("Citations", None, "2024-06-01", ("b.ris",), other=True),
    ]
    plan = Plan(["Has users", "In English"], [], [], searches, {"abstract": Raters(0.25)})
    assert study.protocol.get() == plan
    flow = study.screening.flow()
    assert (flow.databases.sources, flow.other_methods.sources) == ({"Scopus": 1}, {"Citations": 2})
    assert (flow.databases.duplicates, flow.other_methods.duplicates) == (0, 1)
    run("screen", "diagram", tmp_path / "flow.pdf")
    assert (tmp_path / "flow.pdf").read_bytes().startswith(b"%PDF")
    run("screen", "diagram", tmp_path / "flow.svg")
    assert "via other methods" in (tmp_path / "flow.svg").read_text(encoding="utf-8")
    with pytest.raises(DileoError, match="has no criterion"):
        study.protocol.remove("A poster")

    study.export(tmp_path / "all.nq")
    copy = Study.create(tmp_path / "copy")
    copy.import_files(tmp_path / "all.nq")
    assert copy.protocol.get() == plan


@pytest.mark.slow
def test_linked_reports_count_once(study, papers, load, run):
    load("s.csv", "paper,a\np0,include\np1,include\np2,include\np3,include\n")
    run("duplicates", "link", "p1", "p0")
    run("duplicates", "link", "p1", "p2")
    screening, flow = study.screening, study.screening.flow()
    assert (screening.included(), flow.included, flow.studies) == ({"p1", "p3"}, 4, 2)
    load("c.csv", "paper,class\np2,Design\n")
    assert screening.excluded() == {"p0", "p1"}
    screening.decide("p2", "a", False)
    assert screening.included() == {"p1", "p3"}
    run("duplicates", "unlink", "p1")
    assert study.papers.duplicates.linked() == [["p0", "p2"]]


votes = st.sampled_from([(True, None), (False, None), (True, "maybe"), (False, "not retrieved")])
keys = st.tuples(
    st.sampled_from("pqrstu"),
    st.sampled_from(["a", "b", "consensus"]),
    st.sampled_from(["abstract", "full text"]),
)


@given(st.dictionaries(keys, votes, min_size=1), st.sampled_from([0, 0.5, 1]))
def test_whatever_is_decided_the_boxes_add_up(given_votes, share):
    decisions = {}
    for (paper, rater, stage), (include, qualifier) in given_votes.items():
        qualifier = None if (stage, qualifier) == ("abstract", "not retrieved") else qualifier
        reason = None if include or rater == "a" else f"<{rater}>"
        decision = Decision(paper, rater, include, reason, "", stage, qualifier)
        decisions.setdefault(paper, []).append(decision)
    outcomes = Outcomes(decisions, Plan(raters={"abstract": Raters(share)}))
    flow = count_flow(outcomes, {paper: ["a.ris", "b.ris"] for paper in "pqrstuv"}, (), ())
    assert flow.unscreened + flow.pending + flow.conflicts + flow.excluded + flow.included == 7

    title = unescape(re.search("<title>Selection flow: (.*?)</title>", flow_diagram(flow, ()))[1])
    n = {words: int(count) for words, count in re.findall(r"(\w[^;]*) \(n = (\d+)\)", title)}
    assert min(n.values()) >= 0
    left = n["Records identified"] - n["Duplicates removed"] - n["Records not screened"]
    assert left == n["Records screened"]
    left -= n["Records excluded"] + n.get("Awaiting a decision", 0)
    if flow.full_texts:
        assert left == n["Reports sought for retrieval"]
        left -= n["Reports not retrieved"] + n.get("Awaiting assessment", 0)
        assert left == n["Reports assessed for eligibility"]
        left -= n["Reports excluded"]
    assert left == n["Reports of included studies"] == flow.included
    for stage in flow.stages.values():
        parts = stage.not_retrieved, stage.waiting, stage.excluded, stage.passed
        assert sorted(paper for part in parts for paper in part.papers) == sorted(
            stage.entered.papers
        )


def test_the_stopping_rule_holds_only_in_the_ranked_order(study, load, run, tmp_path):
    from dileo_mining.screening.stopping import p_value

    topics = ["usability test of a search interface"] * 4 + ["storage of files on tape"] * 26
    study.papers.add(*(Paper(f"p{n}", f"{topic}, site {n}") for n, topic in enumerate(topics)))
    screening = study.screening
    screening.decide("p0", "a", True)
    load("s.csv", "paper,a\np29,exclude\n")
    assert "does not apply" in run("screen", "status").stdout

    [first] = run("screen", "next", "--rater", "a", "--json")
    run("screen", "decide", first["id"], "include", "--rater", "a")
    labels = [True]
    while not (stopping := screening.stopping(0.6)).may_stop:
        [paper] = screening.next("a")
        labels.append("usability" in paper.title)
        screening.decide(paper.id, "a", labels[-1])
    assert stopping.p_value == p_value([True, *labels], 29, 0.6) < 0.05
    assert (len(stopping.found), stopping.in_order) == (4, len(labels))
    assert f"after {len(labels) + 2} of 30 records" in stopping.methods
    assert not run("screen", "status", "--json")["stopping"]["may_stop"]

    screening.decide(paper.id, "a", True)  # a changed decision keeps its place
    assert screening.stopping(0.6).found[-1] == len(labels) + 2
    run("screen", "diagram", tmp_path / "curve.svg", "--curve")
    study.papers.add(Paper("late", "A late arrival"))
    assert "papers were added" in screening.stopping().advice


@pytest.mark.parametrize("name", ["out.csv", "out.ris", "out.bib", "out.tsv", "out.nq", "out.ttl"])
@pytest.mark.slow
def test_an_export_of_the_included_papers(study, papers, load, run, tmp_path, name):
    load("c.csv", "paper,class\n" + "".join(f"p{n},Design\n" for n in range(7)))

    def exported():
        run("export", tmp_path / name, "--included")
        return set(re.findall(r"\bp\d\b", (tmp_path / name).read_text(encoding="utf-8")))

    assert len(exported()) == 7
    load("both.csv", BOTH)
    assert exported() == {"p1", "p3"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["all.csv", "again.ris", "all.bib"])
def test_all_papers_go_out_with_their_decisions_and_come_back(
    study, papers, load, run, tmp_path, name
):
    load("both.csv", BOTH)
    run("export", tmp_path / "all.ris", "--decisions")
    assert "N1  - Screening: exclude, abstract, Off topic" in (tmp_path / "all.ris").read_text()
    run("export", tmp_path / name, "--decisions")
    copy = Study.create(tmp_path / "copy")
    told = [problem.message for problem in copy.import_files(tmp_path / name).problems]
    # Only the outcome comes back; each rater's decisions are in the notes.
    assert told == (["the column 'notes' is not read"] if name == "all.csv" else [])
    assert (copy.papers.count(), copy.screening.included()) == (7, {"p1", "p3"})
    assert copy.screening.flow().reasons == study.screening.flow().reasons


@pytest.mark.parametrize(("second", "status"), [(2, "pending"), (1, "excluded")])
def test_an_old_studys_papers_still_wait_unless_it_had_a_cross_check(study, load, second, status):
    rows = (f"p{n},exclude,{'exclude' * (n < second)}\n" for n in range(3))
    load("old.csv", "paper,a,b\n" + "".join(rows))
    workspace = study.screening._workspace
    with workspace.session():
        adopt_store(workspace.db, workspace.journal)
        assert study.screening.status()["p2"] == status
