"""Candidates from many papers as one list: each term once, the study's own terms first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from dileo.assistance.glossary.entries import Entry
from dileo_mining.text.definitions import glossary
from dileo_mining.text.definitions.usage import Usage
from dileo_mining.text.document import Document
from dileo_mining.text.frequencies import zipf_frequencies
from dileo_mining.text.language import language
from dileo_mining.text.matching import matching_language

# An entry's odds grow with these powers of the numbers of papers that define and use its term.
_DEFINING, _USING = 0.5, 0.25

Concept = tuple[str, glossary.Concept]  # with its language


def ranked(
    candidates: Iterable[Entry], using: Counter[Concept], accepted: Iterable[Entry]
) -> list[Entry]:
    """Best first, without the terms that a glossary has."""
    settled = {_concept(entry) for entry in accepted}
    groups: dict[Concept, list[Entry]] = defaultdict(list)
    for entry in candidates:
        if (concept := _concept(entry)) not in settled:
            groups[concept].append(entry)
    merged = (_merged(group, using[concept]) for concept, group in groups.items())
    return sorted(merged, key=lambda entry: -(entry.score or 0))


def _concept(entry: Entry) -> Concept:
    lang = matching_language(entry.text, entry.lang)
    return lang, glossary.concept(entry.term, entry.long_form, language(lang))


def _is_term(entry: Entry) -> bool:
    """That many papers use an everyday word says nothing for it."""
    common = zipf_frequencies(entry.lang or "en")
    return bool(entry.long_form) or entry.term.casefold() not in common


def papers_using(entries: Iterable[Entry], documents: Sequence[Document]) -> Counter[Concept]:
    wanted: dict[str, set[glossary.Concept]] = defaultdict(set)
    lengths: dict[str, set[int]] = defaultdict(set)
    for lang, keys in map(_concept, filter(_is_term, entries)):
        if keys:
            wanted[lang].add(keys)
            lengths[keys[0]].add(len(keys))
    counts = Counter[Concept]()
    for document in documents:
        if (lang := document.lang or "") in wanted:
            phrases = Usage(document.text, language(lang)).phrases(lengths)
            counts.update((lang, keys) for keys in wanted[lang].intersection(phrases))
    return counts


def _merged(group: list[Entry], using: int) -> Entry:
    best = max(group, key=lambda entry: glossary.preference(entry.type, entry.score or 0))
    others = tuple(sorted({entry.paper or "" for entry in group} - {best.paper or ""}))
    score = max(entry.score or 0 for entry in group)
    factor = (1 + len(others)) ** _DEFINING * max(1, using) ** _USING
    score = score * factor / (1 + score * (factor - 1))
    return replace(best, score=round(score, 3), also_in=others)
