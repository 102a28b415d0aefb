from dataclasses import replace

import bibtexparser
import pytest
import rispy
from hypothesis import given
from hypothesis import strategies as st

from dileo.exchange.bibliographies import write_bibliography
from dileo.model.records import Paper
from dileo.readers.tables import read_table
from dileo.readers.tidy import read_tidy

PAPER = Paper(
    "Lee2020",
    title="Maps & charts: 100% of {it}",
    year=2020,
    abstract="It costs $5 -- or ~6.",
    doi="10.1000/a_b",
    authors=("Müller, Ann", "Barnes and Noble"),
    venue="Shelves",
    volume="3",
    issue="1",
    pages="1-9",
    url="https://example.org/~a?b=c%20d",
    kind="conference",
    keywords=("maps, old",),
)
texts = st.text("ab é{}\\$%&#_^~-`'\"@,=", min_size=1).map(
    lambda text: " ".join(f"x{text}".split())
)


@pytest.mark.parametrize("suffix", [".bib", ".ris"])
@given(title=texts)
def test_what_is_written_is_read_back(read, tmp_path_factory, suffix, title):
    path, paper = (
        tmp_path_factory.getbasetemp() / f"out{suffix}",
        replace(PAPER, id="x", title=title),
    )
    write_bibliography([paper, PAPER], path)
    assert [row.paper for row in read(path).papers] == [paper, PAPER]


def test_csv_is_a_papers_sheet(tmp_path):
    papers = [PAPER, Paper("p2", "=1+1")]
    write_bibliography(papers, tmp_path / "out.csv")
    assert ",=1+1" not in (tmp_path / "out.csv").read_text(encoding="utf-8")
    assert [row.paper for row in read_tidy(read_table(tmp_path / "out.csv")).papers] == papers


def test_other_programs_read_the_files_and_text_cannot_add_a_record(tmp_path):
    papers = [Paper("a b", "x}}\n@misc{y,"), Paper("A,b", "x\nER  - \nTY  - JOUR"), PAPER]
    write_bibliography(papers, tmp_path / "out.bib")
    write_bibliography(papers, tmp_path / "out.ris")
    library = bibtexparser.parse_file(str(tmp_path / "out.bib"))
    assert [entry.key for entry in library.entries] == ["a_b", "A_b-2", "Lee2020"]
    records = rispy.load(tmp_path / "out.ris", encoding="utf-8")
    assert [record["id"] for record in records] == ["a b", "A,b", "Lee2020"]
