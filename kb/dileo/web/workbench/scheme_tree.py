"""The scheme as a tree, in the order in which its file lists the classes."""

import hashlib
import json
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from dileo.analysis.insights.names import Names, capitalised
from dileo.model.class_names import names_of
from dileo.model.fields import fields_of
from dileo_ontology.vocabulary import TYPE

_trees: WeakKeyDictionary[Names, "SchemeTree"] = WeakKeyDictionary()


def tree_of(names: Names) -> "SchemeTree":
    return _trees.get(names) or _trees.setdefault(names, SchemeTree(names))


class SchemeTree:
    """By name. A class stands under each of its parents, and a facet only at the top.

    A deprecated class is left out, and its subclasses take its place.
    """

    def __init__(self, names: Names) -> None:
        ontology = self._ontology = names.ontology
        self._places = {iri: n for n, iri in enumerate(ontology.index.by_subject(TYPE))}
        self.facets = names.facets
        self.children: dict[str, list[str]] = {}
        self.others: list[str] = []
        self._grow(self.facets)
        for iri in (*sorted(ontology.roots, key=self._place), *ontology.classes):
            term = ontology.classes[iri]
            if term.name not in self.children and not term.deprecated:
                # It may be in a facet only by being equivalent to one of its classes.
                self.children.get(names.facet(term.name) or "", self.others).append(term.name)
                self._grow([term.name])
        self.json = self._as_json(names)  # for the browser, which keeps it from paper to paper
        self.etag = f'"{hashlib.sha256(self.json).hexdigest()[:16]}"'

    def _place(self, iri: str) -> int:
        return self._places.get(iri, len(self._places))

    def _grow(self, tops: list[str]) -> None:
        waiting, facets = tops[::-1], set(self.facets)
        while waiting:
            if (name := waiting.pop()) not in self.children:
                below = self._below(self._ontology.class_named[name].iri)
                self.children[name] = [each for each in below if each not in facets]
                waiting += reversed(self.children[name])

    def _below(self, iri: str) -> Iterator[str]:
        seen, waiting = {iri, *self._ontology.ancestors(iri)}, [iri]
        while waiting:
            term = self._ontology.classes[waiting.pop()]
            if term.iri == iri or term.deprecated:
                new = [each for each in self._ontology.children(term.iri) if each not in seen]
                waiting += sorted(new, key=self._place, reverse=True)
                seen.update(new)
            else:
                yield term.name

    def outline(self, tops: list[str], most: int) -> list[tuple[int, str]]:
        """Each class with its depth, for as many whole levels as have `most` classes in all."""
        rows, depth = [(0, name) for name in tops], 0
        while True:
            deeper = []
            for level, name in rows:
                deeper.append((level, name))
                deeper += [(level + 1, each) for each in self.children[name] if level == depth]
            if not len(rows) < len(deeper) <= most:
                return rows
            rows, depth = deeper, depth + 1

    def _describe(self, names: Names, name: str) -> dict[str, object]:
        term, ontology = names.classes[name], self._ontology
        words = {word for words in names_of(term).values() for word in words} - {term.label}
        own = (field for field in fields_of(ontology).values() if not field.of_paper)
        return {
            "name": name,
            "label": capitalised(names.short(name)),
            "title": names.title(name),
            "path": names.path(name),
            "definition": term.definition or "",
            "synonyms": sorted(words),
            "children": self.children[name],
            "fields": [
                f.name for f in own if ontology.fits(term.iri, ontology.properties[f.iri].domains)
            ],
        }

    def _as_json(self, names: Names) -> bytes:
        ontology = self._ontology
        fields = [
            {
                "name": field.name,
                "label": capitalised(names.verb(field.name)),
                "definition": ontology.properties[field.iri].definition or "",
                "kind": field.kind,
                "ofPaper": field.of_paper,
                "single": ontology.properties[field.iri].functional,
            }
            for field in sorted(fields_of(ontology).values(), key=lambda f: self._place(f.iri))
        ]
        classes = [self._describe(names, name) for name in self.children]
        verbs = [(name, names.verb(name)) for name in names.properties]
        tops = {"facets": self.facets, "others": self.others}
        return json.dumps({**tops, "classes": classes, "fields": fields, "verbs": verbs}).encode()
