"""The screening decisions that ASReview, Rayyan, Covidence and dileo leave in their exports."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dileo.model.records import Stage
from dileo.readers.votes import EXCLUDE, INCLUDE, Vote, mentions_full_text, parse_stage, parse_vote

_ASREVIEW = re.compile(r"ASReview_(relevant|irrelevant)\b")
_RAYYAN = re.compile(r"RAYYAN-INCLUSION:([^|]{0,5000})")
_RAYYAN_VOTE = re.compile(r'"([^"]{1,200})" ?(?:=>|=&gt;|:) ?"?(\w+)')
# Rayyan joins a record's reasons with commas. The flow counts a paper once, under the first.
_RAYYAN_REASON = re.compile(r"RAYYAN-EXCLUSION-REASONS: ?((?:[^|,\n]|, ){1,500})")
_COVIDENCE_REASON = re.compile(r"Exclusion reason: ?([^;\n]{1,500})")
_COVIDENCE_FILE = re.compile(r"review_\d+_|covidence", re.IGNORECASE)
_COVIDENCE_LIST = re.compile(r"(?<![a-z])(irrelevant|select|excluded|included|screen)(?![a-z])")
_COVIDENCE_LISTS: dict[str, tuple[Vote, Stage]] = {
    "irrelevant": (EXCLUDE, "abstract"),
    "select": (INCLUDE, "abstract"),
    "excluded": (EXCLUDE, "full text"),
    "included": (INCLUDE, "full text"),
}
_OWN = re.compile(
    r"\bScreening: (include|exclude|not retrieved), (abstract|full text)(?:, (.{1,500}?))?"
    r" \((?:[^()]|\([^()]{0,50}\)){1,100}?, (?:abstract|full text): "
)


class Noted(NamedTuple):
    rater: str
    vote: Vote
    stage: Stage


def covidence_list(file: str, *, certain: bool = False) -> str | None:
    """Covidence exports each list as a file, and only the file's name says which."""
    found = _COVIDENCE_LIST.findall(file.lower())
    return str(found[-1]) if found and (certain or _COVIDENCE_FILE.search(file)) else None


def noted_decisions(notes: str, file: str, listed: str | None) -> Iterator[Noted]:
    """`listed` is the file's `covidence_list`. ASReview and Rayyan know no stages."""
    reason = _COVIDENCE_REASON.search(notes)
    if listed in _COVIDENCE_LISTS or (reason and not listed):
        vote, at = _COVIDENCE_LISTS[listed or "excluded"]
        why = reason[1].strip() if reason and not vote.include else None
        yield Noted("consensus", vote._replace(reason=why), at)
    for word, name, why in _OWN.findall(notes)[-1:]:
        if (given := parse_vote(word)) and (own_stage := parse_stage(name)):
            yield Noted("final decision", given._replace(reason=why or None), own_stage)
    if "ASReview_" not in notes and "RAYYAN-" not in notes:
        return
    stage: Stage = "full text" if mentions_full_text(file) else "abstract"
    for label in _ASREVIEW.findall(notes)[-1:]:
        yield Noted("ASReview", INCLUDE if label == "relevant" else EXCLUDE, stage)
    notes = notes.replace("\\", "")
    reasons = _RAYYAN_REASON.findall(notes)
    for votes in _RAYYAN.findall(notes)[-1:]:  # a record imported again keeps its earlier notes
        for rater, word in _RAYYAN_VOTE.findall(votes):
            if given := parse_vote(word):
                why = reasons[-1].strip() if reasons and not given.include else None
                yield Noted(rater, given._replace(reason=why), stage)
