"""The definitions in documents: a grammar proposes them, and the filter keeps the likely ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from dileo_mining.parallel import parallel_map
from dileo_mining.text.analysis import analyse_all
from dileo_mining.text.definitions.candidates import Candidate, find_candidates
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
    long_form: str | None = None  # if the term is an abbreviation

    @classmethod
    def of(cls, candidate: Candidate, score: float, setting: Setting) -> "Definition":
        start, end = candidate.start, candidate.end
        text, place = setting.text[start:end], (setting.page(start), setting.section(start))
        return cls(candidate.term, text, candidate.type, round(score, 3), start, end, *place)


Finder = Callable[[Document], list[Definition]]


def find_definitions(document: Document) -> list[Definition]:
    """Every defining sentence, in the order of the text, with the filter's score."""
    setting = Setting(document)
    return [Definition.of(*found, setting) for found in scored_candidates(document)]


def find_all_definitions(documents: Sequence[Document]) -> list[list[Definition]]:
    """One list for each document, found in parallel."""
    return for_each(find_definitions, documents)


def scored_candidates(document: Document) -> Iterator[tuple[Candidate, float]]:
    scorer = shipped_filter()
    for each in find_candidates(document):
        if (score := scorer.score(each)) >= THRESHOLD:
            yield each, score


def for_each(find: Finder, documents: Sequence[Document]) -> list[list[Definition]]:
    chunks = parallel_map(partial(_in_chunk, find), _chunks(documents), processes=True)
    return [found for chunk in chunks for found in chunk]


def _in_chunk(find: Finder, documents: list[Document]) -> list[list[Definition]]:
    analysed = zip(documents, analyse_all(documents, lemmas=False), strict=True)
    return [find(replace(document, tagged=tagged)) for document, tagged in analysed]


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
