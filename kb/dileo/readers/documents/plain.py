"""Plain text: hard wraps are joined, and headings, lists and table rows are told by their shape."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from dileo.readers.documents.blocks import REFERENCES, Block, assemble, clean
from dileo.readers.documents.hyphens import Hyphens, ends_in_hyphen
from dileo_mining.text.document import Document, Span

BULLET = re.compile(r"(?:[-*•◦▪‣●–]|\(?(?:\d{1,2}|[a-z])\))\s+(?=\S)")
NUMBERED_HEADING = re.compile(r"(?:\d{1,2}(?:\.\d{1,2}){0,3}\.?|[IVX]{1,4}\.) +(?=[^\W\d_]{2})")
SENTENCE_END = tuple(".!?:")
_ENTRY = re.compile(r"[^\W\d_][\w /()-]{1,40}(?::| [–—-]) \S")  # "Term: its meaning"
_ABSTRACT = re.compile(r"\n *(?:Abstract|ABSTRACT) *[\n.:–—-]")
_FRONT_MATTER = 5000  # characters
_LONGEST_HEADING = 80
_LONGEST_TITLE = 250
_LONGEST_WRAPPED_LINE = 160


def parse(id: str, text: str, lang: str | None = None) -> Document:
    return replace(read(text), id=id, lang=lang)


def read(text: str) -> Document:
    text = "\n".join(clean(text.replace("\xad\r\n", "").replace("\xad\n", "")).splitlines())
    hyphens = Hyphens(text)
    paragraphs = [
        list(map(str.strip, paragraph.split("\n")))
        for paragraph in re.split(r"\n\s*\n", text.strip())
    ]
    length = _lines_of_a_title(paragraphs[0], text)
    title, paragraphs[0] = paragraphs[0][:length], paragraphs[0][length:]
    blocks = [block for lines in paragraphs for block in _blocks(lines, hyphens)]
    for block in blocks[1:-1]:
        if not block.kind and not block.spans and _stands_alone(block.text, _LONGEST_HEADING):
            block.kind = "heading"
    if title:
        blocks.insert(0, Block(" ".join(title), "title"))
    elif len(blocks) > 1 and not blocks[0].spans and _is_title(blocks[0]):
        blocks[0].kind = "title"
    return assemble(blocks)


def _lines_of_a_title(lines: list[str], text: str) -> int:
    """How many lines form a title that no blank line parts from the text or the authors below."""
    if len(lines) < 2 or "\t" in lines[0] or not _is_title(Block(lines[0].rstrip(":"))):
        return 0
    if len(lines[1]) > _LONGEST_WRAPPED_LINE:
        return int(lines[1][0].isupper() and lines[0][-1] != ":" and not lines[0][0].isdigit())
    abstract = _ABSTRACT.search(text, 0, _FRONT_MATTER)
    if not abstract:
        return 0
    # The words of a title come again below, and the names of its authors do not.
    body = text[abstract.end() : abstract.end() + _FRONT_MATTER].lower()

    def goes_on(line: str) -> bool:
        words = re.findall(r"[^\W\d_]{3,}", line)
        common = sum(word.lower()[:6] in body for word in words)
        return 2 * common > len(words) and not _ABSTRACT.match(f"\n{line}\n") and "@" not in line

    return 1 + len(list(takewhile(goes_on, lines[1:4])))


def _is_title(block: Block) -> bool:
    if block.kind:
        return block.kind == "heading" and not block.text[0].isdigit()
    return _stands_alone(block.text.rstrip("?!"), _LONGEST_TITLE)


def _stands_alone(text: str, longest: int) -> bool:
    return (
        len(text) <= longest
        and (text[:1].isalnum() or text[:1] in "\"'“„«")
        and not text.rstrip("\"'”“»)").endswith((*SENTENCE_END, ",", ";"))
        and sum(map(str.isalpha, text)) > len(text) / 2
    )


def _blocks(lines: list[str], hyphens: Hyphens) -> Iterator[Block]:
    """Split the lines between two blank lines into blocks."""
    parts: list[str] = []
    for line in lines:
        previous = parts[-1] if parts else ""
        if (
            line[:1].islower()
            and previous[-1:] not in "-"
            and ")" not in line[:2]
            and "\t" not in line
        ):
            parts += " ", line  # most lines of a wrapped text need no closer look
            continue
        alone = "\t" in line or _is_heading(line, previous)
        if parts and (alone or _starts_block(line, previous, parts[0])):
            yield _paragraph(parts)
            parts = []
        if alone:
            yield _row(line) if "\t" in line else Block(line, "heading")
        elif not parts:
            parts = [line]
        elif ends_in_hyphen(previous):
            parts[-1:] = previous[:-1], hyphens.joint(previous[:-1], line), line
        else:
            parts += " ", line
    if parts:
        yield _paragraph(parts)


def _is_heading(line: str, previous: str) -> bool:
    if len(line) > _LONGEST_HEADING or line[:1].islower():
        return False
    if len(line) < 30 and (REFERENCES.fullmatch(line) or line in ("Abstract", "ABSTRACT")):
        return True
    number = NUMBERED_HEADING.match(line)
    words = line[number.end() :] if number else line
    if not (number or words.isupper()) or re.search(r"[.,;=()\[\]]|\d{4}", words):
        return False
    if number and words.isupper():
        return True
    follows_a_sentence = not previous or previous.endswith(SENTENCE_END)
    return follows_a_sentence and words[0].isupper() and sum(map(str.isalpha, words)) > 5


def _starts_block(line: str, previous: str, first: str) -> bool:
    if len(previous) > _LONGEST_WRAPPED_LINE:
        return not line[0].islower()
    finished = previous.endswith(SENTENCE_END)
    if BULLET.match(line):
        return finished or line[0] in "•◦▪‣●" or bool(BULLET.match(first))
    return line[0].isupper() and bool(_ENTRY.match(line) and (finished or _ENTRY.match(previous)))


def _paragraph(parts: list[str]) -> Block:
    text = "".join(parts)
    bullet = BULLET.match(text)
    return Block(text[bullet.end() :], "item") if bullet else Block(text)


def _row(line: str) -> Block:
    cells = [cell.strip() for cell in line.split("\t") if cell.strip()]
    if len(cells) == 2 and BULLET.match(f"{cells[0]} x"):
        return Block(cells[1], "item")
    text = "\t".join(cells)
    return Block(text, spans=[Span(*cell.span(), "cell") for cell in re.finditer("[^\t]+", text)])
