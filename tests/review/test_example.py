"""The model-labelled JCDL example."""

import pytest

from dileo import Study


@pytest.fixture
def example(tmp_path):
    return Study.demo(tmp_path / "demo")


def test_screening_and_both_codings(dileo, example):
    result = dileo("-C", example.folder, "agreement", "--json")
    assert round(result["cohen_kappa"]["value"], 3) == 0.874
    assert result["coding"]["coders"] == ["model-a", "model-b"]
    assert list(result["coding"]["facets"]) == ["Goals", "Dimensions", "Activity", "Means"]
    flow = example.screening.flow()
    assert (flow.papers, flow.included, flow.excluded) == (243, 135, 108)


def test_the_proceedings_fill_in_the_examples_papers(example, data):
    ids = example.papers.ids()
    imported = example.import_files(sorted((data / "jcdl").glob("*.bib")))
    assert (imported.papers, imported.problems, example.papers.count()) == (1405, [], 1405)
    assert all(paper.title and paper.abstract for paper in example.papers.get_many(ids).values())
