"""PDF: lines become paragraphs and headings, and running heads are set aside."""

import re
import statistics
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from dileo.model.errors import DileoError
from dileo.readers.documents import ocr
from dileo.readers.documents.blocks import REFERENCES, Block, assemble
from dileo.readers.documents.hyphens import Hyphens, ends_in_hyphen
from dileo.readers.documents.pdf_layout import in_column_order, unspaced, without_line_numbers
from dileo.readers.documents.pdf_lines import Line, Style, read_pages
from dileo.readers.documents.plain import BULLET, NUMBERED_HEADING, SENTENCE_END
from dileo_mining.text.document import Document

_EDGE_LINES = 3
_LONGEST_HEADING = 160
_CAPTION = re.compile(r"(?:Fig|Tab|Abb|Rys|Obr|Фиг|Таб)\w*\.? ?\d")
_LONGEST_INTERRUPTION = 60  # blocks of notes, captions and tables inside one paragraph


def read(content: bytes) -> Document:
    pages, scanned = read_pages(content)
    recognised, warnings = ocr.read_scans(content, scanned)
    pages = [recognised.get(number, page) for number, page in enumerate(pages)]
    pages = [list(map(unspaced, page)) for page in without_line_numbers(pages)]
    running_heads = _take_running_heads(pages)
    lines = [line for page in pages for line in in_column_order(page)]
    if sum(len(line.text) for line in lines) < 10 * max(1, len(pages) - len(scanned)):
        raise DileoError("; ".join(["the PDF has no text", *warnings]))
    body = _body_style(lines)
    hyphens = Hyphens("\n".join(line.text for line in lines))
    paragraphs = _rejoin(_paragraphs(lines, body), body)
    blocks = [_block(paragraph, body, hyphens) for paragraph in paragraphs]
    _mark_title(paragraphs, blocks, body)
    return replace(assemble(blocks, running_heads), warnings=tuple(warnings))


def _take_running_heads(pages: list[list[Line]]) -> list[str]:
    """Remove lines at the top or foot that recur, apart from numbers, at the same height."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"[\d\s]+", "", line.text), round(line.height / 4)

    def edges(page: list[Line]) -> list[Line]:
        by_height = sorted(page, key=lambda line: line.height)
        return by_height[:_EDGE_LINES] + by_height[-_EDGE_LINES:]

    counts = Counter(each for page in pages for each in set(map(key, edges(page))))
    needed = max(2, min(len(pages) // 4, 4))
    heads: list[str] = []
    for page in pages:
        found = [line for line in edges(page) if counts[key(line)] >= needed]
        if not all(line in found for line in page) or len(page) < _EDGE_LINES:
            heads += (line.text for line in page if line in found)
            page[:] = [line for line in page if line not in found]
    return heads


def _body_style(lines: list[Line]) -> Style:
    """The commonest type before the reference list, which may be longer than the text."""
    weights: Counter[Style] = Counter()
    for line in lines:
        if weights.total() > 5000 and REFERENCES.fullmatch(line.text):
            break
        weights[line.style] += len(line.text)
    return weights.most_common(1)[0][0]


def _paragraphs(lines: list[Line], body: Style) -> list[list[Line]]:
    drops = (
        [
            (above.height - below.height) / body.size
            for above, below in pairwise(lines)
            if above.style == below.style == body and above.height > below.height
        ]
        if body.size
        else []
    )
    leading = statistics.median(drops) if drops else 1.2
    paragraphs = [[lines[0]]]
    for line in lines[1:]:
        if _continues(paragraphs[-1], line, leading):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _continues(paragraph: list[Line], line: Line, leading: float) -> bool:
    above, size = paragraph[-1], line.style.size
    drop = above.height - line.height
    if above.page != line.page or not -size < drop < 1.3 * max(leading, 1.2) * size + 1:
        return False
    if drop < size / 2:
        return line.left > above.right - size  # the same line, after a subscript
    if abs(above.style.size - size) > 0.6 or REFERENCES.fullmatch(above.text):
        return False
    if line.text[0].islower() or ends_in_hyphen(above.text):
        return not (BULLET.match(line.text) and above.text.endswith(SENTENCE_END))
    if line.text[0] in "•◦▪‣●" or REFERENCES.fullmatch(line.text):
        return False
    short = above.right < max(line.right, paragraph[0].right) - 3 * size
    if short and line.words[0].style.bold > above.words[-1].style.bold:
        return False  # a label such as "Keywords", after a line with no full stop
    if not above.text.endswith(SENTENCE_END):
        set_apart = all(word.style == above.style for word in above.words)
        return not (set_apart and short and above.style != line.style)
    return not (short or line.left > above.left + size / 2 or BULLET.match(line.text))


def _rejoin(paragraphs: list[list[Line]], body: Style) -> list[list[Line]]:
    """Mend the paragraphs that a column's end, a note or a figure broke in mid-sentence."""
    joined: list[list[Line]] = []
    unfinished: int | None = None
    for paragraph in paragraphs:
        first = paragraph[0]
        if _is_heading(paragraph, body) and not _CAPTION.match(first.text):
            unfinished = None
        elif abs(first.style.size - body.size) < 0.3 and not _CAPTION.match(first.text):
            near = unfinished is not None and len(joined) - unfinished < _LONGEST_INTERRUPTION
            if unfinished is not None and near and first.text[0].islower():
                joined[unfinished] += paragraph
                if paragraph[-1].text.endswith(SENTENCE_END):
                    unfinished = None
                continue
            if len(paragraph) > 1 or len(first.text) > 30:
                unfinished = None if paragraph[-1].text.endswith(SENTENCE_END) else len(joined)
        joined.append(paragraph)
    return joined


