"""From what a sheet says to records in an ontology's names."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from dileo.model.errors import Problem
from dileo.model.fields import Field, fields_of
from dileo.model.records import (
    Annotation,
    AnnotationRow,
    Answered,
    Batch,
    ExtractedRow,
    NoAnswer,
    Statement,
    Value,
)
from dileo.readers.tidy import read_quote
from dileo.sheets.codes import Code, Codes, Entry, Label, Question
from dileo_ontology import Ontology, UnknownTermError


class Naming(NamedTuple):
    ontology: Ontology
    of_class: Callable[[Label], str | UnknownTermError]
    of_question: Callable[[Question], str | None]


def record(found: Codes, naming: Naming) -> None:
    """Add the records to `found.batch`, and a problem for each cell that has none."""
    batch = found.batch
    for code in found.codes:
        label, paper, group, coder, where, evidence = code
        if isinstance(name := naming.of_class(label), str):
            annotation = Annotation(paper, name, None, None, group)
            batch.annotations.append(AnnotationRow(annotation, where, coder))
            if evidence:
                _add_quote(batch, annotation, code)
        else:
            batch.problems.append(Problem(where, str(name), paper=paper))
    for entry in found.entries:
        try:
            if statement := _statement(entry, naming):
                batch.extracted.append(ExtractedRow(statement, entry.where, entry.coder))
                _add_quote(batch, statement, entry)
        except ValueError as error:
            batch.problems.append(Problem(entry.where, str(error), paper=entry.paper))

    @cache
    def named(asked: frozenset[Question | Label]) -> tuple[frozenset[str], ...]:
        questions = (naming.of_question(each) for each in asked if isinstance(each, Question))
        classes = (naming.of_class(each) for each in asked if isinstance(each, Label))
        return tuple(
            frozenset(n for n in part if isinstance(n, str)) for part in (questions, classes)
        )

    batch.answered += [
        Answered(paper, coder, *named(asked)) for paper, coder, asked in found.answered
    ]


def _add_quote(batch: Batch, about: Statement, cell: Code | Entry) -> None:
    if cell.evidence and (quote := read_quote(about, *cell.evidence)):
        batch.extracted.append(ExtractedRow(quote, cell.where, cell.coder))


def _statement(entry: Entry, naming: Naming) -> Statement | None:
    name = naming.of_question(entry.question)
    if name is None and entry.question.is_field:
        raise ValueError(f"the ontology has no field {entry.question.name!r}")
    if name is None:
        return None
    if entry.content is None:
        return NoAnswer(entry.paper, name, entry.reason) if entry.reason else None
    field = fields_of(naming.ontology)[name]
    try:
        content = field.parse(entry.content)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error
    subject, group = (None, None) if field.of_paper else _holder(entry, field, naming)
    return Value(entry.paper, subject, name, content, group)


def _holder(entry: Entry, field: Field, naming: Naming) -> tuple[str | None, str | None]:
    """The row's one class that may have the field, or else the class that the field is of.

    Of several, none is chosen: the study may know which has the value, and otherwise refuses it.
    """
    ontology = naming.ontology
    domains = ontology.properties[field.iri].domains
    fitting = {
        (name, code.group)
        for code in entry.beside
        if isinstance(name := naming.of_class(code.label), str)
        and ontology.fits(ontology.class_named[name].iri, domains)
    }
    fitting = fitting or {(ontology.name(iri), None) for union in domains for iri in union}
    return fitting.pop() if len(fitting) == 1 else (None, None)
