"""The suggester fitted to a study: from its ontology and accepted coding to names and quotes."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from typing import TYPE_CHECKING

from scipy import sparse

from dileo.class_names import names_of
from dileo.records import Annotation
from dileo.suggestions.allowed import Allowed, Link
from dileo.suggestions.model import Evidence, PaperSuggestions, Suggestion
from dileo_mining.suggestion import Concept, LinkRates, Passage, Suggester, Text
from dileo_mining.suggestion.suggester import ENOUGH_TEXTS, choose_examples
from dileo_ontology import Ontology, OntologyClass

if TYPE_CHECKING:
    from dileo.study import Study

_MOST_CLASSES_LINKED = 12


class Learner:
    def __init__(self, study: Study) -> None:
        rules = study.validator.rules
        self.ontology = rules.ontology
        self._allowed = Allowed(rules, study.cache)
        self._names = list(self._allowed.classes)
        with study.session():
            codings = study.codings.all()
            uncoded = [id for id in study.papers.ids() if id not in codings]
        self.coded = len(codings)
        coded = sorted(codings)
        examples = [coded[row] for row in choose_examples(self._labels(coded, codings))]
        spare = min(len(uncoded), max(ENOUGH_TEXTS - len(examples), 0))
        texts = read_texts(study, examples + random.Random(0).sample(uncoded, spare))
        self._row_of = {id: row for row, id in enumerate(texts)}
        labels = self._labels(list(texts), codings)
        concepts = concepts_of(self.ontology, self._allowed.classes.values())
        self.suggester = Suggester(concepts, list(texts.values()), labels)
        self._rates = LinkRates(pair for id in examples for pair in self._link_choices(codings[id]))

    def suggest(
        self, texts: Mapping[str, Text], top: int, rejected: Mapping[str, Set[Annotation]]
    ) -> Iterator[PaperSuggestions]:
        spare = max(map(len, rejected.values()), default=0)
        rows = [self._row_of.get(id) for id in texts]
        ranked = self.suggester.suggest(list(texts.values()), top + spare, rows)
        for (id, text), scored in zip(texts.items(), ranked, strict=True):
            unwanted = rejected.get(id, set())
            classes = [
                Suggestion(Annotation(id, self._names[concept]), round(score, 4), _quote(text, at))
                for concept, score, at in scored
            ]
            classes = [found for found in classes if found.annotation not in unwanted][:top]
            yield PaperSuggestions(id, classes, self._links(id, classes, unwanted)[:top])

    def _links(
        self, id: str, classes: list[Suggestion], unwanted: Set[Annotation]
    ) -> list[Suggestion]:
        ends = {found.annotation.subject: found for found in classes[:_MOST_CLASSES_LINKED]}
        links = []
        for link in sorted(self._allowed.links(ends)):
            weaker, stronger = sorted((ends[link[0]], ends[link[2]]), key=lambda end: end.score)
            score = round(weaker.score * stronger.score * self._rates.rate(link), 4)
            links.append(
                Suggestion(Annotation(id, *link), score, weaker.evidence or stronger.evidence)
            )
        best: dict[object, Suggestion] = {}
        for found in sorted(links, key=lambda found: -found.score):
            if found.annotation not in unwanted:
                one_object = found.annotation.property in self._allowed.functional
                best.setdefault(found.annotation[:3] if one_object else found.annotation, found)
        return list(best.values())

    def _labels(
        self, ids: Sequence[str], codings: Mapping[str, Set[Annotation]]
    ) -> sparse.csr_array:
        column = {name: number for number, name in enumerate(self._names)}
        rows, columns = [], []
        for row, id in enumerate(ids):
            for name in {annotation.subject for annotation in codings.get(id, ())} & column.keys():
                rows.append(row)
                columns.append(column[name])
        return sparse.csr_array(([1] * len(rows), (rows, columns)), shape=(len(ids), len(column)))

    def _link_choices(self, coding: Iterable[Annotation]) -> Iterator[tuple[set[Link], set[Link]]]:
        """For each group of a paper, the links that could be made and those that were."""
        classes, made = defaultdict(set), defaultdict(set)
        for _, subject, property, object, group in coding:
            classes[group].add(subject)
            if property and object:
                made[group].add((subject, property, object))
        return ((self._allowed.links(names), made[group]) for group, names in classes.items())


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


def _quote(text: Text, passage: Passage | None) -> Evidence | None:
    if passage is None:
        return None
    return Evidence(*passage, getattr(text, passage.source)[passage.start : passage.end])
