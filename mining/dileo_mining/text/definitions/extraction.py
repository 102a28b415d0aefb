"""The definitions in documents: a grammar proposes them, and the filter keeps the likely ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dileo_mining.parallel import parallel_map
from dileo_mining.text.analysis import analyse_all
from dileo_mining.text.definitions.candidates import find_candidates
from dileo_mining.text.definitions.filter import THRESHOLD, shipped_filter
from dileo_mining.text.definitions.layout import Setting
from dileo_mining.text.document import Document

TYPES = ("is_def", "verb_def", "punct_def", "layout_def", "pron_def", "other_def")
_CHUNK_CHARACTERS = 1_000_000  # enough work to repay starting a process


@dataclass(frozen=True, slots=True)
class Definition:
    term: str
    text: str  # the sentence, without a term that layout sets apart: `document.text[start:end]`
    type: str
    score: float
    start: int
    end: int
    page: int | None = None
    section: str | None = None


def find_definitions(document: Document) -> list[Definition]:
    """In the order of the text, and at most one for each sentence."""
    setting, scorer = Setting(document), shipped_filter()
    return [
        Definition(
            term=each.term,
            text=document.text[each.start : each.end],
            type=each.type,
            score=round(score, 3),
            start=each.start,
            end=each.end,
            page=setting.page(each.start),
            section=setting.section(each.start),
        )
        for each in find_candidates(document)
        if (score := scorer.score(each)) >= THRESHOLD
    ]


def find_all_definitions(documents: Sequence[Document]) -> list[list[Definition]]:
    """One list for each document, found in parallel."""
    chunks = parallel_map(_in_chunk, _chunks(documents), processes=True)
    return [found for chunk in chunks for found in chunk]


def _in_chunk(documents: list[Document]) -> list[list[Definition]]:
    analysed = zip(documents, analyse_all(documents, lemmas=False), strict=True)
    return [find_definitions(replace(document, tagged=tagged)) for document, tagged in analysed]


def _chunks(documents: Sequence[Document]) -> Iterator[list[Document]]:
    chunk, size = [], 0
    for document in documents:
        chunk.append(document)
        size += len(document.text)
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
