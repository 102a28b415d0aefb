"""When two spellings are one value, and when one is probably a slip for the other."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

_PUNCTUATION = str.maketrans("’‘“”–—‐‑−", "''\"\"-----")
# Gaps between digits tell "1-5" from "15", and a last "-" or "+" tells "A-" and "C++" from A and C.
_GAP = re.compile(r"(?<=[^\W\d_])[\s-]+(?=[^\W_])|(?<=[^\W_])[\s-]+(?=[^\W\d_])")
_SPACE = re.compile(r"(?<!\d)\s+|\s+(?!\d)")
_WHOLE_NUMBER = re.compile(r"^(-?\d+)(?:[.,]00?|(?:[.,]0+)?e\+?0+)$")
_WORD = re.compile(r"[^\W_]+[+#]*")
_SIGNS = str.maketrans({"<": " under ", ">": " over ", "≤": " up to ", "≥": " from "})
_MOST_LEVELS = 20
_MOST_TARGETS = 2000
_ZIPF_OF_A_REAL_WORD = 2.3


@lru_cache(maxsize=100_000)
def key(text: str) -> str:
    """What is left of a value without its case, its spacing and a closing full stop."""
    folded = unicodedata.normalize("NFKC", text).casefold().translate(_PUNCTUATION)
    folded = folded.replace("_", " ")
    folded = _WHOLE_NUMBER.sub(r"\1", folded)
    return _SPACE.sub("", _GAP.sub("", folded)).rstrip(".") or folded


def levels(text: str) -> list[str]:
    """The steps of a value that names its parents, as in "qualitative > interview"."""
    steps = re.split(r" > (?=\D)|\\", text, maxsplit=_MOST_LEVELS)
    return [level for level in steps if level.strip()] or [text]


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def slug(text: str) -> str:
    text = re.sub(r"(?<=\w)-$", " minus", text.translate(_SIGNS))
    return "_".join(words(text)).replace("+", "_plus").replace("#", "_sharp")


def misspellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Each value that looks like a slip for a commoner one, with that one."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    ranked = sorted(counts, key=lambda value: (-counts[value], -len(value), value))
    keys = [key(value) for value in ranked]
    fixes: dict[str, str] = {}
    for rank, value in enumerate(ranked):
        commoner = keys[: min(rank, _MOST_TARGETS)]
        for _, _, index in process.extract(
            keys[rank], commoner, scorer=OSA.distance, score_cutoff=2
        ):
            target = ranked[index]
            if target in fixes:
                continue
            rare = counts[value] <= 3 or counts[value] * 4 <= counts[target]
            if _is_slip(value, target, rare):
                fixes[value] = target
                break
            if counts[value] == counts[target] and _is_slip(target, value, rare):
                fixes[target] = value
                break
    return {value: target for value, target in fixes.items() if target not in fixes}


def is_sure_slip(value: str, target: str) -> bool:
    """Whether the fix only mends ordinary words. Names, such as embench and lmbench, may differ."""
    from wordfreq import zipf_frequency

    typed, meant = words(value), words(target)
    return "".join(typed) == "".join(meant) or all(
        zipf_frequency(word, "en") >= _ZIPF_OF_A_REAL_WORD for word in set(meant) - set(typed)
    )


def _is_slip(value: str, target: str, rare: bool) -> bool:
    typed, meant = words(value), words(target)
    if not typed:  # signs, such as a full and a half circle
        return False
    if len(typed) != len(meant):
        typed, meant = ["".join(typed)], ["".join(meant)]
        if typed[0].startswith(meant[0]) or meant[0].startswith(typed[0]):  # "ROUGE-L", "type A"
            return typed == meant and not re.search(r"[\d<>+]", value + target)
    differing = [pair for pair in zip(typed, meant, strict=True) if pair[0] != pair[1]]
    return all(_is_slip_of_a_word(*pair, rare) for pair in differing) and (
        bool(differing) or not re.search(r"[\d<>+-]", value + target)
    )


def _is_slip_of_a_word(typed: str, meant: str, rare: bool) -> bool:
    """A plural or a typing error; not another word, as "deductive" is beside "inductive"."""
    from rapidfuzz.distance import OSA

    short, long = sorted((typed, meant), key=len)
    if len(short) < 4 or not (typed + meant).isalpha():
        return False
    if long in (short + "s", short + "es", short[:-1] + "ies"):
        return True
    if OSA.distance(typed, meant) > (2 if rare and len(long) >= 9 else 1) or len(long) < 5:
        return False
    if typed.replace("z", "s").replace("ou", "o") == meant.replace("z", "s").replace("ou", "o"):
        return True
    if long.removesuffix(short) in ("a", "un", "in", "im", "ir", "de", "re"):
        return False
    from wordfreq import zipf_frequency

    used, expected = zipf_frequency(typed, "en"), zipf_frequency(meant, "en")
    return (
        used < _ZIPF_OF_A_REAL_WORD
        and used <= expected
        and not (long.startswith(short) and not expected)
    )
