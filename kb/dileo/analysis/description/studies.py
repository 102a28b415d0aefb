"""The table of included studies, in the words that read back as the same coding."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from dileo.analysis.insights.names import Names
from dileo.model.answers import is_bookkeeping
from dileo.model.fields import Field, shown
from dileo.model.records import NoAnswer, Paper, Value
from dileo.review.codings.table import CodingTable
from dileo.sheets.spelling import key

Entry = str | int | float


@dataclass(frozen=True)
class StudyTable:
    """`entries[p][q]` holds what paper `p` answers to question `q`, a facet or a field."""

    papers: Sequence[Paper] = field(repr=False)
    questions: Sequence[str]
    entries: Sequence[Sequence[Sequence[Entry]]] = field(repr=False)
    bookkeeping: Collection[str] = ()  # the questions that are fields about the review itself


def study_table(
    papers: Sequence[Paper],
    coding: CodingTable,
    answers: Iterable[Value | NoAnswer],
    names: Names,
    fields: Mapping[str, Field],
) -> StudyTable:
    """Of the classes as they were coded: neither their parents nor what a reasoner derives."""
    words = {
        name: word
        for facet in names.facets
        for name, word in _words({facet, *names.members(facet)}, names.short).items()
    }
    labels = {name: names.title(name) for name in names.facets}
    labels |= {name: field.label for name, field in fields.items()}

    columns: dict[str | None, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for kind, rows in coding.papers_by_class().items():
        name = names.ontology.name(coding.iris[kind])
        column, word = columns[names.facet(name)], words.get(name, name)
        for row in rows.tolist():
            column[coding.papers[row]].append(word)
    for said in answers:
        if isinstance(said, Value):
            plain = isinstance(said.value, str | bool)
            columns[said.property][said.paper].append(shown(said.value) if plain else said.value)
        else:
            columns[said.question][said.paper].append(said.reason)
    in_order = cache(_in_order)

    def entries(paper: Paper) -> list[list[Entry]]:
        return [sorted(set(columns[name].get(paper.id, ())), key=in_order) for name in labels]

    questions = _words(labels, labels.__getitem__)
    aside = {questions[name] for name, f in fields.items() if is_bookkeeping(names.ontology, f.iri)}
    return StudyTable(papers, list(questions.values()), list(map(entries, papers)), aside)


def _words(terms: Collection[str], label: Callable[[str], str]) -> dict[str, str]:
    """Each term's label, or its name if the label would be split or taken for another's."""
    uses = Counter(key(label(name)) for name in terms)
    return {
        name: label(name) if uses[key(label(name))] == 1 and ";" not in label(name) else name
        for name in terms
    }


def _in_order(entry: Entry) -> tuple[float, str]:
    return (math.inf, entry.casefold()) if isinstance(entry, str) else (entry, "")
