import io
import json

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo.model import limits
from dileo.readers.documents import markup, plain, read_documents

REFERENCES = "[1] A. Lee. Search logs. In Proc. JCDL, 2004.\n[2] B. Kim. Metadata. ACM Press, 1999."


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("the eval-\nuation of it", "the evaluation of it"),
        ("an in-\r\nformation need", "an information need"),
        ("soft\xad\nware", "software"),
        ("since COVID-\n19 began", "since COVID-19 began"),
        ("an open-access, open-\naccess journal", "an open-access, open-access journal"),
        ("data, base, database, data-\nbase", "data, base, database, database"),
        ("first-\nand second-order, first", "first- and second-order, first"),
        ("Ein-\nund Ausgabe", "Ein- und Ausgabe"),
        ("in high dem-\nand today", "in high demand today"),
        ("the self-\nesteem", "the self-esteem"),
        ("no\xa0break", "no break"),
        ("Anglo-\nSaxon", "Anglo-Saxon"),
        ("e\ufb03cient cafe\u0301", "efficient café"),
    ],
)
def test_line_end_hyphens(written, mended):
    assert plain.read(written).text == mended


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_plain_text_keeps_its_structure(read, spans, end):
    lines = ["Search logs", "", "1. Introduction", "Logs are kept by", "most servers. They hold:"]
    lines += ["- queries", "- clicks", "", "Recall\tfound of all", "", "References", REFERENCES]
    document = read("logs.txt", end.join(lines))
    assert document.id == "logs"
    assert document.text.split("\n\n") == [
        "Search logs",
        "1. Introduction",
        "Logs are kept by most servers. They hold:",
        "queries",
        "clicks",
        "Recall\tfound of all",
    ]
    assert spans(document, "title") == ["Search logs"]
    assert spans(document, "heading") == ["1. Introduction"]
    assert spans(document, "item") == ["queries", "clicks"]
    assert spans(document, "cell") == ["Recall", "found of all"]
    assert "B. Kim" in document.set_aside


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("Search logs\n" + "Logs are kept by most servers. " * 6, ["Search logs"]),
        (
            "Search Logs of\nDigital Libraries\nCoder One\nAbstract\nDigital libraries keep logs.",
            ["Search Logs of Digital Libraries"],
        ),
        ("Logs are kept by servers in\nEurope and elsewhere.", []),
    ],
)
def test_a_title_without_a_blank_line(spans, text, titles):
    assert spans(plain.read(text), "title") == titles


def test_json_lines_are_unicode(tmp_path):
    path, text = tmp_path / "a.jsonl", '{"text": "a"}\n{"id": "", "text": "sieć"}\n'
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        path.write_text(text, encoding)
        assert [(d.id, d.text) for d in read_documents([path])[0]] == [
            ("a-1", "a"),
            ("a-2", "sieć"),
        ]
    path.write_text(text, "cp1250")
    assert "line 2 is not UTF-8" in read_documents([path])[1][0].message


def test_an_appendix_after_the_references_is_kept(read):
    document = read("a.md", f"Text.\n\n## Literatur\n\n{REFERENCES}\n\n## Anhang\n\nMore.")
    assert document.text == "Text.\n\nAnhang\n\nMore."


def test_prose_under_the_heading_references_is_kept(read):
    prose = "A reference is another name for a variable, and has been in the language since 1985."
    assert prose in read("a.md", f"# C++\n\n## References\n\n{prose}").text


def test_html(read, spans):
    document = read(
        "page.HTML",
        """<title>Site | Terms</title><style>p {}</style><nav>Home</nav><script>let x</script>
        <h1>Terms &amp; uses</h1><h2>Basics</h2><p>An <b>inverted</b> <i>index</i> maps<br>words.
        <ul><li><p>one</p><li>two</ul><p hidden>secret</p>
        <table><tr><td><p>Recall</p><td>found of all</table><dl><dt>Query<dd>a request</dl>""",
    )
    assert document.text.split("\n\n") == [
        "Terms & uses",
        "Basics",
        "An inverted index maps words.",
        "one",
        "two",
        "Recall\tfound of all",
        "Query\ta request",
    ]
    assert spans(document, "title") == ["Terms & uses"]
    assert spans(document, "emphasis") == ["inverted index"]
    assert spans(document, "item") == ["one", "two"]
    assert spans(document, "cell") == ["Recall", "found of all", "Query", "a request"]


