"""A document's glossary: its useful definitions and abbreviations, each term once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import log2

from dileo_mining.text.abbreviations import find_abbreviations
from dileo_mining.text.definitions.extraction import Definition, for_each, scored_candidates
from dileo_mining.text.definitions.layout import Setting
from dileo_mining.text.definitions.usage import Usage, term_keys
from dileo_mining.text.definitions.usefulness import usefulness
from dileo_mining.text.detection import language_of
from dileo_mining.text.document import Document
from dileo_mining.text.language import Language

ABBREVIATION = "abbreviation"
# The score that an entry needs rises with the text's length: a short one has few to choose from.
_NEEDED, _SHORT, _LONG = 0.55, 500, 4500  # characters
_SHARE_IN_A_GLOSSARY = 0.25  # of a text that consists of definitions

Concept = tuple[str, ...]


def find_entries(document: Document, *, every: bool = False) -> list[Definition]:
    """In the order of the text. A score says how likely the entry is to be of use.

    With `every`, repeats and unlikely entries are kept.
    """
    if not document.text.strip():
        return []
    setting, usage = Setting(document), Usage(document.text, language_of(document))
    abbreviations = list(_abbreviations(usage, setting))
    known = {  # by either form
        term_keys(name, usage.language): each
        for each in reversed(abbreviations)
        for name in (each.term, each.text)
    }
    definitions = []
    for candidate, score in scored_candidates(document):
        found = Definition.of(candidate, usefulness(candidate, score, usage, setting), setting)
        if short := known.get(term_keys(found.term, usage.language)):
            found = replace(found, term=short.term, long_form=short.long_form)
        definitions.append(found)
    entries = definitions + abbreviations
    if not every:
        needed = _needed(document.text, definitions)
        entries = _merged([each for each in entries if each.score >= needed], usage.language)
    return sorted(entries, key=lambda each: each.start)


def find_all_entries(
    documents: Sequence[Document], *, every: bool = False
) -> list[list[Definition]]:
    """One list for each document, found in parallel."""
    return for_each(partial(find_entries, every=every), documents)


def concept(term: str, long_form: str | None, language: Language) -> Concept:
    """Equal for entries that explain the same thing. An abbreviation is known by its long form."""
    return term_keys(long_form.lower() if long_form else term, language)


def preference(type: str | None, score: float) -> tuple[bool, float]:
    """Among a term's entries, a good definition says more than the long form alone."""
    return type != ABBREVIATION and score >= _NEEDED, score


def _abbreviations(usage: Usage, setting: Setting) -> Iterator[Definition]:
    """One is worth knowing if it fits its long form well, and the text goes on to use it."""
    for short, start, end, cost in find_abbreviations(usage.text, usage.language):
        uses = usage.count(short)
        if not setting.is_imprint(start, end):
            fit = 1 - 0.4 * max(0, cost - 0.5) - 0.1 * (len(short) == 2)
            score = round(fit * min(0.95, 0.6 + 0.1 * log2(max(1, uses))), 3)
            text, place = usage.text[start:end], (setting.page(start), setting.section(start))
            long_form = " ".join(text.split())
            yield Definition(short, text, ABBREVIATION, score, start, end, *place, long_form)


def _needed(text: str, definitions: Sequence[Definition]) -> float:
    if sum(len(each.text) for each in definitions) > _SHARE_IN_A_GLOSSARY * len(text):
        return 0
    return _NEEDED * min(1, max(0, len(text) - _SHORT) / (_LONG - _SHORT))


def _merged(entries: Sequence[Definition], language: Language) -> list[Definition]:
    """The best entry of each term, with the highest of their scores."""
    groups: dict[Concept, list[Definition]] = {}
    for each in entries:
        groups.setdefault(concept(each.term, each.long_form, language), []).append(each)
    return [
        replace(
            max(group, key=lambda each: preference(each.type, each.score)),
            score=max(each.score for each in group),
        )
        for group in groups.values()
    ]
