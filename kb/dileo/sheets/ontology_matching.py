"""Finding a sheet's facets and values in an ontology."""

from collections import defaultdict
from collections.abc import Collection
from operator import attrgetter

from dileo.model.fields import Field, fields_of
from dileo.sheets.spelling import key, levels
from dileo_ontology import Ontology, OntologyClass, UnknownTermError

_SIMILARITY_OF_A_SLIP = 85


def _loose(text: str) -> str:
    """A key that singular and plural share."""
    folded = key(text)
    return folded[:-3] + "y" if folded.endswith("ies") else folded.removesuffix("s")


class Matcher:
    """Answers with names of classes. It is quick on text that matches nothing, as most does."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._exact: dict[str, list[OntologyClass]] = defaultdict(list)
        self._loose: dict[str, list[OntologyClass]] = defaultdict(list)
        self._named = ontology.class_named
        self._fields = {
            key(text): field
            for wording in (attrgetter("label"), attrgetter("name"))
            for field in fields_of(ontology).values()
            if (text := wording(field))
        }
        for term in ontology.classes.values():
            wordings = {term.name, term.iri, term.label, *term.labels.values()}
            synonyms = {text for texts in term.synonyms.values() for text in texts}
            for name in set(map(key, wordings)):
                self._exact[name].append(term)
            for name in set(map(_loose, wordings | synonyms)):
                self._loose[name].append(term)

    def knows(self, text: str) -> bool:
        return key(text) in self._exact or _loose(text) in self._loose

    def find(self, text: str, facet: str | None = None) -> str | None:
        """The one class, at or below `facet`, with this name or label, or else this synonym."""
        named = [self._named[text]] if text in self._named else []
        for terms in (named, self._exact.get(key(text), []), self._loose.get(_loose(text), [])):
            inside = [term for term in terms if not facet or self._is_under(term, facet)]
            current = [term for term in inside if not term.deprecated] or inside
            if current:
                return current[0].name if len(current) == 1 else None
        *above, last = levels(text)
        return self.find(last, self.find(above[-1], facet) or facet) if above else None

    def facet(self, text: str) -> str | None:
        """The class with subclasses that a heading names."""
        terms = [*self._exact.get(key(text), []), *self._loose.get(_loose(text), [])]
        facets = [term for term in terms if term.iri in self.ontology.facets]
        parents = facets or [term for term in terms if self.ontology.children(term.iri)]
        return parents[0].name if parents else None

    def field(self, text: str) -> Field | None:
        return fields_of(self.ontology).get(text) or self._fields.get(key(text))

    def facet_above(self, name: str) -> str:
        iri = self.ontology.facet_of(self._named[name].iri)
        return self.ontology.classes[iri].name if iri else ""

    def facets_with(self, text: str) -> list[str]:
        text = text if self.knows(text) else levels(text)[-1]
        terms = self._exact.get(key(text)) or self._loose.get(_loose(text), [])
        return sorted({self.facet_above(term.name) for term in terms})

    def nearly(self, text: str, facet: str | None = None) -> str | None:
        """The class of which the text could be a misspelling."""
        from rapidfuzz import fuzz, process

        close = process.extract(
            key(text), self._exact.keys(), scorer=fuzz.ratio, score_cutoff=_SIMILARITY_OF_A_SLIP
        )
        return next(filter(None, (self.find(name, facet) for name, _, _ in close)), None)

    def covers(self, values: Collection[str]) -> bool:
        """Whether these are the ontology's terms, but for a few slips."""
        unknown = [value for value in values if key(value) not in self._exact]
        return len(unknown) * 3 < len(values) and all(map(self.nearly, unknown))

    def resolve(self, text: str, facet: str | None) -> str:
        """As `find`, but raises an UnknownTermError that says what to write."""
        found = self.find(text, facet)
        if found:
            return found
        elsewhere = self.find(text) if facet else None
        if elsewhere:
            home = self.facet_above(elsewhere)
            raise UnknownTermError(
                f"{text!r} is not under {facet}" + (f" but under {home}" if home else "")
            )
        return self.ontology.find_class(text, within=self._named[facet].iri if facet else None).name

    def _is_under(self, term: OntologyClass, facet: str) -> bool:
        top = self._named[facet]
        return term is top or top.iri in self.ontology.ancestors(term.iri)