def test_markdown_and_docx_give_the_same_document(read):
    word = docx.Document()
    word.add_heading("Sieć", 0)
    word.add_heading("Basics", 2)
    paragraph = word.add_paragraph("An ")
    paragraph.add_run("index").bold = True
    paragraph.add_run(" maps words.")
    word.add_paragraph("one", style="List Bullet")
    for cell, text in zip(word.add_table(1, 2).rows[0].cells, ("Term", "Meaning"), strict=True):
        cell.text = text
    word.save(content := io.BytesIO())
    markdown = "---\nauthor: a\n---\n# Sieć\n## Basics\nAn **index** maps\nwords.\n\n- one\n\n"
    assert read("a.docx", content.getvalue()) == read("a.md", markdown + "|Term|Meaning|\n|-|-|")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1250"])
def test_encodings(read, encoding):
    text = "Sieć neuronowa uczy się na przykładach, które są źródłem jej wiedzy o świecie."
    assert read("a.txt", text.encode(encoding)).text == text


def test_a_bad_json_line_is_named_and_the_rest_is_read(tmp_path):
    lines = ['{"id": 7, "text": "a\u2028b", "lang": "pt-BR"}', "", "{oops", '{"id": "x"}']
    lines += ["[" * 100_000, json.dumps({"Text": "No id."}), '{"text": "x", "lang": "xx"}']
    (path := tmp_path / "a.jsonl").write_text("\r\n".join(lines))
    documents, problems = read_documents([path])
    assert [(d.id, d.text, d.lang) for d in documents] == [
        ("7", "a b", "pt"),
        ("a-6", "No id.", None),
    ]
    assert [problem.where[-6:] for problem in problems] == ["line 3", "line 4", "line 5", "line 7"]
    assert {document.lang for document in read_documents([path], "DE")[0]} == {"de"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", b"not a zip", "damaged or encrypted"),
        ("a.docx", b"PK\x05\x06" + bytes(18), "not a readable Word file"),
        ("a.doc", b"", "cannot read .doc files"),
        ("a.html", b"<div>" * 100_000, "nested more than"),
        ("a.conllu", b"1 word", "line 1 is not a CoNLL-U word"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_and_the_batch_goes_on(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "good.txt").write_text("Fine.")
    documents, (problem,) = read_documents([tmp_path / name, tmp_path / "good.txt"])
    assert [document.id for document in documents] == ["good"]
    assert name in problem.where and cause in problem.message


def test_missing_and_oversized_files(tmp_path):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(limits.DOCUMENT_BYTES + 1)
    _, problems = read_documents([tmp_path / "big.txt", tmp_path / "none.pdf"])
    assert "over the limit" in problems[0].message and problems[1].message == "no such file"


def test_files_with_one_stem_get_different_ids(tmp_path):
    paths = [tmp_path / "a.txt", tmp_path / "a.md"]
    for path in paths:
        path.write_text("Text.")
    assert [document.id for document in read_documents(paths)[0]] == list(map(str, paths))


PIECES = (
    "<p> </p> <b> </b> <h1> </h1> <title> <li> <td> <tr> <dt> <dd> <br> <table> 1. - • References"
)
SOUP = st.lists(
    st.sampled_from([*PIECES.split(), "\n", "\n\n", "\t", " ", "Word", "a-"]) | st.text()
)


@given(SOUP.map("".join), st.sampled_from([plain.read, markup.read_html]))
def test_any_text_gives_spans_inside_the_document(text, reader):
    document = reader(text)
    assert all(0 <= span.start <= span.end <= len(document.text) for span in document.layout)
    assert document.text == document.text.strip()
