"""The plain records that readers produce and a study stores."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dileo.model.errors import Problem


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


class Annotation(NamedTuple):
    """A paper has an instance of `subject`; with `property` and `object`, two linked ones.

    Terms may be given by name, label or IRI. A study always returns names.
    """

    paper: str
    subject: str
    property: str | None = None
    object: str | None = None
    group: str | None = None


class PaperRow(NamedTuple):
    paper: Paper
    where: str
    # A bibliography's key is only a proposal: it may name another paper in another file.
    proposed_id: bool = False


class AnnotationRow(NamedTuple):
    annotation: Annotation
    where: str
    coder: str | None = None


class DecisionRow(NamedTuple):
    paper: str
    rater: str
    include: bool
    where: str
    reason: str | None = None


@dataclass
class Batch:
    """What was read from some files, each record with its place ("codes.csv, row 7")."""

    papers: list[PaperRow] = field(default_factory=list)
    annotations: list[AnnotationRow] = field(default_factory=list)
    decisions: list[DecisionRow] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # The paper and coder of each row that says no to every code, unlike one left empty.
    codeless: list[tuple[str, str | None]] = field(default_factory=list)

    def extend(self, other: "Batch") -> None:
        self.papers += other.papers
        self.annotations += other.annotations
        self.decisions += other.decisions
        self.problems += other.problems
        self.codeless += other.codeless
