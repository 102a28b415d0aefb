"""What was learnt from a study's accepted coding, kept in its cache."""

from __future__ import annotations

import contextlib
import pickle
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple

from scipy import sparse

from dileo import cache
from dileo.class_names import names_of
from dileo.records import Annotation
from dileo.suggestions.allowed import Allowed, Link
from dileo_mining.suggestion import Concept, LinkRates, Suggester, Text, saving
from dileo_mining.suggestion.suggester import ENOUGH_TEXTS, choose_examples
from dileo_ontology import Ontology, OntologyClass

if TYPE_CHECKING:
    from dileo.study import Study

_FILE = "suggestions.npz"

Codings = Mapping[str, Set[Annotation]]


class Fit(NamedTuple):
    revision: str
    coded: int  # the number of papers that were coded then
    row_of: dict[str, int]  # the papers that the suggester has read
    suggester: Suggester  # its concepts are the allowed classes
    rates: LinkRates


def learn(study: Study, allowed: Allowed) -> Fit:
    with study.session():
        revision, codings = study.db.revision(), study.codings.all()
        coded = sorted(codings)
        examples = [coded[row] for row in choose_examples(_labels(coded, codings, allowed))]
        texts = read_texts(study, examples + _some_uncoded(study, codings))
    concepts = concepts_of(allowed.ontology, allowed.classes.values())
    fit = Fit(
        revision,
        len(codings),
        {id: row for row, id in enumerate(texts)},
        Suggester(concepts, list(texts.values()), _labels(list(texts), codings, allowed)),
        LinkRates(pair for id in examples for pair in _link_choices(codings[id], allowed)),
    )
    cache.save(study.cache / _FILE, _header(allowed), saving.to_arrays(tuple(fit)))
    return fit


def recall(study: Study, allowed: Allowed) -> Fit | None:
    """The last fit that any process made for this ontology."""
    header, arrays = cache.load(study.cache / _FILE) or (None, {})
    if header == _header(allowed):
        with contextlib.suppress(pickle.UnpicklingError):
            return Fit(*saving.from_arrays(arrays))
    return None


def concepts_of(ontology: Ontology, classes: Collection[OntologyClass]) -> list[Concept]:
    place = {term.iri: number for number, term in enumerate(classes)}
    return [
        Concept(
            names_of(term),
            term.definition or "",
            [place[parent] for parent in term.parents if parent in place],
            central=ontology.facet_of(term.iri) is not None,
        )
        for term in classes
    ]


def read_texts(study: Study, ids: Sequence[str]) -> dict[str, Text]:
    """The texts of those papers that exist, in the order given."""
    with study.session():
        papers = study.papers.get_many(ids)
        documents = study.documents.attached(papers)
    return {
        id: Text(
            paper.title or "",
            paper.abstract or "",
            documents[id].text if id in documents else "",
            paper.keywords,
            documents[id].lang if id in documents else None,
        )
        for id in ids
        if (paper := papers.get(id))
    }


def _header(allowed: Allowed) -> list[str]:
    return [saving.layout(), allowed.ontology.digest]


def _some_uncoded(study: Study, codings: Codings) -> list[str]:
    if (wanted := ENOUGH_TEXTS - len(codings)) <= 0:
        return []
    uncoded = [id for id in study.papers.ids() if id not in codings]
    return random.Random(0).sample(uncoded, min(len(uncoded), wanted))


def _labels(ids: Sequence[str], codings: Codings, allowed: Allowed) -> sparse.csr_array:
    column = {name: number for number, name in enumerate(allowed.classes)}
    rows, columns = [], []
    for row, id in enumerate(ids):
        for name in {annotation.subject for annotation in codings.get(id, ())}:
            if name in column:
                rows.append(row)
                columns.append(column[name])
    return sparse.csr_array(([1] * len(rows), (rows, columns)), shape=(len(ids), len(column)))


def _link_choices(
    coding: Iterable[Annotation], allowed: Allowed
) -> Iterator[tuple[set[Link], set[Link]]]:
    """For each group of a paper, the links that could be made and those that were."""
    classes, made = defaultdict(set), defaultdict(set)
    for _, subject, property, object, group in coding:
        classes[group].add(subject)
        if property and object:
            made[group].add((subject, property, object))
    return ((allowed.links(names), made[group]) for group, names in classes.items())
