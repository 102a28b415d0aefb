"""What is known about each language. The facts are data, in `languages/<code>.toml`:

- `letters`: other spellings of a letter
- `lemmatise`, `irregular`, `rewrites`, `stemmer`: the steps from a word to its key, each optional:
  a dictionary, listed forms (`form>base`), patterns with their replacements, a Snowball algorithm
- `abbreviations`: words whose full stop ends no sentence
- `links`: the function words that may stand inside a keyword
- `head`: whether the main noun of a phrase tends to come first or last
- `capitalises_nouns`: whether a capital letter marks a noun, even in a title
- `keyword_labels`: how authors head their own list of keywords
- `section_labels`: the words that head the parts of a structured abstract
- `generic_words`: words of any research paper, and numerals, which alone make a poor keyword
- `relatives`: changes of ending (`old>new`) whose results, as words, hint at a part of speech
- `function_words`: the stop words, by Universal Dependencies part of speech
"""

import functools
import re
import tomllib
import unicodedata
from pathlib import Path

import Stemmer

from dileo_mining.errors import MiningError
from dileo_mining.text.document import LANGUAGES
from dileo_mining.text.words import split_words

DATA = Path(__file__).with_name("languages")
_LONGEST_WORD = 64  # bounds the time that the rewrites take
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
        self.section_labels = frozenset[str](facts["section_labels"].split())
        self.generic_words: list[str] = facts["generic_words"].split()
        self.relatives: list[list[str]] = [rule.split(">") for rule in facts["relatives"].split()]
        self.function_words: dict[str, str] = {
            word: tag for tag, words in facts["function_words"].items() for word in words.split()
        }
        self.stop_words = frozenset(self.function_words)
        self._letters = str.maketrans(_PUNCTUATION | facts.get("letters", {}))
        self._rewrites = [(re.compile(old), new) for old, new in facts.get("rewrites", ())]
        self._lemmatise: bool = facts.get("lemmatise", False)
        self._irregular = dict(pair.split(">") for pair in facts.get("irregular", "").split())
        self._stemmer = Stemmer.Stemmer(facts["stemmer"], 0) if "stemmer" in facts else None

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
        return " ".join(map(self._stem_word, split_words(folded)))

    def lemma(self, word: str) -> str:
        """The dictionary form. The first call loads a dictionary, which can take seconds."""
        import simplemma

        return simplemma.lemmatize(word, lang=self.code) if word else word

    def _stem_word(self, word: str) -> str:
        key = word[:_LONGEST_WORD]
        if self._lemmatise:
            key = self.lemma(key).lower()
        key = self._irregular.get(key, key)
        for pattern, replacement in self._rewrites:
            key = pattern.sub(replacement, key)
        if self._stemmer:
            key = self._stemmer.stemWord(key)
        return key or word


@functools.cache
def language(code: str) -> Language:
    """The language with this code; "EN" and "pt-BR" are understood."""
    plain = re.split("[-_]", code.strip().lower())[0]
    if plain not in LANGUAGES:
        raise MiningError(f"the language '{code}' is not one of {', '.join(LANGUAGES)}")
    return Language(code) if plain == code else language(plain)
