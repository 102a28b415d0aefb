"""What is known about each language. The facts are data, in `languages/<code>.toml`:

- `stemmer`: a Snowball algorithm; without one, words are matched by their lemma
- `letters`: other spellings of a letter
- `rewrites`: patterns that undo the inflections which the stemmer misses
- `abbreviations`: words whose full stop ends no sentence
- `links`: the function words that may stand inside a keyword
- `head`: whether the main noun of a phrase tends to come first or last
- `capitalises_nouns`: whether a capital letter marks a noun, even in a title
- `keyword_labels`: how authors head their own list of keywords
- `relatives`: changes of ending (`old>new`) whose result, if it is a word, hints at a part of speech
- `function_words`: the stop words, by Universal Dependencies part of speech
"""

import functools
import re
import tomllib
import unicodedata
from collections.abc import Callable
from pathlib import Path

import Stemmer

from dileo_mining.errors import MiningError
from dileo_mining.text.document import LANGUAGES

DATA = Path(__file__).with_name("languages")
_PART = re.compile(r"[^\W_]+[+#]*")
_POSSESSIVE = re.compile(r"'s\b")
_PUNCTUATION = {"’": "'", "\u2010": "-", "\u00ad": ""}


class Language:
    def __init__(self, code: str) -> None:
        facts = tomllib.loads((DATA / f"{code}.toml").read_text(encoding="utf-8"))
        self.code = code
        self.name: str = facts["name"]
        self.abbreviations = frozenset[str](facts["abbreviations"].split())
        self.links = frozenset[str](facts["links"].split())
        self.head_first: bool = facts["head"] == "first"
        self.capitalises_nouns: bool = facts.get("capitalises_nouns", False)
        self.keyword_labels: list[str] = facts["keyword_labels"]
        self.relatives: list[list[str]] = [rule.split(">") for rule in facts["relatives"].split()]
        self.function_words: dict[str, str] = {
            word: tag for tag, words in facts["function_words"].items() for word in words.split()
        }
        self.stop_words = frozenset(self.function_words)
        self._letters = str.maketrans(_PUNCTUATION | facts.get("letters", {}))
        self._rewrites = [(re.compile(old), new) for old, new in facts.get("rewrites", ())]
        self._algorithm: str | None = facts.get("stemmer")

    def fold(self, word: str) -> str:
        """The word in lower case, with one spelling for each letter and ligature."""
        if word.isascii():
            return word.lower()
        return unicodedata.normalize("NFKC", word).lower().translate(self._letters)

    def key(self, text: str) -> str:
        """The key under which the inflections and spellings of a word or phrase match.

        >>> language("en").key("Real-time Libraries") == language("en").key("real time library")
        True
        """
        folded = self.fold(text)
        if folded.isalpha():
            return self._stem_word(folded)
        return " ".join(map(self._stem_word, _PART.findall(_POSSESSIVE.sub("", folded))))

    def lemma(self, word: str) -> str:
        """The dictionary form. The first call loads a dictionary, which can take seconds."""
        import simplemma

        return simplemma.lemmatize(word, lang=self.code) if word else word

    def _stem_word(self, word: str) -> str:
        for pattern, replacement in self._rewrites:
            word = pattern.sub(replacement, word)
        return self._stem(word) or word

    @functools.cached_property
    def _stem(self) -> Callable[[str], str]:
        if self._algorithm is None:
            return lambda word: self.lemma(word).lower()
        stem: Callable[[str], str] = Stemmer.Stemmer(self._algorithm, 0).stemWord
        return stem


@functools.cache
def language(code: str) -> Language:
    """The language with this code; "EN" and "pt-BR" are understood."""
    plain = re.split("[-_]", code.strip().lower())[0]
    if plain not in LANGUAGES:
        raise MiningError(f"the language '{code}' is not one of {', '.join(LANGUAGES)}")
    return Language(code) if plain == code else language(plain)
