"""Which language a text is in."""

import functools
import math
import re
import unicodedata
from collections import Counter
from itertools import chain

from dileo_mining.errors import MiningError
from dileo_mining.text.document import LANGUAGES, Document
from dileo_mining.text.frequencies import RARE, zipf_frequencies
from dileo_mining.text.language import Language, language

_WORD = re.compile(r"[^\W\d_]+")
_SAMPLES, _SAMPLE_CHARACTERS = 5, 600
_FEW_WORDS = 20
_LEAD_OF_A_FOREIGN_LANGUAGE = 10  # in log-odds, for a text of few words
_LEAD_OF_ENGLISH = 5  # a bare term in any field is most likely English
_FAMILIAR = 0.8  # the share of a text's words that a language's list of common words holds
_STRANGE, _STRANGE_IN_FEW = 0.1, 0.3  # the least in a text that is called foreign
# Common in languages that share function words with ours (es, fr, it, gl, ca, ru, uk, sk, af, sv).
_FOREIGN = frozenset(
    {"los", "las", "del", "con", "una", "unha", "els", "les", "une", "dans", "est", "di"}
    | {"che", "della", "il", "что", "это", "для", "від", "що", "sú", "ako", "alebo", "ktoré"}
    | {"pre", "aj", "vir", "och", "og", "att", "ki", "su"}
)
_FOREIGN_LETTER = re.compile(r"[ыэіїєјñľ]\w*")


def detect_language(text: str) -> str:
    """The ISO 639-1 code. It is outside `LANGUAGES` only for a text clearly in another language."""
    sample = unicodedata.normalize("NFC", _sample(text))
    words = _WORD.findall(sample.casefold())
    # Counting function words settles most texts, and spares loading the statistical model.
    return _by_function_words(words) or _by_model(sample, words)


def language_of(document: Document) -> Language:
    """The language that a document states, or else the one detected."""
    code = document.lang or detect_language(document.text)
    if not document.lang and code not in LANGUAGES:
        raise MiningError(
            f"the text seems to be in the language '{code}', which is not one of "
            f"{', '.join(LANGUAGES)}; if that is wrong, state its language"
        )
    return language(code)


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
            found.setdefault(word.casefold(), []).append(code)
    return found


def _by_function_words(words: list[str]) -> str | None:
    known = _languages_by_word()
    hits = list(filter(known.__contains__, words))
    votes = Counter(chain.from_iterable(map(known.__getitem__, hits)))
    if not votes:
        return None
    best, count = votes.most_common(1)[0]
    telling = {word for word in hits if len(word) > 1}  # a lone letter may be a variable
    own = sum(best in known[word] for word in telling)
    foreign = sum(map(_FOREIGN.__contains__, words)) + len(_FOREIGN_LETTER.findall(" ".join(words)))
    clear = count >= 0.15 * len(words) and own >= 3 + 3 * (len(telling) - own)
    if not clear or foreign * 15 > count:
        return None
    return best if len(words) >= _FEW_WORDS or _is_familiar(words, best) else None


def _is_familiar(words: list[str], code: str) -> bool:
    return sum(map(zipf_frequencies(code).__contains__, words)) >= _FAMILIAR * len(words)


def _by_model(sample: str, words: list[str]) -> str:
    """Letter sequences say little about a few words, so whole words get a say as well."""
    if not words:
        return "en"
    import py3langid

    # Longer codes are dialects, and scientific terms pass for Latin.
    odds: dict[str, float] = {c: o for c, o in py3langid.rank(sample) if len(c) == 2 and c != "la"}
    best = next(iter(odds))
    few = len(words) < _FEW_WORDS
    if best in LANGUAGES and not few:
        return best
    behind = {code: odds[best] - odds[code] for code in LANGUAGES}
    ours = max(LANGUAGES, key=lambda code: _odds_of_words(words, code) - behind[code])
    if few and min(behind.values()) <= _LEAD_OF_A_FOREIGN_LANGUAGE:
        return ours
    return best if _strange_share(sample, ours) > (_STRANGE_IN_FEW if few else _STRANGE) else ours


def _strange_share(sample: str, code: str) -> float:
    """The share of letters in words that the language lacks. A name or one rare term is no sign."""
    words = _WORD.findall(sample.lower() if sample.isupper() else sample)
    known = zipf_frequencies(code)
    strange = [word for word in words if not word[0].isupper() and word.casefold() not in known]
    if len(strange) == 1 and strange[0].islower():
        return 0
    return sum(map(len, strange)) / sum(map(len, words))


def _odds_of_words(words: list[str], code: str) -> float:
    zipf = zipf_frequencies(code)
    common = sum(zipf.get(word, RARE) for word in words)
    return math.log(10) * common + _LEAD_OF_ENGLISH * (code == "en")
