"""The language in which a paper's words are matched with queries and labels."""

import functools

from dileo_mining.text.detection import detect_language
from dileo_mining.text.document import LANGUAGES
from dileo_mining.text.language import language

_SHORT = 200  # characters


def matching_language(text: str, stated: str | None = None) -> str:
    """Always one of `LANGUAGES`: English stands in for the others, and where there is no clue.

    Detection takes a bare title such as "Metadata" for Portuguese, so a short text must show an
    accent or a function word that English lacks.
    """
    is_bare = not stated and len(text) < _SHORT and text.isascii()
    if is_bare and _foreign_words().isdisjoint(text.lower().split()):
        return "en"
    code = stated or detect_language(text)
    return code if code in LANGUAGES else "en"


@functools.cache
def _foreign_words() -> frozenset[str]:
    words = frozenset[str]().union(*(language(code).stop_words for code in LANGUAGES))
    return words - language("en").stop_words
