"""From terms as people type them to the ontology's names."""

from collections.abc import Callable
from typing import Any

from dileo.model.errors import Problem
from dileo.model.records import Annotation
from dileo_ontology import Ontology, UnknownTermError

Statement = tuple[str, str | None, str | None]  # subject, property, object


def with_ends(annotation: Annotation) -> set[Annotation]:
    """A link says too that the paper has the class at each of its ends."""
    paper, subject, _, object, group = annotation
    ends = (subject, object) if object else ()
    return {annotation, *(Annotation(paper, end, group=group) for end in ends)}


class Resolver:
    """Spells annotations in canonical names, and collects a problem for each one that has none."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._known: dict[Statement, Statement | list[str]] = {}
        self.problems: list[Problem] = []

    def __call__(self, annotation: Annotation, where: str = "") -> Annotation | None:
        typed = annotation[1:4]
        found = self._known.get(typed) or self._known.setdefault(typed, self._resolve(*typed))
        if isinstance(found, list):
            self.problems += [Problem(where, fault, paper=annotation.paper) for fault in found]
            return None
        if found == typed and annotation.group != "":
            return annotation
        return Annotation(annotation.paper, *found, annotation.group or None)

    def _resolve(self, subject: str, link: str | None, object: str | None) -> Statement | list[str]:
        ontology, faults = self._ontology, []

        def attempt(find: Callable[[str], Any], text: str | None) -> None:
            try:
                if text:
                    find(text)
            except UnknownTermError as error:
                faults.append(str(error))

        if not subject or bool(link) != bool(object):
            return ["give a class, or a link's subject, property and object"]
        attempt(ontology.find_class, subject)
        attempt(ontology.find_property, link)
        if link and not faults and ontology.find_property(link).kind == "data":
            return [f"{link} leads to a value and not to a class; import such statements as RDF"]
        attempt(ontology.find_class, object)
        if faults:
            return faults
        start = ontology.find_class(subject).name
        if not link or not object:
            return start, None, None
        term, end = ontology.find_property(link), ontology.find_class(object).name
        canonical = ontology.properties[term.canonical].name
        return (end, canonical, start) if term.inverted else (start, canonical, end)
