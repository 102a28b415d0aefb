"""From what the user typed to an FTS5 expression. Only word stems get there, and always quoted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from dileo.assistance.search.index import class_token
from dileo.assistance.search.thesaurus import Thesaurus
from dileo.assistance.search.words import stems
from dileo.model.errors import LimitError
from dileo_mining.text.language import language
from dileo_mining.text.words import split_words

MOST_WORDS = 100
_LONGEST_NAME = 8
_QUOTE = re.compile(r'["“”„«»]')
_BREAK = re.compile(r"[\s;]+|,(?!\d)")

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Condition:
    """A paper must have the words that were typed, or something that means the same."""

    typed: list[set[Phrase]]  # all of these, each in one of its forms
    phrases: frozenset[Phrase] = frozenset()
    classes: tuple[str, ...] = ()

    def literal(self) -> str:
        return " AND ".join(map(_any_of, self.typed))

    def wide(self) -> str:
        others = [*self.phrases, *((class_token(iri),) for iri in self.classes)]
        return f"(({self.literal()}) OR {_any_of(others)})" if others else self.literal()


class Query:
    def __init__(self, text: str, thesaurus: Thesaurus, languages: Sequence[str]) -> None:
        """`languages` are those of the papers, commonest first."""
        if len(split_words(text)) > MOST_WORDS:
            raise LimitError(f"a query may have at most {MOST_WORDS} words")
        self._thesaurus = thesaurus
        self._languages = languages
        self.conditions: list[Condition] = []
        pieces = _QUOTE.split(text)
        for number, piece in enumerate(pieces):
            if number % 2 and number + 1 < len(pieces):
                self.conditions += self._as_typed([piece])
            else:
                self.conditions += self._by_meaning(
                    [w for w in _BREAK.split(piece) if split_words(w)]
                )
        if not self.conditions:
            self.conditions += self._as_typed(text.split())

    @property
    def literal(self) -> str:
        return " AND ".join(condition.literal() for condition in self.conditions)

    @property
    def wide(self) -> str:
        return " AND ".join(condition.wide() for condition in self.conditions)

    @property
    def typed(self) -> set[Phrase]:
        return {phrase for each in self.conditions for forms in each.typed for phrase in forms}

    @property
    def related(self) -> set[Phrase]:
        return {phrase for each in self.conditions for phrase in each.phrases}

    @property
    def classes(self) -> set[str]:
        return {iri for each in self.conditions for iri in each.classes}

    def _as_typed(self, texts: Iterable[str]) -> list[Condition]:
        forms = [self._forms(text) for text in texts if split_words(text)]
        return [Condition(forms)] if forms else []

    def _by_meaning(self, words: list[str]) -> Iterator[Condition]:
        while words:
            length, named = self._longest_name(words)
            taken, words = words[:length], words[length:]
            content = [word for word in taken if not self._is_function_word(word)]
            if named:
                classes = self._thesaurus.with_subclasses(named)
                phrases = frozenset(filter(None, self._thesaurus.phrases(classes, self._languages)))
                yield Condition(list(map(self._forms, content or taken)), phrases, tuple(classes))
            else:
                yield from self._as_typed(content)

    def _longest_name(self, words: list[str]) -> tuple[int, set[str]]:
        for length in range(min(len(words), _LONGEST_NAME), 0, -1):
            if named := self._thesaurus.named(" ".join(words[:length]), self._languages):
                return length, named
        return 1, set()

    def _forms(self, text: str) -> set[Phrase]:
        return {tuple(stems(text, lang)) for lang in self._languages}

    def _is_function_word(self, word: str) -> bool:
        main = language(self._languages[0])
        is_acronym = len(word) > 1 and word.isupper() and word not in ("AND", "OR")
        return not is_acronym and main.fold(word.strip(",.;:?!()")) in main.stop_words


def any_class(classes: Iterable[str]) -> str:
    return _any_of((class_token(iri),) for iri in classes)


def _any_of(phrases: Iterable[Phrase]) -> str:
    quoted = sorted('"{}"'.format(" ".join(phrase).replace('"', '""')) for phrase in phrases)
    return f"({' OR '.join(quoted)})"
