"""How far each paper has come: its screening, its coding and its full text."""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from dileo.study import Study

_SCREENED = {
    "included": "included",
    "excluded": "excluded",
    "not retrieved": "not retrieved",
    "pending": "undecided",
    "conflict": "in conflict",
}
_DECIDED = {
    "include": "included",
    "exclude": "excluded",
    "not retrieved": "not retrieved",
    "maybe": "undecided",
}


class Status(NamedTuple):
    """One column of the list of papers, which is also a filter."""

    title: str
    words: tuple[str, ...]  # the last is that of a paper that `known` lacks
    known: Mapping[str, str]

    def of(self, paper: str) -> str:
        return self.known.get(paper, self.words[-1])

    def by_word(self, without: Container[str] = ()) -> dict[str, list[str]]:
        """The papers that are `known`."""
        known = [(paper, word) for paper, word in self.known.items() if paper not in without]
        return {word: [paper for paper, own in known if own == word] for word in self.words}


def screening_status(study: Study) -> Status:
    known = {
        paper: _SCREENED["not retrieved" if standing.not_retrieved else standing.status]
        for paper, standing in study.screening.standings().items()
    }
    return Status("Screening", (*_SCREENED.values(), "not screened"), known)


def statuses(study: Study, only_of: str | None) -> dict[str, Status]:
    """By the name of its filter. With `only_of`, that person's work is all that counts."""
    with study.session():
        coding = dict.fromkeys(study.codings.coded(only_of), "coded")
        if only_of:
            own = sorted(study.screening.decisions(rater=only_of), key=lambda d: d.stage)
            decided = {d.paper: _DECIDED[d.word] for d in own}
            screening = Status("Screening", (*_DECIDED.values(), "not screened"), decided)
        else:
            screening = screening_status(study)
            coding = dict.fromkeys(study.codings.coded_by_coders(), "to adjudicate") | coding
        texts = {each.paper: "full text" for each in study.documents.list() if not each.supplement}
    coded = ("coded",) if only_of else ("coded", "to adjudicate")
    return {
        "screening": screening,
        "coding": Status("Coding", (*coded, "not coded"), coding),
        "text": Status("Full text", ("full text", "no full text"), texts),
    }
