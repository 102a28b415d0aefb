"""The sentences that a grammar takes for definitions, before the filter has judged them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from dileo_mining.text.analysis import analyse
from dileo_mining.text.definitions.grammar import Grammar, Match, grammar
from dileo_mining.text.definitions.layout import Setting
from dileo_mining.text.definitions.symbols import Unit
from dileo_mining.text.detection import language_of
from dileo_mining.text.document import Document, Word

_FEWEST_UNITS, _MOST_UNITS = 3, 100  # a longer sentence is judged by its beginning
_MOST_FIGURES = 0.3
_SENTENCES_IN_BRACKETS = 4
_SEPARATORS = ("COLON", "DASH", "EQUALS", "STOP")


class Candidate(NamedTuple):
    term: str
    type: str
    start: int
    end: int
    lang: str
    units: Sequence[Unit]
    matches: Sequence[Match]  # the first one gave the term and the type
    marked: bool  # the layout sets the term apart
    mentions: int = 0  # of the term, in the sentences before


class _Sentence(NamedTuple):
    units: list[Unit]
    start: int
    end: int


def find_candidates(document: Document) -> Iterator[Candidate]:
    if not document.text.strip():
        return
    language = language_of(document)
    lang, labels = language.code, {label.upper() for label in language.section_labels}
    finder = _Finder(document.text, lang, grammar(lang), Setting(document))
    previous, mentions = _Sentence([], 0, 0), Counter[tuple[str, ...]]()
    for words in _sentences(document):
        units = finder.grammar.lexicon.units(document.text, words)[:_MOST_UNITS]
        if len(units) > 2 and units[0].text in labels and units[1].symbol == "COLON":
            del units[:2]
        sentence = _Sentence(units, words[0].start, words[-1].end)
        if not finder.setting.at("heading", sentence.start):
            if candidate := finder.candidate(sentence, previous):
                ending = tuple(candidate.term.lower().split()[-2:])
                yield candidate._replace(mentions=mentions[ending])
            forms = [unit.text.lower() for unit in units]
            mentions.update(chain(zip(forms), pairwise(forms)))
        previous = sentence


def _is_prose(units: list[Unit]) -> bool:
    """A row of figures or a formula is not."""
    figures = sum(unit.symbol in ("NUM", "EQUALS") for unit in units)
    return len(units) >= _FEWEST_UNITS and figures < _MOST_FIGURES * len(units)


def _trimmed(units: list[Unit], symbols: tuple[str, ...]) -> list[Unit]:
    kept = [index for index, unit in enumerate(units) if unit.symbol not in symbols]
    return units[kept[0] : kept[-1] + 1] if kept else []


def _sentences(document: Document) -> Iterator[tuple[Word, ...]]:
    """A full stop inside brackets, as in "(Lat. Roma)", ends no definition."""
    held: list[tuple[Word, ...]] = []
    for words in analyse(document, lemmas=False):
        held.append(words)
        text = document.text[held[0][0].start : words[-1].end]
        if "\n\n" in text or len(held) > _SENTENCES_IN_BRACKETS:
            yield from held[:-1]
            held, text = [words], document.text[words[0].start : words[-1].end]
        if text.count("(") <= text.count(")"):
            yield tuple(chain.from_iterable(held))
            held = []
    yield from held


class _Finder(NamedTuple):
    text: str
    lang: str
    grammar: Grammar
    setting: Setting

    def candidate(self, sentence: _Sentence, previous: _Sentence) -> Candidate | None:
        if not _is_prose(sentence.units) or self.setting.is_imprint(sentence.start, sentence.end):
            return None
        found = self._by_layout(sentence, previous) or self._by_wording(sentence, previous)
        return found if found and not self.grammar.find("display", sentence.units) else None

    def _by_layout(self, sentence: _Sentence, previous: _Sentence) -> Candidate | None:
        """Layout does the work of a colon: the entry is read as "term: definition"."""
        term, body = self._entry(sentence, previous)
        emphasised = self.setting.at("emphasis", sentence.start) is not None
        announced = emphasised and any(u.symbol in _SEPARATORS[:2] for u in term[-1:] + body[:1])
        term, body = _trimmed(term, ("NUM", *_SEPARATORS)), _trimmed(body, _SEPARATORS)
        if not (body and self.grammar.find("headword", term)):
            return None
        if not (announced or self.grammar.find("gloss", body)):
            return None
        units = [*term, Unit("COLON", term[-1].end, term[-1].end), *body]
        matches = [match for match in self.grammar.matches(units) if match.rule.name == "colon"]
        if not matches:
            return None
        name = self._words(units[matches[0].term_start : matches[0].term_end])
        place = body[0].start, sentence.end
        return Candidate(name, "layout_def", *place, self.lang, units, matches, True)

    def _entry(self, sentence: _Sentence, previous: _Sentence) -> tuple[list[Unit], list[Unit]]:
        """Split off a term that a cell, emphasis, a list item or a heading sets apart."""
        units, start = sentence.units, sentence.start
        mark = self.setting.at("cell", start) or self.setting.at("emphasis", start)
        if mark and mark.start == start:
            length = sum(unit.start < mark.end for unit in units)
            rest = self.text[mark.end : mark.end + 3].strip()
            separated = not rest[:1].islower() or not self.text[mark.end - 1].isalnum()
            if mark.kind == "cell" or separated:
                return units[:length], units[length:]
        item = self.setting.at("item", start)
        if item and item.start == start:
            length = next((i for i, unit in enumerate(units) if unit.symbol in _SEPARATORS[:2]), 0)
            return units[:length], units[length:]
        return (previous.units if self._is_label(previous, start) else []), units

    def _is_label(self, previous: _Sentence, start: int) -> bool:
        """A heading, or a run-in heading such as "**Recall.** The share of ..."."""
        emphasis = self.setting.at("emphasis", previous.start)
        run_in = emphasis is not None and previous.end - 1 <= emphasis.end <= start
        return run_in or self.setting.heading_above(start) is not None

    def _by_wording(self, sentence: _Sentence, previous: _Sentence) -> Candidate | None:
        matches = self.grammar.matches(sentence.units)
        if not matches:
            return None
        best = matches[0]
        term = sentence.units[best.term_start : best.term_end]
        if best.rule.type == "pron_def":
            term = self._antecedent(previous) or term
        emphasis = self.setting.at("emphasis", term[-1].start)
        around = range(term[0].start - len("the "), term[-1].end + 2)
        marked = emphasis is not None and emphasis.start in around and emphasis.end in around
        return Candidate(
            self._words(term),
            best.rule.type,
            *sentence[1:],
            self.lang,
            sentence.units,
            matches,
            marked,
        )

    def _antecedent(self, previous: _Sentence) -> list[Unit]:
        """The emphasised name in the sentence before, else its subject, else its last name."""
        names = [previous.units[a:b] for a, b in self.grammar.find("short", previous.units)]
        emphasised = [name for name in names if self.setting.at("emphasis", name[-1].start)]
        subjects = [name for name in names[:1] if name[0] in previous.units[:2]]
        return next(iter([*emphasised, *subjects, *reversed(names)]), [])

    def _words(self, units: Sequence[Unit]) -> str:
        return " ".join(self.text[units[0].start : units[-1].end].split())
