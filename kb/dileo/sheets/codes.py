"""What a coding sheet says under a mapping, in its own words, before any ontology is consulted."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from dileo.model.fields import Content
from dileo.model.records import Batch, Reason, Value
from dileo.sheets.spelling import key

Evidence = tuple[str, str, str]  # the cells for a quote, a note and a page


class Label(NamedTuple):
    """A class as it was typed."""

    facet: str
    text: str


class Code(NamedTuple):
    label: Label
    paper: str
    group: str | None
    coder: str | None
    where: str
    evidence: Evidence | None = None


class Question(NamedTuple):
    """A facet or a field, as the mapping names it."""

    name: str
    is_field: bool = False


class Entry(NamedTuple):
    """A field's value, or the reason why a field or facet has none."""

    question: Question
    content: Content | None
    reason: Reason | None
    paper: str
    coder: str | None
    where: str
    evidence: Evidence | None = None
    beside: tuple[Code, ...] = ()  # the row's codes, one of which may hold the value


class RowAnswers(NamedTuple):
    paper: str
    coder: str | None
    asked: frozenset[Question | Label]  # a label is a class with a column of its own


@dataclass
class Codes:
    batch: Batch = field(default_factory=Batch)  # papers, problems, and the tidy worksheets' rows
    codes: list[Code] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    answered: list[RowAnswers] = field(default_factory=list)
    facets: list[str] = field(default_factory=list)  # in the order of their columns
    fields: dict[str, str] = field(default_factory=dict)  # each one's type
    unused: list[Label] = field(default_factory=list)  # classes with a column, marked or not
    guesses: dict[str, str] = field(default_factory=dict)  # by column, those that change a count

    @cached_property
    def tidy_statements(self) -> Counter[tuple[str, str | None, str | None]]:
        """How often the tidy sheets hold each class or link."""
        found = Counter(map(itemgetter(1, 2, 3), map(itemgetter(0), self.batch.annotations)))
        for value in self.tidy_values:
            if value.subject and key(value.subject) != "paper":
                found[value.subject, None, None] += 1
        return found

    @property
    def tidy_values(self) -> list[Value]:
        return [row.record for row in self.batch.extracted if isinstance(row.record, Value)]

    @property
    def tidy_terms(self) -> Counter[str]:
        return self._counted(0) + self._counted(2)

    @property
    def tidy_properties(self) -> Counter[str]:
        return self._counted(1)

    def _counted(self, place: int) -> Counter[str]:
        counts: Counter[str] = Counter()
        for statement, count in self.tidy_statements.items():
            if text := statement[place]:
                counts[text] += count
        return counts
