"""Where a protocol's words stand in a text."""

import re
from collections.abc import Iterable

from dileo.assistance.search.words import stemmed, unaccented
from dileo.review.protocol import Plan
from dileo_mining.text.language import language

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_SHORTEST = 4
_SAID_OF_ANY_PAPER = "paper article study report work include exclude publish"


def highlighted_words(plan: Plan) -> tuple[list[str], list[str]]:
    """Those for and against a paper. If the protocol lists none, its criteria give them."""
    if plan.inclusion_words or plan.exclusion_words:
        return plan.inclusion_words, plan.exclusion_words
    wanted = _telling(plan.inclusion)
    # "Not about libraries" does not make "libraries" a word against a paper.
    against = (word for stem, word in _telling(plan.exclusion).items() if stem not in wanted)
    return list(wanted.values()), list(against)


def _telling(criteria: Iterable[str]) -> dict[str, str]:
    common, plain = language("en").stop_words, stemmed(_SAID_OF_ANY_PAPER, "en").split()
    words = (word for text in criteria for word in _WORD.findall(text.casefold()))
    found = {stemmed(w, "en"): w for w in words if len(w) >= _SHORTEST and w not in common}
    return {stem: word for stem, word in found.items() if stem not in plain}


def places(text: str, phrases: Iterable[str]) -> list[tuple[int, int]]:
    """Case, accents, hyphens and English endings do not matter. A `*` stands for any ending."""
    wanted = [re.findall(rf"({_WORD.pattern})(\*?)", phrase) for phrase in phrases]
    words = list(_WORD.finditer(text)) if wanted else []
    spellings = {word[0] for word in words}
    found = []
    for phrase in filter(None, wanted):
        forms = [{s for s in spellings if _is_form(s, word, bool(star))} for word, star in phrase]
        for at in (n for n, word in enumerate(words) if word[0] in forms[0]):
            run = words[at : at + len(forms)]
            if len(run) == len(forms) and all(w[0] in f for w, f in zip(run, forms, strict=True)):
                found.append((run[0].start(), run[-1].end()))
    return found


def _is_form(spelling: str, word: str, any_ending: bool) -> bool:
    if any_ending:
        return unaccented(spelling.casefold()).startswith(unaccented(word.casefold()))
    return stemmed(spelling, "en") == stemmed(word, "en")
