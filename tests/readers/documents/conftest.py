import pytest

from dileo.readers.documents import read_documents


@pytest.fixture
def read(tmp_path):
    """Save one file and return its document."""

    def run(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        documents, problems = read_documents([path])
        assert problems == []
        return documents[0]

    return run


@pytest.fixture(scope="session")
def spans():
    return lambda document, kind: [
        document.text[span.start : span.end] for span in document.layout if span.kind == kind
    ]


@pytest.fixture(scope="session")
def pdf():
    """Make a PDF from pages of (text, y, size, font[, x]) lines; fonts are R, B and I."""

    def make(*pages, trailer=""):
        fonts = {"R": "Helvetica", "B": "Helvetica-Bold", "I": "Helvetica-Oblique"}
        resources = "".join(
            f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>"
            for key, name in fonts.items()
        )
        kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
        objects = ["<< /Type /Catalog /Pages 2 0 R >>"]
        objects.append(f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>")
        for lines in pages:
            stream = "\n".join(
                f"BT /{font} {size} Tf {x[0] if x else 72} {y} Td ({text}) Tj ET"
                for text, y, size, font, *x in lines
            )
            objects.append(
                f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents "
                f"{len(objects) + 2} 0 R /Resources << /Font << {resources} >> >> >>"
            )
            objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
        body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
        return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF".encode()

    return make
