import io
import shutil

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo.readers.documents import ocr, read_documents
from dileo.readers.documents import pdf as pdf_reader

PLACES = "harbour library chart room reading desk winter diary visitor pilot coast symbol".split()


def prose(count, start=0):
    return [
        f"and the {PLACES[n % 12]} of that {PLACES[n // 12]}" for n in range(start, start + count)
    ]


def column(lines, x=72, top=700):
    return [(text, top - 13 * row, 10, "R", x) for row, text in enumerate(lines)]


@pytest.fixture
def sample(fixtures):
    return lambda name: pdf_reader.read((fixtures / "pdf" / f"{name}.pdf").read_bytes())


@pytest.mark.parametrize("name", ["columns", "line-numbers"])
def test_a_file_reads_as_its_clean_twin(sample, name):
    assert sample(name) == sample(f"{name}-clean")


def test_accents_drawn_apart_return_to_their_letters(sample, fixtures):
    expected = (fixtures / "pdf" / "accents.txt").read_text(encoding="utf-8")
    assert sample("accents").text == expected.strip()
    assert sample("tex-accents").text == (  # set by pdfTeX in Computer Modern
        "Über die Qualität öffentlicher Büchereien und Ärzte. A avaliação é também possível à mãe, "
        "você. Česká příručka může být ÚŘAD. żaba była mała. Erdős naïve café école. Cunoștință Și "
        "în. FRANÇAIS résumé of Öl cats, dogs, that."
    )


def test_a_stroke_at_the_start_of_a_word(sample):
    expected = "Mały ładny Łódź i Łukasz, a Lena lubi las. Miał łatwy lot."
    assert sample("tex-strokes").text == expected


def test_line_numbers_that_follow_the_left_column(sample):
    assert not any(map(str.isdigit, sample("tex-line-numbers").text))


def test_marks_beside_a_letter_stay(pdf):
    text = "It costs, as a^b does, ~x or less, in all lands."
    assert pdf_reader.read(pdf(column([text]))).text == text


def test_spaced_headings(sample, pdf):
    document = sample("spaced-heading")
    assert "Quokka" in document.set_aside and "Quokka" not in document.text
    page = [
        ("2", 740, 12, "B"),
        ("R E L A T E D", 740, 12, "B", 90),
        ("W O R K", 740, 12, "B", 180),
    ]
    assert pdf_reader.read(pdf(page + column(prose(3)))).text.startswith("2 RELATED WORK\n\n")


@given(st.sampled_from([1, 5]), st.sampled_from([40, 300]), st.integers(0, 900), st.booleans())
def test_line_numbers_anywhere(pdf, step, x, first, stored_apart):
    text = column(prose(40))
    numbers = [(str(first + n + 1), line[1], 10, "R", x) for n, line in enumerate(text)]
    page = text + numbers[step - 1 :: step]
    page = page if stored_apart else sorted(page, key=lambda line: -line[1])
    assert pdf_reader.read(pdf(page)) == pdf_reader.read(pdf(text))


@given(st.integers(2, 3), st.sampled_from([0, 5]), st.booleans())
def test_columns_in_any_stored_order(pdf, count, offset, by_row):
    title = [("A title that is long enough to run across all of the columns", 760, 17, "B", 40)]
    columns = [column(prose(9, 9 * n), 40 + 175 * n, 700 - offset * n) for n in range(count)]
    in_order = [line for each in columns for line in each]
    backwards = [line for each in reversed(columns) for line in each]
    stored = sorted(in_order, key=lambda line: -line[1]) if by_row else backwards
    assert pdf_reader.read(pdf(title + stored)) == pdf_reader.read(pdf(title + in_order))


def test_a_table_keeps_its_rows_and_their_numbers(pdf):
    rows = [
        (str(n), f"A study of the {place} at night", f"Survey of every {place} user")
        for n, place in enumerate(PLACES, 1)
    ]
    cells = [
        (cell, 600 - 13 * n, 10, "R", x)
        for n, row in enumerate(rows)
        for cell, x in zip(row, (72, 100, 300), strict=True)
    ]
    text = pdf_reader.read(pdf(column(prose(4)) + cells)).text
    assert all(" ".join(row) in text for row in rows)


@pytest.fixture(scope="module")
def partly_scanned(fixtures, pdf):
    """A cover with text, two scanned pages, a blank one and a picture of nothing."""
    result = pypdfium2.PdfDocument(pdf(column(["Supplied by the archive of the harbour."])))
    article = pypdfium2.PdfDocument(fixtures / "pdf" / "spaced-heading.pdf")
    for source in (article[0], article[1], None, pypdfium2.PdfDocument(pdf([]))[0]):
        page = result.new_page(595, 842)
        if source is not None:
            image = pypdfium2.PdfImage.new(result)
            image.set_bitmap(source.render(scale=2.5, grayscale=True))
            image.set_matrix(pypdfium2.PdfMatrix().scale(595, 842))
            page.insert_obj(image)
            page.gen_content()
    saved = io.BytesIO()
    result.save(saved)
    return saved.getvalue()


def test_scanned_pages_are_read_by_tesseract(tmp_path, partly_scanned, spans):
    if not shutil.which("tesseract"):
        pytest.skip("install Tesseract (on Debian, tesseract-ocr)")
    (tmp_path / "scan.pdf").write_bytes(partly_scanned)
    (document,), problems = read_documents([tmp_path / "scan.pdf"])
    assert "page views that one visitor makes without a long pause." in spans(document, "page")[1]
    assert "Branch librarians told us" in spans(document, "page")[2]
    assert [(problem.severity, problem.message) for problem in problems] == [
        ("warning", "pages 2–3 are scanned, and read by OCR, which may misread words"),
        ("warning", "page 5 is scanned, and not read: OCR found no legible text"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_scan_is_turned_upright(pdf, degrees):
    if not shutil.which("tesseract"):
        pytest.skip("install Tesseract (on Debian, tesseract-ocr)")
    source = pypdfium2.PdfDocument(pdf(column(prose(14))))[0]
    bitmap = source.render(scale=2.5, rotation=degrees, grayscale=True)
    size = bitmap.width / 2.5, bitmap.height / 2.5
    scan, saved = pypdfium2.PdfDocument.new(), io.BytesIO()
    page, image = scan.new_page(*size), pypdfium2.PdfImage.new(scan)
    image.set_bitmap(bitmap)
    image.set_matrix(pypdfium2.PdfMatrix().scale(*size))
    page.insert_obj(image)
    page.gen_content()
    scan.save(saved)
    assert " ".join(prose(5)) in pdf_reader.read(saved.getvalue()).text


def test_unread_pages_are_named(tmp_path, partly_scanned, monkeypatch, dileo):
    (tmp_path / "scan.pdf").write_bytes(partly_scanned)
    monkeypatch.setenv("PATH", str(tmp_path))
    result = dileo("convert", tmp_path / "scan.pdf", "--to", "text")
    assert result.stdout == "Supplied by the archive of the harbour.\n"
    assert "pages 2–3, 5 are scanned, and not read: install Tesseract" in result.stderr
    monkeypatch.setattr(ocr, "MOST_PAGES", 2)
    assert "over the limit of 2" in pdf_reader.read(partly_scanned).warnings[0]
