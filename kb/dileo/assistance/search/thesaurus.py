"""The ontology as a thesaurus: which classes some words name, and what else those are called."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from dileo.assistance.search.words import stemmed, stems, unaccented
from dileo.model.class_names import names_of
from dileo_mining.text.document import LANGUAGES
from dileo_mining.text.frequencies import zipf_frequencies
from dileo_mining.text.language import language
from dileo_mining.text.names import variants
from dileo_mining.text.words import split_words
from dileo_ontology import Ontology, OntologyClass

_LETTERS = 3  # that an inflection leaves alone
_MOST_CLASSES_BY_NAME = 200
_EVERYDAY = 5.5  # on the Zipf scale: one word in 3,000


class Thesaurus:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        # Names are filed by their shape, so that only a few are ever stemmed.
        self._by_shape: dict[tuple[str, ...], list[tuple[str, str, str]]] = defaultdict(list)
        for iri, term in ontology.classes.items():
            self._by_shape[_shape(term.name)].append((iri, "", term.name))
            for lang, names in _names(term).items():
                for name in names:
                    self._by_shape[_shape(name)].append((iri, lang, name))

    def named(self, phrase: str, languages: Sequence[str]) -> set[str]:
        """The classes that have this name, label or synonym, in any language and inflection."""
        return {
            iri
            for iri, tag, name in self._by_shape.get(_shape(phrase), ())
            for lang in ([tag] if tag in LANGUAGES else languages)
            if unaccented(name.lower()) == unaccented(phrase.lower())
            or (stems(name, lang) == stems(phrase, lang) and not _too_common(name.lower(), lang))
        }

    def with_subclasses(self, classes: Iterable[str]) -> list[str]:
        """The classes, and then those below them."""
        given = sorted(classes)
        below = {lower for iri in given for lower in self.ontology.descendants(iri)}
        return given + sorted(below.difference(given))

    def phrases(
        self, classes: Sequence[str], languages: Sequence[str]
    ) -> Iterator[tuple[str, ...]]:
        """The stems of the classes' names in these languages, unless most texts have them."""
        for iri in classes[:_MOST_CLASSES_BY_NAME]:
            names = _names(self.ontology.classes[iri])
            for lang in languages:
                for name in names.get(lang, []) + names.get("", []):
                    if not _too_common(name.lower(), lang):
                        yield tuple(stems(name, lang))


def _too_common(name: str, lang: str) -> bool:
    """Such as "Other" and "IT", or "usefulness", which the index knows only as "use"."""
    stem = stemmed(name, lang)
    cut_short = len(name) - len(stem) > 2 and " " not in stem
    return language(lang).stop_words.issuperset(name.split()) or (
        cut_short and zipf_frequencies(lang).get(stem, 0) > _EVERYDAY
    )


def _names(term: OntologyClass) -> dict[str, list[str]]:
    return {
        lang: list(dict.fromkeys(form for name in names for form in (name, *variants(name))))
        for lang, names in names_of(term).items()
    }


def _shape(phrase: str) -> tuple[str, ...]:
    return tuple(word[:_LETTERS] for word in split_words(unaccented(phrase.lower())))


thesaurus_of = functools.lru_cache(maxsize=2)(Thesaurus)
