"""An ontology inferred from the values in a sheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from pyoxigraph import Literal

from dileo.model.fields import Content
from dileo.model.numbering import numbered
from dileo.sheets import headings
from dileo.sheets.codes import Label, Question
from dileo.sheets.mapping import DEFAULT_FACET
from dileo.sheets.spelling import key, levels, slug
from dileo_ontology import Ontology
from dileo_ontology.index import reachable, triple
from dileo_ontology.scheme import SCHEME, scheme_iri
from dileo_ontology.vocabulary import CLASS, DS, FACET, LABEL, OWL, RANGE, SKOS, SUBCLASS, TYPE, XSD

_NEEDS_ITS_FACET = re.compile(
    r"yes|no|none|y|n|other|partial(ly)?|partly|both|multiple|mixed|unclear|unknown"
    r"|high|medium|low|[\W\d]*|."
)
_RANGES = {"number": XSD + "decimal", "date": XSD + "date", "text": XSD + "string"}
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")

Path = tuple[str, ...]


class Inference:
    """Values that differ only in case or spacing are one class, in the commonest spelling."""

    def __init__(self, counts: Mapping[Label, int], order: Iterable[str], keep_names: bool) -> None:
        """With `keep_names`, a class is named as it was typed; otherwise `facet.value`.

        The facets in `order` come first.
        """
        self._spellings: dict[Path, Counter[str]] = defaultdict(Counter)
        paths = {}
        for value, count in counts.items():
            facet = value.facet or DEFAULT_FACET
            path: Path = ()
            for text in (facet, *([value.text] if keep_names else levels(value.text))):
                path = (*path, key(text))
                self._spellings[path][text] += count
            paths[value] = path
        self._typed = {path: _commonest(texts) for path, texts in self._spellings.items()}
        self._names: dict[Path, str] = {}
        self._order = list(dict.fromkeys(key(facet or DEFAULT_FACET) for facet in order))
        self._fields: dict[str, tuple[str, str, str | None]] = {}
        self._taken = taken = set[str]()
        for path in sorted(
            self._typed, key=lambda path: (keep_names and len(path) == 1, len(path), path)
        ):
            typed = self._typed[path]
            if keep_names:
                wanted = typed
            else:
                wanted = ".".join(filter(None, (self._names.get(path[:1]), slug(typed) or "value")))
            self._names[path] = _free_name(wanted, taken)
        self._keep_names = keep_names
        self.names = {value: self._names[path] for value, path in paths.items()}

    def siblings(self) -> list[dict[str, int]]:
        """The values under each parent, with how often they occur."""
        families: dict[Path, dict[str, int]] = defaultdict(dict)
        for path, typed in self._typed.items():
            if len(path) > 1:
                families[path[:-1]][typed] = self._spellings[path].total()
        return list(families.values())

    def add_field(self, label: str, kind: str, values: Iterable[Content]) -> None:
        """Numbers or dates among which some text stands have no range, so that all are kept."""
        texts = (value for value in values if isinstance(value, str) and kind != "text")
        mixed = any(kind == "number" or not _ISO_DAY.fullmatch(text) for text in texts)
        datatype = None if mixed else _RANGES[kind]
        wanted = label if self._keep_names else slug(label)[:80] or "field"
        self._fields[key(label)] = _free_name(wanted, self._taken), label, datatype

    def question(self, question: Question) -> str | None:
        if question.is_field:
            return self._fields.get(key(question.name), (None,))[0]
        return self._names.get((key(question.name),))

    def ontology(self, properties: Iterable[str], bookkeeping: Iterable[str]) -> Ontology:
        labels = {path: self._label(path) for path in self._typed}
        uses = Counter(map(key, labels.values()))
        triples = [triple(SCHEME.removesuffix("#"), TYPE, OWL + "Ontology")]
        facets: list[Path] = [path for path in self._typed if len(path) == 1]
        first = {facet: place for place, facet in enumerate(self._order)}
        facets.sort(key=lambda path: first.get(path[0], len(first)))
        for path in sorted(self._typed, key=lambda path: (facets.index(path[:1]), path)):
            iri, label = scheme_iri(self._names[path]), labels[path]
            triples.append(triple(iri, TYPE, CLASS))
            if len(path) == 1:
                triples.append(triple(iri, FACET, Literal(facets.index(path) + 1)))
            else:
                triples.append(triple(iri, SUBCLASS, scheme_iri(self._names[path[:-1]])))
                unclear = uses[key(label)] > 1 or _NEEDS_ITS_FACET.fullmatch(key(label))
                if unclear and labels[path[:-1]] != DEFAULT_FACET:
                    triples.append(triple(iri, SKOS + "altLabel", Literal(label)))
                    label = f"{labels[path[:-1]]}: {label}"
            triples.append(triple(iri, LABEL, Literal(label)))
        for name in properties:
            triples.append(triple(scheme_iri(name), TYPE, OWL + "ObjectProperty"))
            triples.append(triple(scheme_iri(name), LABEL, Literal(name)))
        for name, label, datatype in self._fields.values():
            triples.append(triple(scheme_iri(name), TYPE, OWL + "DatatypeProperty"))
            triples.append(triple(scheme_iri(name), LABEL, Literal(label)))
            triples += [triple(scheme_iri(name), RANGE, datatype)] if datatype else []
        for text in bookkeeping:
            for marked in filter(None, (self.question(Question(text, f)) for f in (False, True))):
                triples.append(triple(scheme_iri(marked), DS + "bookkeeping", Literal(True)))
        return Ontology(triples, prefixes={"scheme": SCHEME, "ds": DS})

    def _label(self, path: Path) -> str:
        typed = self._typed[path]
        split = headings.prefixed(typed) if self._keep_names and len(path) > 1 else None
        if split and key(split[0]) == path[0]:
            typed = split[1]
        return " ".join(typed.replace("_", " ").split()) or typed


def _commonest(spellings: Counter[str]) -> str:
    """Among equals, prefer a spelling that is neither all capitals nor run together."""
    return min(
        spellings, key=lambda text: (-spellings[text], text.isupper(), -len(text.split()), text)
    )


def _free_name(wanted: str, taken: set[str]) -> str:
    name = next(each for each in numbered(wanted, "_") if each not in taken)
    taken.add(name)
    return name


def tidy_facets(statements: Iterable[tuple[str, str | None, str | None]]) -> dict[str, str]:
    """A facet for each class of a tidy sheet: its prefix, or else its place in links."""
    classes: dict[str, None] = {}
    neighbours: dict[str, set[str]] = defaultdict(set)
    ends: dict[str, str] = {}
    for subject, link, target in statements:
        for text, end in ((subject, "Subject"), (target, "Object")):
            if text:
                classes[text] = None
            if text and link:
                place = ends.setdefault(f"{end} {key(link)}", f"{end} of {link}")
                neighbours[key(text)].add(place)
                neighbours[place].add(key(text))
    splits = {text: headings.prefixed(text) for text in classes}
    prefixed = {key(text): key(split[0]) for text, split in splits.items() if split}
    shared = Counter(prefixed.values())
    use_prefixes = sum(n for n in shared.values() if n > 1) > 0.6 * len(set(map(key, classes)))
    homes: dict[str, str] = {}
    for place in ends.values():
        if place not in homes:
            homes |= dict.fromkeys(reachable(place, neighbours.__getitem__), place)
    return {
        text: split[0] if split and use_prefixes else homes.get(key(text), DEFAULT_FACET)
        for text, split in splits.items()
    }
