"""What was learnt from a study's accepted coding."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from scipy import sparse

from dileo.assistance.suggestions.allowed import Allowed, Link
from dileo.core.workspace import Workspace
from dileo.corpus.documents import Documents
from dileo.corpus.papers import Papers
from dileo.model.class_names import names_of
from dileo.model.records import Annotation
from dileo.review.codings import Codings
from dileo_mining.suggestion import Concept, LinkRates, Suggester, Text
from dileo_mining.suggestion.suggester import ENOUGH_TEXTS, choose_examples
from dileo_ontology import Ontology, OntologyClass

ByPaper = Mapping[str, Set[Annotation]]


class Fit(NamedTuple):
    revision: str
    codings: dict[str, int]  # a hash of each coded paper's coding at that time
    row_of: dict[str, int]  # the papers that the suggester has read
    suggester: Suggester  # its concepts are the allowed classes
    rates: LinkRates

    @property
    def tolerance(self) -> float:
        """How many papers may be coded or recoded before it is worth learning again."""
        return len(self.codings) / 10


class Fitter:
    """Learns from the accepted coding. A fit lives in memory only."""

    def __init__(
        self, workspace: Workspace, papers: Papers, documents: Documents, codings: Codings
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._documents = documents
        self._codings = codings
        self._compared = "", "", set[str]()  # a fit's revision, a later one, and what differed

    def learn(self, allowed: Allowed) -> Fit:
        with self._workspace.session():
            revision, codings = self._workspace.db.revision(), self._codings.all()
            coded = sorted(codings)
            examples = [coded[row] for row in choose_examples(_labels(coded, codings, allowed))]
            texts = self.read_texts(examples + self._some_uncoded(codings))
        concepts = concepts_of(allowed.ontology, allowed.classes.values())
        return Fit(
            revision,
            _hashes(codings),
            {id: row for row, id in enumerate(texts)},
            Suggester(concepts, list(texts.values()), _labels(list(texts), codings, allowed)),
            LinkRates(pair for id in examples for pair in _link_choices(codings[id], allowed)),
        )

    def recoded_since(self, fit: Fit) -> Set[str]:
        """The papers whose coding is new, gone or changed. Within the fit's tolerance, some may
        be missing, so that the codings are seldom read.
        """
        of, revision, recoded = self._compared
        if of != fit.revision:
            revision, recoded = fit.revision, set()
        with self._workspace.session():
            changed = self._workspace.db.changed_since(revision)
            if changed is None or (changed and len(recoded | changed) > fit.tolerance):
                now = _hashes(self._codings.all())
                recoded = {id for id, _ in now.items() ^ fit.codings.items()}
                self._compared = fit.revision, self._workspace.db.revision(), recoded
        return recoded

    def read_texts(self, ids: Sequence[str]) -> dict[str, Text]:
        """The texts of those papers that exist, in the order given."""
        with self._workspace.session():
            papers = self._papers.get_many(ids)
            documents = self._documents.attached(papers)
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

    def _some_uncoded(self, codings: ByPaper) -> list[str]:
        if (wanted := ENOUGH_TEXTS - len(codings)) <= 0:
            return []
        uncoded = [id for id in self._papers.ids() if id not in codings]
        return random.Random(0).sample(uncoded, min(len(uncoded), wanted))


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


def _hashes(codings: ByPaper) -> dict[str, int]:
    return {id: hash(frozenset(coding)) for id, coding in codings.items()}


def _labels(ids: Sequence[str], codings: ByPaper, allowed: Allowed) -> sparse.csr_array:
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
