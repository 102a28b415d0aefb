"""The plain records that readers produce and a study stores."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

from dileo.model.errors import Problem
from dileo.model.notebook import short_repr

Reason = Literal["nothing applies", "not reported"]
NOTHING_APPLIES: Reason = "nothing applies"
NOT_REPORTED: Reason = "not reported"


@dataclass(frozen=True, slots=True)
class Paper:
    id: str
    title: str | None = None
    year: int | None = None
    abstract: str | None = None
    doi: str | None = None
    label: str | None = None  # a short citation
    authors: tuple[str, ...] = ()
    venue: str | None = None
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None
    url: str | None = None
    kind: str | None = None
    keywords: tuple[str, ...] = ()  # the authors' own

    __repr__ = short_repr


class Annotation(NamedTuple):
    """A paper has an instance of `subject`; with `property` and `object`, two linked ones.

    Terms may be given by name, label or IRI. A study always returns names.
    """

    paper: str
    subject: str
    property: str | None = None
    object: str | None = None
    group: str | None = None


class Value(NamedTuple):
    """A field's value: of the paper's instance of `subject`, or with None of the paper itself.

    Text is read by the field's range. A study returns numbers as numbers, and dates as ISO text.
    """

    paper: str
    subject: str | None
    property: str
    value: str | int | float | bool
    group: str | None = None  # only with a subject


class NoAnswer(NamedTuple):
    """The paper was read for a facet or field, which it leaves empty.

    A question with neither an answer nor a `NoAnswer` is not yet coded.
    """

    paper: str
    question: str
    reason: Reason


Statement = Annotation | Value | NoAnswer


class Quote(NamedTuple):
    """The paper's words behind a statement, a coder's note on it, or both."""

    about: Statement
    text: str | None = None
    note: str | None = None
    page: int | None = None
    by: str | None = None

    @property
    def paper(self) -> str:
        return self.about.paper


Record = TypeVar("Record", bound=Statement | Quote)


def of_paper(record: Record, paper: str) -> Record:
    """The same record, said of another paper."""
    if isinstance(record, Quote):
        return type(record)(of_paper(record.about, paper), *record[1:])
    return tuple.__new__(type(record), (paper, *record[1:]))


class PaperRow(NamedTuple):
    paper: Paper
    where: str
    # A bibliography's key is only a proposal: it may name another paper in another file.
    proposed_id: bool = False
    invented_id: bool = False  # the sheet has no ids, so this one only tells the row
    damaged: bool = False  # it has a slip, which a later version of its file may mend
    screened: bool = False  # it comes with decisions, so it may be a paper that the study has


class AnnotationRow(NamedTuple):
    annotation: Annotation
    where: str
    coder: str | None = None


class ExtractedRow(NamedTuple):
    record: Statement | Quote
    where: str
    coder: str | None = None


class Answered(NamedTuple):
    """What a sheet's row has an answer to. It replaces that coder's earlier answers to these."""

    paper: str
    coder: str | None
    questions: frozenset[str]  # fields, and facets with all their classes
    classes: frozenset[str] = frozenset()  # those with a column of their own


Stage = Literal["abstract", "full text"]
Qualifier = Literal["maybe", "not retrieved"]  # of an inclusion, and of an exclusion


class DecisionRow(NamedTuple):
    paper: str
    rater: str
    include: bool
    where: str
    reason: str | None = None
    stage: Stage = "abstract"
    qualifier: Qualifier | None = None
    record: str = ""  # the place of the row that describes its paper


@dataclass
class Batch:
    """What was read from some files, each record with its place ("codes.csv, row 7")."""

    papers: list[PaperRow] = field(default_factory=list)
    annotations: list[AnnotationRow] = field(default_factory=list)
    decisions: list[DecisionRow] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    extracted: list[ExtractedRow] = field(default_factory=list)  # values, no-answers and quotes
    answered: list[Answered] = field(default_factory=list)

    def extend(self, other: "Batch") -> None:
        for name, rows in vars(self).items():
            rows.extend(getattr(other, name))

    def coded_papers(self) -> set[str]:
        papers = {row.annotation.paper for row in self.annotations}
        return papers.union(row.record.paper for row in self.extracted)

    def rename_coded_papers(self, ids: Mapping[str, str]) -> None:
        """Give the rows of codings other papers' ids, in place, as a batch may be large."""
        for n, row in enumerate(self.annotations if ids else ()):
            if paper := ids.get(row.annotation.paper):
                self.annotations[n] = row._replace(annotation=of_paper(row.annotation, paper))
        for n, more in enumerate(self.extracted):
            if paper := ids.get(more.record.paper):
                self.extracted[n] = more._replace(record=of_paper(more.record, paper))
        self.answered = [row._replace(paper=ids.get(row.paper, row.paper)) for row in self.answered]
