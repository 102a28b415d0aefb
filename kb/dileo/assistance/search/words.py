"""The form in which the index, a query and a snippet compare words."""

import functools
import re
import unicodedata
import zlib

from dileo_mining.text.language import DATA, language
from dileo_mining.text.words import split_words

_ACCENT = re.compile(r"[\u0300-\u036f]")
_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d"})  # that Unicode does not split
_TOKENS_REMEMBERED = 300_000


def stems(text: str, lang: str) -> list[str]:
    return stemmed(text, lang).split()


def stemmed(text: str, lang: str) -> str:
    """The stems, with spaces between them."""
    return " ".join(map(_stemmer(lang).__getitem__, text.split()))


def stemming_rules() -> str:
    """Changes with the languages' rules, and so with the stems."""
    rules = b"".join(path.read_bytes() for path in sorted(DATA.glob("*.toml")))
    return f"{zlib.crc32(rules):x}"


class _Stemmer(dict[str, str]):
    """For what stands between two spaces, the stems of its words."""

    def __init__(self, lang: str) -> None:
        self._key = language(lang).key

    def __missing__(self, token: str) -> str:
        if len(self) > _TOKENS_REMEMBERED:
            self.clear()
        found = split_words(token)
        if found == [token]:
            keys = "".join(unaccented(self._key(token.replace("ß", "ss"))).split()) or token
        else:
            keys = " ".join(self[word] for word in found)
        self[token] = keys
        return keys


_stemmer = functools.cache(_Stemmer)


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).translate(_LETTERS)
