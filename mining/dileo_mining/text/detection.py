"""Which language a text is in."""

import functools
import re
from collections import Counter

from dileo_mining.text.document import LANGUAGES, Document
from dileo_mining.text.language import Language, language

_WORD = re.compile(r"[^\W\d_]+")
_SAMPLES, _SAMPLE_CHARACTERS = 5, 600
_WORDS_TO_TRUST_A_FOREIGN_VERDICT = 20
# Common in languages that share function words with ours (es, fr, it, gl, ca, ru, uk, sk, af, sv).
_FOREIGN = frozenset(
    {"los", "las", "del", "con", "una", "unha", "els", "les", "une", "dans", "est", "di"}
    | {"che", "della", "il", "что", "это", "для", "від", "що", "sú", "ako", "alebo", "ktoré"}
    | {"pre", "aj", "vir", "och", "og", "att", "ki", "su"}
)
_FOREIGN_LETTERS = frozenset("ыэіїєјñľ")


def detect_language(text: str) -> str:
    """The ISO 639-1 code. It is outside `LANGUAGES` only for a text clearly in another language."""
    sample = _sample(text)
    words = _WORD.findall(sample.lower())
    # Counting function words settles most texts, and spares loading the statistical model.
    return _by_function_words(words) or _by_model(sample, len(words))


def language_of(document: Document) -> Language:
    """The language that a document states, or else the one detected."""
    return language(document.lang or detect_language(document.text))


def _sample(text: str) -> str:
    """Pieces from all over the text, since an abstract may be in another language than the body."""
    if len(text) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return text
    starts = range(0, len(text) - _SAMPLE_CHARACTERS, len(text) // _SAMPLES)
    return " ".join(text[start : start + _SAMPLE_CHARACTERS] for start in starts)


@functools.cache
def _languages_by_word() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for code in LANGUAGES:
        for word in language(code).stop_words:
            found.setdefault(word, []).append(code)
    return found


def _by_function_words(words: list[str]) -> str | None:
    known = _languages_by_word()
    hits = [word for word in words if word in known]
    votes = Counter(code for word in hits for code in known[word])
    if not votes:
        return None
    best, count = votes.most_common(1)[0]
    telling = {word for word in hits if len(word) > 1}  # a lone letter may be a variable
    own = sum(best in known[word] for word in telling)
    foreign = sum(word in _FOREIGN or not _FOREIGN_LETTERS.isdisjoint(word) for word in words)
    clear = count >= 0.15 * len(words) and own >= 3 + 3 * (len(telling) - own)
    return best if clear and foreign * 15 <= count else None


def _by_model(sample: str, words: int) -> str:
    if not words:
        return "en"
    import py3langid

    ranked: list[str] = [code for code, _ in py3langid.rank(sample)]
    if words >= _WORDS_TO_TRUST_A_FOREIGN_VERDICT and len(ranked[0]) == 2:
        return ranked[0]
    return next(code for code in ranked if code in LANGUAGES)
