import csv
from collections import defaultdict
from importlib.resources import files

import pytest

from dileo import Study
from dileo.model.records import Annotation, Paper


@pytest.fixture(scope="module")
def links():
    """The example's links by paper, read straight from its sheet."""
    found = defaultdict(set)
    text = (files("dileo.exchange") / "example" / "annotations.csv").read_text("utf-8")
    for row in csv.DictReader(text.splitlines()):
        found[row["paper"]].add((row["subject"], row["object"]))
    return found


def having(links, *classes):
    return {paper for paper, pairs in links.items() if set(classes) <= set().union(*pairs)}


def test_plan_ranks_what_similar_papers_used(demo, dileo, links):
    plan = dileo("-C", demo.folder, "plan", "design", "Effectiveness", "--json")
    similar = having(links, "Design", "Effectiveness")
    assert plan["similar"] == len(similar)
    assert list(plan["facets"])[:2] == ["Activity", "Means"]
    supports = [choice["support"] for choice in plan["facets"]["Means"]]
    counted = [len(similar & having(links, *choice["steps"])) for choice in plan["facets"]["Means"]]
    assert supports == counted == sorted(counted, reverse=True)
    assert {paper["id"] for paper in plan["reading"]} <= similar
    assert "doi:10.1145/" in dileo("-C", demo.folder, "plan", "Design").stdout


def test_gaps_counts_the_coded_links(demo, dileo, links):
    for cell in dileo("-C", demo.folder, "gaps", "Activity", "Means", "--json")["cells"]:
        papers = sorted(p for p, pairs in links.items() if (cell["row"], cell["column"]) in pairs)
        assert (cell["papers"], cell["gap"]) == (papers, not papers)
    assert (
        "15 pairs that no paper has" in dileo("-C", demo.folder, "gaps", "Activity", "Means").stdout
    )


def test_trends_divide_the_coded_papers_by_year(demo, dileo, links):
    [trend] = dileo("-C", demo.folder, "trends", "Design", "--json")
    assert sum(year["total"] for year in trend["years"]) == len(links)
    assert sum(year["papers"] for year in trend["years"]) == len(having(links, "Design"))
    assert "95% interval" in dileo("-C", demo.folder, "trends", "Goals").stdout
    assert "Field studies (Means)" in dileo("-C", demo.folder, "trends").stdout


def test_a_wrong_name_gets_a_remedy(demo, dileo):
    assert "Design" in dileo("-C", demo.folder, "plan", "Desing", code=2).stderr
    assert "Goals, Dimensions" in dileo("-C", demo.folder, "gaps", "Design", "Means", code=2).stderr


def test_an_empty_study_has_empty_insights(dileo, tmp_path):
    dileo("init", tmp_path)
    assert "No coded paper has Design" in dileo("-C", tmp_path, "plan", "Design").stdout
    assert dileo("-C", tmp_path, "trends", "--json") == []
    assert "42 pairs" in dileo("-C", tmp_path, "gaps", "Activity", "Means").stdout


def test_insights_follow_the_study_as_it_changes(demo):
    def similar():
        return [paper.title for paper in demo.insights.plan("Report").reading]

    assert similar() == []
    demo.codings.add([Annotation("new", "Report"), Annotation("vague", "Goals")])
    assert (similar(), len(demo.insights.coded())) == ([None], 136)
    demo.papers.add(Paper("new", "A title"))
    assert similar() == ["A title"]
    demo.screening.decide("new", "consensus", include=False)
    assert similar() == []
    demo.screening.undo("consensus")
    assert similar() == ["A title"]
    demo.papers.remove("new")
    assert similar() == []


def test_a_class_that_an_edit_took_away_is_not_shown_as_unused(demo, dileo):
    file = demo.settings.ontology
    file.write_text(file.read_text().replace("LaboratoryStudies", "LabStudies"))
    refusal = dileo("-C", demo.folder, "gaps", "Activity", "Means", code=1)
    assert "the study is not valid" in refusal.stderr


def test_a_sheets_gaps_and_trends_use_labels_and_say_what_they_count(dileo, tmp_path):
    topics = [f"A rather long topic {letter}" for letter in "abcdefghijklm"]
    lines = [f"S{n},{2019 + n % 2},Tool,{topics[n % 13]}" for n in range(26)]
    lines += [f"S{n},{2019 + n % 2},Case study,{topics[n + 1]}" for n in range(4)]
    (sheet := tmp_path / "coding.csv").write_text(
        "\n".join(["ID,Year,Kind,Topic", *lines]), "utf-8"
    )
    study, _, _ = Study.from_sheet(sheet, tmp_path / "study")
    text = dileo("-C", study.folder, "gaps", "Kind", "Topic").stdout
    assert all(topic in text.partition("Each cell")[0] for topic in topics)
    assert "(1)" in text and "in different groups" in text and "kind." not in text
    assert "Case study (Kind)" in dileo("-C", study.folder, "trends").stdout
    assert "No pair of classes" in dileo("-C", study.folder, "gaps").stdout


def test_a_paper_that_answers_no_to_everything_is_in_the_total(dileo, tmp_path):
    cells = ["TRUE,FALSE", "FALSE,TRUE", "FALSE,FALSE", "FALSE,FALSE"]
    lines = (f"S{n},2020,{marks}" for n, marks in enumerate(cells))
    (sheet := tmp_path / "coding.csv").write_text(
        "\n".join(["ID,Year,Artifact,Benchmark", *lines]), "utf-8"
    )
    study, _, _ = Study.from_sheet(sheet, tmp_path / "study")
    [year] = study.insights.trends("Artifact")[0].years
    assert (year.papers, year.total) == (1, 4)
