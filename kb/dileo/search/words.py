"""The form in which the index, a query and a snippet compare words."""

import functools
import re
import unicodedata

from dileo_mining.text.language import language

WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f\u00ad])*[+#]*")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_ACCENT = re.compile(r"[\u0300-\u036f]")


def words(text: str) -> list[re.Match[str]]:
    """The words with their places."""
    return list(WORD.finditer(_POSSESSIVE.sub("  ", text)))


def stems(text: str, lang: str) -> list[str]:
    return [stem(word, lang) for word in WORD.findall(_POSSESSIVE.sub("", text))]


@functools.lru_cache(maxsize=500_000)
def stem(word: str, lang: str) -> str:
    return unaccented(language(lang).key(word)).replace(" ", "")


def unaccented(text: str) -> str:
    return text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text))
