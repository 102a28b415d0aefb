"""A figure is drawn once, as SVG. Its PDF is made from that, and its PNG from the PDF."""

import io
import threading
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import pypdfium2
from reportlab.graphics import renderPDF  # type: ignore[import-untyped]
from reportlab.pdfbase import pdfmetrics  # type: ignore[import-untyped]
from reportlab.pdfgen.canvas import Canvas  # type: ignore[import-untyped]
from svglib.fonts import FontMap
from svglib.svglib import svg2rlg

DOTS_PER_INCH = 300
_MOST_DOTS = 6_000  # on a side
_FONTS = Path(__file__).parents[1] / "static"
_rendering = threading.Lock()  # neither library is safe in threads


class Rendered(NamedTuple):
    pdf: bytes
    png: bytes
    inches: float  # its width
    lacking: set[str]  # the characters that the font does not have


def rendered(figure: str) -> Rendered:
    with _rendering:
        fonts, face = _fonts()
        drawing: Any = svg2rlg(io.BytesIO(figure.encode()), font_map=fonts)
        # Journals want every font embedded, and the default one would not be.
        drawing.initialFontName = face
        page = Canvas(None, (drawing.width, drawing.height), invariant=1, initialFontName=face)
        renderPDF.draw(drawing, page, 0, 0)
        pdf, png = page.getpdfdata(), io.BytesIO()
        scale = min(DOTS_PER_INCH / 72, _MOST_DOTS / max(drawing.width, drawing.height))
        with pypdfium2.PdfDocument(pdf) as document:
            image = document[0].render(scale=scale).to_pil()
            image.save(png, "PNG", dpi=(72 * scale, 72 * scale), compress_level=3)
    texts = ElementTree.fromstring(figure).iterfind(".//{*}text")
    known = pdfmetrics.getFont(face).face.charToGlyph
    lacking = {letter for text in texts for letter in text.text or "" if ord(letter) not in known}
    return Rendered(pdf, png.getvalue(), drawing.width / 72, lacking)


@cache
def _fonts() -> tuple[FontMap, str]:
    """The shipped font, so that a figure is the same on every computer, and its regular face."""
    fonts = FontMap()
    for weight, face in (("normal", "regular"), ("bold", "semibold")):
        file = str(_FONTS / f"inter-{face}.ttf")
        fonts.register_font("Inter", file, weight, rlgFontName=f"Inter-{face}")
    return fonts, "Inter-regular"
