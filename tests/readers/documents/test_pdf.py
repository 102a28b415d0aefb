import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo.model import limits
from dileo.model.errors import DileoError
from dileo.readers.documents import pdf as pdf_reader
from dileo.readers.documents import read_documents
from dileo_mining.text.definitions import find_definitions

LOCKED = (
    f"/ID [<{'ab' * 16}> <{'ab' * 16}>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 "
    f"/O <{'12' * 32}> /U <{'34' * 32}> >>"
)


@pytest.fixture(scope="module")
def article(pdf):
    def page(number, *lines):
        return [("Journal of Logs", 800, 8, "R"), *lines, (f"Page {number}", 30, 8, "R")]

    return pdf(
        page(
            1,
            ("Reading search logs", 740, 20, "R"),
            ("1 Introduction", 700, 10, "B"),
            ("Most servers keep a log of every request, and so the eval-", 688, 10, "R"),
            ("uation of a digital library can begin from what its users", 676, 10, "R"),
        ),
        page(
            2,
            ("really did when they came to it with a question in mind.", 760, 10, "R"),
            ("Session", 720, 10, "B"),
            ("A sequence of queries that one user sends without a pause.", 708, 10, "R"),
            ("References", 670, 10, "B"),
            ("[1] A. Lee. Search logs. In Proc. JCDL, 2004.", 658, 9, "R"),
        ),
    )


def test_an_article(read, spans, article):
    document = read("logs.pdf", article)
    assert document.text.split("\n\n") == [
        "Reading search logs",
        "1 Introduction",
        "Most servers keep a log of every request, and so the evaluation of a digital library can "
        "begin from what its users really did when they came to it with a question in mind.",
        "Session",
        "A sequence of queries that one user sends without a pause.",
    ]
    assert spans(document, "title") == ["Reading search logs"]
    assert spans(document, "heading") == ["1 Introduction", "Session"]
    assert spans(document, "page")[1].startswith("really did")
    assert "Journal of Logs" in document.set_aside and "A. Lee" in document.set_aside
    found = find_definitions(document)[-1]
    assert (found.term, found.type, found.page) == ("Session", "layout_def", 2)


def test_unreadable_pdfs_are_named_and_the_rest_is_read(tmp_path, pdf, article):
    files = {
        "no text": pdf([], []),
        "encrypted": pdf([("Secret", 700, 10, "R")], trailer=LOCKED),
        "broken": article[:40],
        "over the limit": pdf(*[[]] * (limits.PDF_PAGES + 1)),
        "good": article,
    }
    for name, content in files.items():
        (tmp_path / f"{name}.pdf").write_bytes(content)
    documents, problems = read_documents(tmp_path / f"{name}.pdf" for name in files)
    assert [document.id for document in documents] == ["good"]
    for cause, problem in zip(list(files)[:-1], problems, strict=True):
        assert cause in problem.message and cause in problem.where


@given(st.data())
def test_a_damaged_pdf_is_read_or_refused(article, choices):
    content = bytearray(article)
    for _ in range(3):
        content[choices.draw(st.integers(0, len(content) - 1))] = choices.draw(st.integers(32, 90))
    try:
        document = pdf_reader.read(bytes(content))
    except DileoError as error:
        assert "PDF" in str(error)
    else:
        assert all(0 <= span.start <= span.end <= len(document.text) for span in document.layout)


@pytest.mark.parametrize(
    ("name", "title", "heading", "mended", "aside"),
    [
        ("bmc_1752-2897-4-1", "Complications", "Methods", "not life-threatening", "Page 9 of 11"),
        ("hindawi_2010-157939", "Patient Exp", "2. Methods", "self-esteem", "Braunwald"),
        ("peerj-cs-118", "VESPA: Very", "DISCUSSION", "protein-coding", "118 2/16"),
    ],
)
def test_real_articles(data, spans, name, title, heading, mended, aside):
    (document,), _ = read_documents([data / "pdf" / f"{name}.pdf"])
    assert spans(document, "title")[0].startswith(title)
    assert heading in spans(document, "heading")
    assert mended in document.text
    assert aside in document.set_aside and aside not in document.text


def test_a_bold_label_after_a_short_line_begins_a_paragraph(data):
    (document,), _ = read_documents([data / "pdf" / "peerj-cs-118.pdf"])
    assert "Computational Biology\n\nKeywords Selective pressure" in document.text
