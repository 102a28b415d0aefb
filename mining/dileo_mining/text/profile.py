"""LT4eL's corpus profile: the size of a collection and of its annotation, by language."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from dileo_mining.text.detection import detect_language
from dileo_mining.text.document import Document
from dileo_mining.text.segmentation import TOKEN


class Entry(NamedTuple):
    document: Document
    keywords: int | None = None  # None: not annotated with them
    definitions: int | None = None
    translated: bool = False  # it belongs to the part that exists in the other languages too


@dataclass(frozen=True)
class Profile:
    """A token is a word or a number, and a type is a token without regard to case."""

    lang: str
    documents: int
    tokens: int
    types: int
    tokens_per_type: float | None
    translated_tokens: int
    annotated_documents: int
    annotated_tokens: int
    keywords: int
    keywords_per_document: float | None  # of those that are annotated with keywords
    definitions: int
    definitions_per_document: float | None


def profile(entries: Iterable[Entry]) -> list[Profile]:
    by_language = defaultdict(list)
    for entry in entries:
        by_language[entry.document.lang or detect_language(entry.document.text)].append(entry)
    return [_profile(lang, own) for lang, own in sorted(by_language.items())]


def _profile(lang: str, entries: list[Entry]) -> Profile:
    types: set[str] = set()
    sums = Counter[str]()
    for document, keywords, definitions, translated in entries:
        text = document.text
        own = [text[word.start : word.end] for sentence in document.tagged for word in sentence]
        words = [token for token in own or TOKEN.findall(text) if token[:1].isalnum()]
        types.update(map(str.lower, words))
        annotated = keywords is not None or definitions is not None
        sums.update(
            tokens=len(words),
            translated=translated * len(words),
            annotated=annotated,
            annotated_tokens=annotated * len(words),
        )
    keyword_counts = [entry.keywords for entry in entries if entry.keywords is not None]
    definition_counts = [entry.definitions for entry in entries if entry.definitions is not None]
    return Profile(
        lang,
        len(entries),
        sums["tokens"],
        len(types),
        sums["tokens"] / len(types) if types else None,
        sums["translated"],
        int(sums["annotated"]),
        sums["annotated_tokens"],
        *_total_and_mean(keyword_counts),
        *_total_and_mean(definition_counts),
    )


def _total_and_mean(counts: list[int]) -> tuple[int, float | None]:
    return sum(counts), sum(counts) / len(counts) if counts else None
