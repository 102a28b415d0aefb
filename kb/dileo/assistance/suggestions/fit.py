"""What was learnt from a study's accepted coding, and how far the study has moved since."""

from __future__ import annotations

import random
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from dileo.assistance.embeddings import Embeddings
from dileo.assistance.embeddings.vectors import gist
from dileo.assistance.suggestions.allowed import Allowed, Link
from dileo.assistance.texts import TextReader
from dileo.core.cache import Derived, Stored
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import progress
from dileo.model.class_names import names_of
from dileo.model.records import Annotation
from dileo.review.codings import Codings
from dileo.review.codings.accepted import accepted_table
from dileo.review.codings.table import CodingTable, read_table
from dileo_mining.suggestion import Concept, LinkRates, Suggester, Text, saving
from dileo_mining.suggestion.model import Floats
from dileo_mining.suggestion.suggester import ENOUGH_TEXTS, choose_examples
from dileo_ontology import Ontology, OntologyClass

_MOST_COMPARED = 5000  # changed papers; beyond that, learning again is as quick


@dataclass(frozen=True)
class Fit:
    allowed: Allowed  # its classes are the suggester's concepts
    embeddings: str  # their version
    coded: frozenset[str]
    read: Mapping[str, Sequence[int]]  # each paper's row, and checksums of its coding and text
    suggester: Suggester
    rates: LinkRates
    recoded: frozenset[str] = frozenset()  # since then: the papers with a new or other coding
    edited: frozenset[str] = frozenset()  # and those with a new or other text

    @property
    def tolerance(self) -> float:
        """How many papers may be coded or recoded before it is worth learning again."""
        return len(self.coded) / 10


class Fitter:
    """Learns from the accepted coding, or in a blind coder's view from their own."""

    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        texts: TextReader,
        codings: Codings,
        embeddings: Embeddings,
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._texts = texts
        self._codings = codings
        self._embeddings = embeddings
        file = Stored("suggester.npz", _encode, self._decode, updates=False)
        self._fit = Derived(workspace, self._learn, self._compared, file, slow=True)

    def get(self, good_enough: Callable[[Fit], bool]) -> Fit:
        return self._fit.get(lambda fit: self._applies(fit) and good_enough(fit))

    def peek(self) -> Fit | None:
        fit = self._fit.peek()
        return fit if fit and self._applies(fit) else None

    def read_texts(self, ids: Sequence[str], embeddings: str) -> dict[str, Text]:
        """With their vectors, if `embeddings` names a version."""
        texts = self._texts.read(ids)
        if embeddings:
            vectors = self._embeddings.of_texts(list(map(gist, texts.values())))
            for (id, text), vector in zip(list(texts.items()), vectors, strict=True):
                texts[id] = replace(text, vector=vector)
        return texts

    def _applies(self, fit: Fit) -> bool:
        same = fit.allowed.ontology.digest == self._workspace.ontology.digest
        return same and fit.embeddings == self._embeddings.version

    def _allowed(self) -> Allowed:
        last = self._fit.last
        if last and last.allowed.ontology.digest == self._workspace.ontology.digest:
            return last.allowed
        return Allowed(self._workspace.validator.rules, self._workspace.cache)

    def _learn(self) -> Fit:
        with progress.stage("Learning from the coded papers"):
            allowed, version = self._allowed(), self._embeddings.version
            table = self._table()
            coded, labels = _labels(table, allowed)
            rows = choose_examples(labels)
            examples = {coded[row]: row for row in rows}
            codings = table.without(set(coded) - examples.keys()).annotations(allowed.ontology)
            texts = self.read_texts([*examples, *self._some_uncoded(set(coded))], version)
            labels = labels[[examples[id] for id in texts if id in examples]]
            labels.resize(len(texts), labels.shape[1])
            concepts = concepts_of(allowed.ontology, allowed.classes.values())
            meanings = self._meanings(concepts) if version else None
            return Fit(
                allowed,
                version,
                frozenset(coded),
                {
                    id: (row, *_checksums(codings.get(id, set()), text))
                    for row, (id, text) in enumerate(texts.items())
                },
                Suggester(concepts, list(texts.values()), labels, meanings),
                LinkRates(pair for id in examples for pair in _link_choices(codings[id], allowed)),
            )

    def _table(self) -> CodingTable:
        workspace = self._workspace
        if coder := workspace.coder:
            return read_table(workspace.db, workspace.ontology, self._codings.graph(coder))
        return accepted_table(workspace, inferred=False)

    def _meanings(self, concepts: Sequence[Concept]) -> Floats:
        return np.array(self._embeddings.of_texts([names_as_text(each) for each in concepts]))

    def _compared(self, fit: Fit, papers: set[str]) -> Fit | None:
        """Screening a paper, or a coder's own work on it, is no change to what is learnt from."""
        if len(papers) > _MOST_COMPARED:
            return None
        texts = self._texts.read(sorted(papers))
        codings = self._codings.all(self._workspace.coder, texts)
        recoded, edited = set(fit.recoded - papers), set(fit.edited - papers)
        for id in papers:
            coding, text = _checksums(codings.get(id, set()), texts.get(id))
            if id in fit.read:
                is_recoded, is_edited = coding != fit.read[id][1], text != fit.read[id][2]
            else:
                is_recoded = (id in codings) != (id in fit.coded)
                is_edited = id in texts and len(fit.read) < ENOUGH_TEXTS
            if is_recoded:
                recoded.add(id)
            elif is_edited:
                edited.add(id)
        return replace(fit, recoded=frozenset(recoded), edited=frozenset(edited))

    def _some_uncoded(self, coded: Set[str]) -> list[str]:
        if (wanted := ENOUGH_TEXTS - len(coded)) <= 0:
            return []
        uncoded = [id for id in self._papers.ids() if id not in coded]
        return random.Random(0).sample(uncoded, min(len(uncoded), wanted))

    def _decode(self, header: Any, arrays: dict[str, Any]) -> Fit | None:
        digest, embeddings, coded, read = header
        if digest != self._workspace.ontology.digest or not (parts := saving.from_arrays(arrays)):
            return None
        return Fit(self._allowed(), embeddings, frozenset(coded), read, *parts)


def _encode(fit: Fit) -> tuple[object, dict[str, Any]]:
    header = fit.allowed.ontology.digest, fit.embeddings, sorted(fit.coded), fit.read
    return header, saving.to_arrays(fit.suggester, fit.rates)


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


def names_as_text(concept: Concept) -> str:
    """Each name is a sentence of its own. Only the first are encoded, so English ones lead."""
    languages = sorted(concept.names, key=lambda lang: (lang not in ("", "en"), lang))
    names = (name.strip() for lang in languages for name in concept.names[lang])
    return "\n\n".join(dict.fromkeys(filter(None, names))) or "class"


def _checksums(coding: Set[Annotation], text: Text | None) -> tuple[int, int]:
    return zlib.crc32(str(sorted(map(repr, coding))).encode()), zlib.crc32(repr(text).encode())


def _labels(table: CodingTable, allowed: Allowed) -> tuple[list[str], sparse.csr_array]:
    """The coded papers in order, and their allowed classes."""
    column = {term.iri: number for number, term in enumerate(allowed.classes.values())}
    columns = np.array([column.get(iri, -1) for iri in table.iris], np.intp)[table.types[:, 1]]
    places = table.individuals[table.types[columns >= 0, 0], 0], columns[columns >= 0]
    shape = len(table.papers), len(column)
    labels = sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape).sign()
    order = sorted(range(len(table.papers)), key=table.papers.__getitem__)
    return [table.papers[row] for row in order], labels[order]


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
