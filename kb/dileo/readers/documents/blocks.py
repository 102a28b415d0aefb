"""Blocks of text, which every format is read into, and the `Document` that they make."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from dileo_mining.text.document import Document, Layout, Span

HEADINGS = ("title", "heading")
REFERENCES = re.compile(
    r"(?:[\dIVX]+\.?\s+)?(?:references?(?: and notes| cited| list)?|bibliography|works cited"
    r"|literature(?: cited)?|literatur(?:verzeichnis)?|quellen(?:verzeichnis)?|bibliographie"
    r"|referenzen|referenties|literatuur(?:lijst)?|bronnen|bibliografi[ae]|literatura|piśmiennictwo"
    r"|(?:seznam literatury|použitá literatura)|(?:referências|referin[țţ]e)(?: bibliogr\w+)?"
    r"|(?:използвана )?литература|библиография|източници)\s*:?",
    re.IGNORECASE,
)
_YEAR_OR_LINK = re.compile(r"\b(?:19|20)\d\d|https?://")
_CHARACTERS_PER_REFERENCE = 600  # at most
_UNUSUAL = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff\ufb00-\ufb06]")
_SPACES = re.compile(r"\s+")


@dataclass
class Block:
    """A paragraph, heading, list item or table row. Its spans count from its own start."""

    text: str = ""
    kind: Layout | None = None
    spans: list[Span] = field(default_factory=list)
    pages: list[tuple[int, int]] = field(default_factory=list)  # (offset, page from 0)

    def append(self, text: str, *, emphasised: bool = False) -> None:
        """Add a run of text, with its white space collapsed."""
        text = _SPACES.sub(" ", clean(text))
        if not self.text or self.text[-1] in " \t":
            text = text.lstrip()
        start = len(self.text) + text.startswith(" ")
        if emphasised and text.strip():
            last = self.spans[-1] if self.spans else None
            if last and last.kind == "emphasis" and not self.text[last.end :].strip():
                start = self.spans.pop().start
            self.spans.append(Span(start, len(self.text) + len(text.rstrip()), "emphasis"))
        self.text += text


def clean(text: str) -> str:
    """Drop invisible characters, and give accents and ligatures their usual form."""
    text = _UNUSUAL.sub(lambda c: unicodedata.normalize("NFKC", c[0]) * c[0].isalpha(), text)
    return unicodedata.normalize("NFC", text.replace("\xa0", " "))


def assemble(blocks: Iterable[Block], running_heads: Sequence[str] = ()) -> Document:
    """Join blocks into a document that has no id yet, setting the reference list aside."""
    body = [block for block in blocks if block.text.strip()]
    references = _take_references(body)
    layout: list[Span] = []
    page_starts: list[int] = []
    offset = 0
    for block in body:
        block.text = block.text.rstrip()
        if block.kind:
            layout.append(Span(offset, offset + len(block.text), block.kind))
        layout += (
            Span(offset + start, offset + min(end, len(block.text)), kind)
            for start, end, kind in block.spans
            if start <= len(block.text) and not (kind == "emphasis" and block.kind in HEADINGS)
        )
        for start, page in block.pages:
            page_starts += [offset + min(start, len(block.text))] * (page + 1 - len(page_starts))
        offset += len(block.text) + 2
    layout += (Span(start, end, "page") for start, end in pairwise([*page_starts, offset - 2]))
    return Document(
        id="",
        text="\n\n".join(block.text for block in body),
        layout=tuple(sorted(layout)),
        set_aside="\n".join([*running_heads, *(block.text for block in references)]),
    )


def _take_references(blocks: list[Block]) -> list[Block]:
    """Remove the sections that are named like a reference list and also read like one."""
    taken: list[Block] = []
    end = len(blocks)
    for start in reversed(range(1, len(blocks))):
        named = REFERENCES.fullmatch(blocks[start].text.strip())
        if named and _reads_like_references(" ".join(b.text for b in blocks[start + 1 : end])):
            taken[:0] = blocks[start:end]
            del blocks[start:end]
            end = start
        elif named or blocks[start].kind in HEADINGS:
            end = start
    return taken


def _reads_like_references(text: str) -> bool:
    words = text.split()
    names_and_numbers = sum(not word[0].islower() or "//" in word for word in words)
    dated = len(_YEAR_OR_LINK.findall(text)) * _CHARACTERS_PER_REFERENCE
    return dated > len(text) and names_and_numbers > 0.35 * len(words)
