"""The words in which people write a screening decision and its stage."""

import re
from typing import NamedTuple

from dileo.model.records import Qualifier, Stage
from dileo.readers.headers import column_key
from dileo.readers.ratings import YES_OR_NO, rating


class Vote(NamedTuple):
    include: bool
    qualifier: Qualifier | None = None
    reason: str | None = None


INCLUDE, EXCLUDE = Vote(True), Vote(False)
MAYBE, NOT_RETRIEVED = Vote(True, "maybe"), Vote(False, "not retrieved")

_PLAIN = {
    **dict.fromkeys(["include", "relevant", "eligible"], INCLUDE),
    **dict.fromkeys(["exclude", "irrelevant", "not relevant", "ineligible"], EXCLUDE),
    **dict.fromkeys(["not retrieved", "unretrieved", "not retrievable"], NOT_RETRIEVED),
}
# These are decisions only under a heading that says so.
_WORDS = {
    **_PLAIN,
    **{word: Vote(include) for word, include in YES_OR_NO.items()},
    **dict.fromkeys(["in", "i", "accept", "accepted", "keep"], INCLUDE),
    **dict.fromkeys(["out", "e", "reject", "rejected"], EXCLUDE),
    **dict.fromkeys(["maybe", "unsure", "unclear", "uncertain", "?"], MAYBE),
    **dict.fromkeys(["no full text", "not found", "unavailable", "not available"], NOT_RETRIEVED),
}
_WITH_REASON = re.compile(r"excluded?\s*[:;,(–-]\s*(.*?)\)?", re.IGNORECASE)
_STAGES: dict[Stage, re.Pattern[str]] = {
    "abstract": re.compile(r"(titles?(and)?)?abstracts?|titles?|ti?ab?|(stage)?1|first"),
    "full text": re.compile(r"full(texts?|paper)?|ft|eligibility|(stage)?2|second"),
}


def parse_vote(cell: str, *, plain: bool = False) -> Vote | None:
    """With `plain`, only words that can be nothing but a decision."""
    word = rating(cell) or ""
    known = (_PLAIN if plain else _WORDS).get(re.sub(r"(?<=\w)[_-](?=\w)", " ", word))
    if known or not (found := _WITH_REASON.fullmatch(cell[:1000])):
        return known
    return Vote(False, None, found[1] or None)


def mentions_full_text(heading: str) -> bool:
    return bool(re.search(r"full[\s_-]?text", heading, re.IGNORECASE))


def parse_stage(name: str) -> Stage | None:
    key = re.sub(r"(screening|review)$", "", column_key(rating(name) or ""))
    return next((stage for stage, words in _STAGES.items() if words.fullmatch(key)), None)
