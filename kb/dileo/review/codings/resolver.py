"""From terms and values as people type them to the ontology's names and datatypes."""

from functools import cache
from typing import TypeVar

from dileo.model import terms
from dileo.model.answers import no_answer_reason
from dileo.model.errors import Problem
from dileo.model.fields import Field, StoredText, fields_of
from dileo.model.records import (
    NOT_REPORTED,
    NOTHING_APPLIES,
    Annotation,
    NoAnswer,
    Statement,
    Value,
)
from dileo.model.vocabulary import DS
from dileo_ontology import Ontology, UnknownTermError

Said = TypeVar("Said", bound=Statement)
Names = tuple[str, str | None, str | None]  # subject, property, object


def with_ends(statement: Said) -> set[Said | Annotation]:
    """A link says too that the paper has the class at each of its ends, and a value at its one."""
    found: set[Said | Annotation] = {statement}
    if not isinstance(statement, NoAnswer) and statement.property:
        ends = (statement.subject, statement.object if isinstance(statement, Annotation) else None)
        found.update(Annotation(statement.paper, end, group=statement.group) for end in ends if end)
    return found


class Resolver:
    """Spells statements in canonical names, and collects a problem for each one that has none."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._names = cache(self._resolve_names)
        self.problems: list[Problem] = []

    def __call__(self, statement: Statement, where: str = "") -> Statement | None:
        try:
            if isinstance(statement, NoAnswer):
                return self._no_answer(statement)
            if isinstance(statement, Value):
                return self._value(statement)
            paper, subject, link, end, group = statement
            found = self._names(subject, link, end)
            if found is None:
                return self._value(Value(paper, subject, link or "", end or "", group))
        except (UnknownTermError, ValueError) as error:
            found = [str(error)]
        if isinstance(found, list):
            self.problems += [Problem(where, fault, paper=statement.paper) for fault in found]
            return None
        if found == (subject, link, end) and group != "":
            return statement
        return Annotation(paper, *found, group or None)

    def class_name(self, text: str) -> str | None:
        found = self._names(text, None, None)
        return found[0] if isinstance(found, tuple) else None

    def _resolve_names(
        self, subject: str, link: str | None, object: str | None
    ) -> Names | list[str] | None:
        """The names, or the faults; None where the property leads to a value."""
        ontology, faults, term = self._ontology, [], None
        if not subject or bool(link) != bool(object):
            return ["give a class, or a link's subject, property and object"]
        try:
            term = ontology.find_property(link) if link else None
        except UnknownTermError as error:
            faults.append(str(error))
        if term and term.kind == "data":
            return None
        ends = []
        for place, text in enumerate(filter(None, (subject, object))):
            try:
                ends.append(ontology.find_class(text).name)
            except UnknownTermError as error:
                faults.insert(place * len(faults), str(error))
        if faults:
            return faults
        if term is None:
            return ends[0], None, None
        start, end = reversed(ends) if term.inverted else ends
        return start, ontology.properties[term.canonical].name, end

    def _field(self, text: str) -> Field:
        fields = fields_of(self._ontology)
        field = fields.get(text) or fields.get(self._ontology.find_property(text).name)
        if field is None:
            raise ValueError(f"{text} is no field of the ontology, so it takes no value")
        return field

    def _value(self, value: Value) -> Value | NoAnswer:
        field, typed = self._field(value.property), value.value
        if isinstance(typed, str) and not isinstance(typed, StoredText):
            if not typed.strip():
                raise ValueError(f"{field.name} is given no value")
            if reason := no_answer_reason(typed):
                return NoAnswer(value.paper, field.name, reason)
        try:
            content = field.parse(typed)
        except ValueError as error:
            raise ValueError(f"{field.name}: {error}") from error
        subject = self._holder(value.subject)
        return Value(value.paper, subject, field.name, content, (subject and value.group) or None)

    def _holder(self, text: str | None) -> str | None:
        """The class whose instance has a value; None for the paper."""
        if not text:
            return None
        try:
            term = self._ontology.find_class(text)
        except UnknownTermError:
            if text.casefold().removeprefix("ds:") == "paper":
                return None
            raise
        return None if terms.iri(term.iri) == DS.Paper else term.name

    def _no_answer(self, given: NoAnswer) -> NoAnswer:
        if given.reason not in (NOTHING_APPLIES, NOT_REPORTED):
            raise ValueError(f"the reason is {NOTHING_APPLIES!r} or {NOT_REPORTED!r}")
        if given.question in self._ontology.class_named or given.question in fields_of(
            self._ontology
        ):
            return given
        try:
            return given._replace(question=self._ontology.find_class(given.question).name)
        except UnknownTermError as error:
            try:
                return given._replace(question=self._field(given.question).name)
            except UnknownTermError:
                raise error from None
