"""How often a text uses a term, in any of its inflections."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from dileo_mining.text.language import Language
from dileo_mining.text.words import singular, split_words


class Usage:
    def __init__(self, text: str, language: Language) -> None:
        self.text, self.language = text, language
        words = split_words(text)
        keys = {word: _key(word, language) for word in set(words)}
        self._keys = tuple(keys[word] for word in words)
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, key in enumerate(self._keys):
            self._places[key].append(place)
        self._counts: dict[tuple[str, ...], int] = {}
        self.words = len(words)

    def count(self, term: str) -> int:
        keys = term_keys(term, self.language)
        if keys not in self._counts:
            starts = self._places.get(keys[0], ()) if keys else ()
            self._counts[keys] = sum(self._keys[at : at + len(keys)] == keys for at in starts)
        return self._counts[keys]

    def phrases(self, lengths: Mapping[str, Iterable[int]]) -> Iterator[tuple[str, ...]]:
        """The keys of each phrase that begins with a key of `lengths`, and is that long."""
        for first, starts in self._places.items():
            for length in lengths.get(first, ()):
                yield from (self._keys[start : start + length] for start in starts)


def term_keys(term: str, language: Language) -> tuple[str, ...]:
    """Equal for the inflections of a term. An acronym keeps its capitals: "AIDS" is not "aid"."""
    return tuple(_key(word, language) for word in split_words(term))


def _key(word: str, language: Language) -> str:
    is_acronym = 1 < len(bare := singular(word)) <= 6 and bare.isupper()
    return bare if is_acronym else language.key(word)