def _is_heading(paragraph: list[Line], body: Style) -> bool:
    text, style = " ".join(line.text for line in paragraph[:4]), paragraph[0].style
    if len(paragraph) > 3 or len(text) > _LONGEST_HEADING or text.endswith((".", ",", ";")):
        return False
    if text[0].islower() or _CAPTION.match(text) or sum(map(str.isalpha, text)) < 0.6 * len(text):
        return False
    if style.size < 0.9 * body.size or not re.search(r"[^\W\d]{3}", text):
        return False
    numbered = bool(NUMBERED_HEADING.match(text))
    return (
        style.size > 1.12 * body.size
        or (style.bold and not body.bold)
        or (numbered and (style.italic or text.isupper()))
        or (style.italic and len(paragraph) == 1 and len(text) < 60 and "=" not in text)
    )


def _block(paragraph: list[Line], body: Style, hyphens: Hyphens) -> Block:
    block = Block(kind="heading" if _is_heading(paragraph, body) else None)
    for above, line in zip([None, *paragraph], paragraph, strict=False):
        words = line.words
        if above is None and not block.kind and len(words) > 1 and BULLET.match(line.text):
            block.kind, words = "item", words[1:]
        if ends_in_hyphen(block.text):
            block.text = block.text[:-1] + hyphens.joint(block.text[-61:-1], line.text)
        else:
            block.append(" ")
        if above is None or above.page != line.page:
            block.pages.append((len(block.text), line.page))
        for index, (word, style, *_) in enumerate(words):
            emphasised = style.bold > body.bold or style.italic > body.italic
            block.append(f" {word}" if index else word, emphasised=emphasised)
    return block


def _mark_title(paragraphs: list[list[Line]], blocks: list[Block], body: Style) -> None:
    """The title is the largest run of words on the first page."""
    sizes = {
        index: (lines[0].style.size, len(blocks[index].text))
        for index, lines in enumerate(paragraphs)
        if lines[0].page == paragraphs[0][0].page and 1 < len(blocks[index].text.split()) < 40
    }
    largest = max(sizes, key=sizes.__getitem__, default=None)
    if largest is not None and sizes[largest][0] > 1.12 * body.size:
        blocks[largest].kind = "title"
