"""HTML, and the formats that are read by way of it: Markdown and DOCX."""

import io
import re
from collections.abc import Mapping

from dileo.model.errors import DileoError, LimitError
from dileo.readers.documents.blocks import HEADINGS, Block, assemble
from dileo_mining.text.document import Document, Layout, Span

NESTING = 500
_NOT_TEXT = frozenset(
    ["script", "style", "noscript", "template", "svg", "nav", "button", "select", "annotation"]
)
_EMPHASIS = frozenset(["b", "strong", "i", "em", "dfn", "u", "mark"])
_KINDS: dict[str, Layout] = {"li": "item", **{f"h{level}": "heading" for level in range(1, 7)}}
_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|caption|details|div|dl|fieldset|figcaption|figure|footer"
    "|form|h[1-6]|header|hr|li|main|ol|p|pre|section|summary|table|title|ul"
)
_CELLS = frozenset(["td", "th", "dt", "dd"])
_LONGEST_BLOCK = 20_000  # as when a page has only line breaks
_LONGEST_CELL = 1000  # a longer one holds the page's layout, not a table's entry


def read_html(html: str) -> Document:
    from lxml import etree

    page = _Page()
    parser = etree.HTMLParser(target=page, huge_tree=True, encoding="utf-8")
    parser.feed(html.encode("utf-8", "replace") or b" ")
    parser.close()
    return assemble(page.blocks)


def markdown_to_html(markdown: str) -> str:
    from markdown_it import MarkdownIt

    body = re.sub(
        r"\A---\r?\n\w[\w-]*:.*?\n---\r?\n", "", markdown, flags=re.DOTALL
    )  # front matter
    html: str = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").render(body)
    return html


def docx_to_html(content: bytes) -> str:
    import zipfile
    import zlib
    from xml.parsers.expat import ExpatError

    import mammoth

    try:
        result = mammoth.convert_to_html(
            io.BytesIO(content),
            style_map="p[style-name='Title'] => h1:fresh\nr[style-name='Emphasis'] => em\nu => u",
            convert_image=lambda image: [],
        )
    except RecursionError as error:
        raise LimitError("the Word file is nested too deeply") from error
    except (OSError, LookupError, ValueError, ExpatError, zipfile.BadZipFile, zlib.error) as error:
        raise DileoError(f"this is not a readable Word file ({error})") from error
    return str(result.value)


class _Page:
    """Receives the parser's events, and gathers blocks."""

    def __init__(self) -> None:
        self.blocks = [Block()]
        self._open: list[tuple[str, bool, bool, Layout | None]] = [("", False, False, None)]
        self._cell_start: int | None = None
        self._title: Block | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > NESTING:
            raise LimitError(f"elements are nested more than {NESTING} deep")
        _, hidden, emphasised, kind = self._open[-1]
        hidden = hidden or tag in _NOT_TEXT or "hidden" in attributes
        self._open.append((tag, hidden, emphasised or tag in _EMPHASIS, _KINDS.get(tag, kind)))
        if hidden:
            return
        if tag in ("tr", "dt"):
            self._new_block()
        if tag in _CELLS:
            self._start_cell()
        elif tag == "br":
            self.blocks[-1].append(" ")
        elif _BLOCKS.fullmatch(tag):
            self._break()

    def end(self, _tag: str) -> None:
        tag, hidden, *_ = self._open.pop()
        if hidden:
            return
        if tag in ("title", "h1"):
            self._take_title(tag)
        if tag in _CELLS:
            self._end_cell()
        elif tag == "tr" or _BLOCKS.fullmatch(tag):
            self._break()

    def data(self, text: str) -> None:
        _, hidden, emphasised, _ = self._open[-1]
        if len(self.blocks[-1].text) > _LONGEST_BLOCK:
            self._new_block()
        if not hidden:
            self.blocks[-1].append(text, emphasised=emphasised)

    def close(self) -> None:
        """The parser calls this at the end of the page."""

    def _take_title(self, tag: str) -> None:
        """The page's <title> counts until an <h1> that opens the text takes its place."""
        block = self.blocks[-1]
        if tag == "title" and self._title is None:
            block.kind, self._title = "title", block
        elif tag == "h1" and block.kind:
            earlier = (each for each in reversed(self.blocks) if each is not block)
            if not any(each.kind in HEADINGS and each is not self._title for each in earlier):
                block.kind = "title"
                if self._title:
                    self._title.text = ""

    def _break(self) -> None:
        in_cell = self._cell_start is not None and self._open[-1][3] != "heading"
        if in_cell and len(self.blocks[-1].text) < _LONGEST_CELL:
            self.blocks[-1].append(" ")
        else:
            self._new_block()

    def _new_block(self) -> None:
        self._end_cell()
        self.blocks.append(Block(kind=self._open[-1][3]))

    def _start_cell(self) -> None:
        self._end_cell()
        row = self.blocks[-1]
        if row.text.strip():
            row.text = row.text.rstrip() + "\t"
        self._cell_start = len(row.text)

    def _end_cell(self) -> None:
        row, start, self._cell_start = self.blocks[-1], self._cell_start, None
        if start is not None and start < len(row.text.rstrip()):
            row.spans.append(Span(start, len(row.text.rstrip()), "cell"))
