"""Telling an answer from the words that stand for none, and a finding from bookkeeping."""

import re

from pyoxigraph import Literal

from dileo.model import terms
from dileo.model.records import NOT_REPORTED, NOTHING_APPLIES, Reason
from dileo.model.vocabulary import DS
from dileo_ontology import Ontology

NO_ANSWER_WORDS: dict[Reason, tuple[str, ...]] = {
    NOTHING_APPLIES: (
        *("nothing applies", "none applies", "not applicable", "does not apply"),
        *("-", "--", "–", "—", "/", "n/a", "n.a.", "n.v.t."),
    ),
    NOT_REPORTED: (
        *("not reported", "NR", "n/r", "not available", "not given", "none given"),
        *("not mentioned", "not specified", "not stated", "unspecified", "none reported"),
        *("not listed", "not described", "not provided", "not indicated", "not disclosed"),
        *("k.A.", "keine Angabe", "não informado", "no especificado", "brak danych"),
    ),
}
_UNCLEAR = re.compile(
    r"unclear|unknown|unsure|uncertain|missing|not clear|not known|no information"
    r"|(unable to|cannot|can't|could not) (tell|establish|determine|be determined)"
)
_REMARK = re.compile(r" ?[(,;]| [-–—] ")
_NOT_DONE = re.compile(
    r"\b(did|does|do|was|were)( not|n['’]t)\b|\bskipped\b"
    r"|\b(no|not|none|never)\b.{0,60}\b(done|conducted|performed|used|asked|applied|undertaken)\b"
)


def _folded(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").split()).removesuffix(".")


_REASONS = {_folded(word): reason for reason, words in NO_ANSWER_WORDS.items() for word in words}


def no_answer_reason(text: str) -> Reason | None:
    """What a cell such as "N/A" or "not stated" says; None for any other."""
    return _REASONS.get(_folded(text)) if len(text) < 30 else None


def means_missing(label: str) -> bool:
    """Whether a class, such as "Software: Unclear", says only that the answer is not known."""
    text = answer_of(label)
    if text in _REASONS or _UNCLEAR.fullmatch(text):
        return True
    # "Not applicable (no user study)" gives a reason, but "Missing, at random" is an answer.
    opening = _folded(_REMARK.split(text)[0])
    return opening in _REASONS or (opening != "missing" and bool(_UNCLEAR.fullmatch(opening)))


def says_not_done(label: str) -> bool:
    """Whether a class is worded like the answer to a skipped question: "No test was conducted"."""
    return bool(_NOT_DONE.search(answer_of(label)))


def is_negative(label: str) -> bool:
    """Whether a class says that something is absent: "No", "None", "No statement was given"."""
    return answer_of(label).partition(" ")[0].rstrip(",") in ("no", "none") or says_not_done(label)


def answer_of(label: str) -> str:
    """A label without its question, for comparing: "Software: R" is "r"."""
    return _folded(label.rpartition(": ")[2])


def unannotated(facet: str) -> str:
    """The warning for a coding that leaves a facet open."""
    return f"no {facet} is annotated"


def is_bookkeeping(ontology: Ontology, iri: str) -> bool:
    """Whether a facet or field is about the review or the publication, and not the research."""
    marks = ontology.marks.objects(iri, terms.value(DS.bookkeeping))
    return any(isinstance(mark, Literal) and mark.value in ("true", "1") for mark in marks)
