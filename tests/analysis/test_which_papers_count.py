import pytest
from lxml import html

from dileo import Annotation, Paper
from dileo.model.records import NoAnswer


@pytest.fixture
def screened(study, tmp_path):
    """Of each of in and out, one paper is coded and one is not; one waits, and one has no class."""
    names = "in", "in-uncoded", "out", "out-uncoded", "unscreened", "none"
    study.papers.add(*(Paper(name, f"Title {name}", 2020) for name in names))
    study.codings.add(
        [
            *(Annotation(id, "Measure", "hasPerformed", "FieldStudies") for id in ("in", "out")),
            Annotation("out", "Design"),
            NoAnswer("none", "Means", "nothing applies"),
        ]
    )
    for name in set(names) - {"unscreened"}:
        study.screening.decide(name, "a", include=not name.startswith("out"))
    return study


def test_every_query_and_command_counts_the_same_papers(screened):
    def rows(name, **parameters):
        return screened.query(name, **parameters).rows

    means = {"class": "Means"}
    assert [row[-1] for row in rows("class-counts")] == [1, 1]
    assert [row[-1] for row in rows("link-counts")] == [1]
    assert [row[-1] for row in rows("co-occurring", **{"class": "Measure"})] == [1]
    assert rows("by-year", **means) == [(2020, 1)]
    assert [row[0] for row in rows("papers-with", **means)] == ["in"]
    assert rows("lacking", facet="Dimensions") == [("in",)]
    assert [row[0] for row in rows("uncoded")] == ["in-uncoded", "unscreened"]
    unused = {row[1].rpartition("#")[2] for row in rows("unused-classes")}
    assert "Design" in unused and "Measure" not in unused
    [year] = screened.insights.trends("Measure")[0].years
    description = screened.describe()
    assert (year.papers, year.total) == (1, 2) == (1, description.axis("Activity").of)
    assert list(description.papers) == ["in", "in-uncoded", "none"]


def test_the_codebook_counts_the_same_papers(screened, tmp_path):
    screened.engineering.write_codebook(path := tmp_path / "codebook.html")
    page = html.fromstring(path.read_text("utf-8"))
    counts = {
        name: page.xpath(f"normalize-space(//tr[@id='term-{name}']/td[@class='number'])")
        for name in ("Measure", "Design")
    }
    assert counts == {"Measure": "1", "Design": "unused"}


@pytest.mark.slow
def test_many_papers_are_left_out_in_any_store(study, tmp_path):
    lines = (f"p{n},a,{'exclude' if n else 'include'}\n" for n in range(1500))
    (tmp_path / "votes.csv").write_text("paper,rater,decision\n" + "".join(lines), "utf-8")
    study.papers.add(*(Paper(f"p{n}") for n in range(1500)))
    study.import_files(tmp_path / "votes.csv")
    assert [row[0] for row in study.query("uncoded").rows] == ["p0"]
    assert len(study.query("unused-classes").rows) == 21


@pytest.mark.parametrize("store", [None])
def test_an_export_of_the_included_has_no_trace_of_the_others(screened, dileo, tmp_path):
    for name in ("papers.bib", "papers.csv", "codes.tsv", "all.nq", "all.ttl"):
        dileo("-C", screened.folder, "export", tmp_path / name, "--included")
        text = (tmp_path / name).read_text("utf-8")
        assert "in" in text and not any(
            trace in text for trace in ("Title out", "paper:out", "\nout\t", "unscreened")
        )
    assert (tmp_path / "papers.bib").read_text("utf-8").count("@") == 3
    dileo("init", tmp_path / "copy")
    dileo("-C", tmp_path / "copy", "import", tmp_path / "all.nq")
    assert dileo("-C", tmp_path / "copy", "describe", "--json")["papers"] == 3
