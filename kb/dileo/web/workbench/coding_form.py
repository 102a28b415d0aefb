"""One paper's coding as a form, and back. The form edits one group and carries the others."""

import json
from collections.abc import Iterable, Set
from dataclasses import dataclass, replace
from itertools import islice

from dileo.analysis.insights.names import Names
from dileo.model.errors import DileoError
from dileo.model.records import Annotation

_IN_VIEW = 20  # a longer list of classes scrolls, so its chosen ones go first
_LINKS_OFFERED = 400  # a property with no domain or range allows every pair


@dataclass(frozen=True)
class CodingForm:
    paper: str
    group: str | None
    version: str
    stored: Set[Annotation]  # the coding at `version`
    edited: Set[Annotation]

    @property
    def groups(self) -> list[str | None]:
        return sorted({self.group, *(a.group for a in self.edited)}, key=lambda group: group or "")

    @property
    def classes(self) -> set[str]:
        return {a.subject for a in self.edited if a.group == self.group}

    def links(self, names: Names) -> dict[Annotation, bool]:
        """The links that the ontology allows among the chosen classes, and whether each is made."""
        ontology = names.ontology
        iris = [names.classes[name].iri for name in sorted(self.classes) if name in names.classes]
        allowed = (
            Annotation(
                self.paper, names.of(s), ontology.properties[p].name, names.of(o), self.group
            )
            for s, p, o in ontology.allowed_links(iris)
            if s != o
        )
        made = {a for a in self.edited if a.property and a.group == self.group}
        offered = sorted(made.union(islice(allowed, _LINKS_OFFERED)), key=reading_order)
        return {link: link in made for link in offered}

    def with_choices(self, classes: Iterable[str], links: Iterable[Annotation]) -> "CodingForm":
        chosen = {Annotation(self.paper, name, group=self.group) for name in classes}
        chosen |= {link._replace(group=self.group) for link in links if link.property}
        others = {annotation for annotation in self.stored if annotation.group != self.group}
        return replace(self, edited=others | _without_loose_links(chosen))

    def rebased(self, version: str, theirs: Set[Annotation]) -> "CodingForm":
        """These edits, made again on top of what someone else has saved meanwhile."""
        added, removed = self.edited - self.stored, self.stored - self.edited
        ends = {end for link in added if link.property for end in _ends(link)}
        edited = _without_loose_links({*(theirs - removed), *added, *ends})
        return replace(self, version=version, stored=theirs, edited=edited)


def _ends(link: Annotation) -> set[Annotation]:
    names = filter(None, (link.subject, link.object))
    return {Annotation(link.paper, name, group=link.group) for name in names}


def _without_loose_links(annotations: set[Annotation]) -> set[Annotation]:
    return {annotation for annotation in annotations if _ends(annotation) <= annotations}


def reading_order(annotation: Annotation) -> tuple[str, ...]:
    _, subject, link, target, group = annotation
    return group or "", link or "", subject, target or ""


def encode(*annotations: Annotation) -> str:
    """Annotations as the value of a form's field."""
    return json.dumps([annotation[1:] for annotation in sorted(annotations, key=reading_order)])


def decode(paper: str, values: Iterable[str]) -> set[Annotation]:
    try:
        return {
            Annotation(paper, str(subject), *(part and str(part) for part in (link, target, group)))
            for value in values
            for subject, link, target, group in json.loads(value)
        }
    except (ValueError, TypeError, RecursionError) as error:
        raise DileoError("the form is damaged; open the page again") from error


def class_trees(names: Names, chosen: Set[str]) -> dict[str, list[str]]:
    """The classes to offer under each facet, then under each other top class.

    A chosen class is always there, or saving would drop it.
    """
    ontology = names.ontology
    trees: dict[str, list[str]] = {}
    seen: set[str] = set()
    for top in dict.fromkeys((*ontology.facets, *ontology.roots)):
        below = (ontology.classes[iri] for iri in ontology.descendants(top) - seen)
        terms = [t for t in below if ontology.facet_of(t.iri) in (top, None) and not t.deprecated]
        seen.update(term.iri for term in terms)
        name = names.of(top)
        offered = [term.name for term in sorted(terms, key=lambda term: term.label.casefold())]
        if len(offered) > _IN_VIEW:
            offered.sort(key=lambda name: name not in chosen)
        trees[name] = [name, *offered] if name in chosen or not offered else offered
    if rest := sorted(set(chosen).difference(*trees.values())):
        trees[""] = rest
    return trees
