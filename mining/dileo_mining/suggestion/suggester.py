"""Putting the parts together: fit to coded texts, then score others and quote the evidence."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from dileo_mining.errors import MiningError
from dileo_mining.suggestion.blend import Blend
from dileo_mining.suggestion.context import Context
from dileo_mining.suggestion.corpus import Corpus
from dileo_mining.suggestion.cues import Cues
from dileo_mining.suggestion.examples import Examples
from dileo_mining.suggestion.lexicon import Lexicon, Matches
from dileo_mining.suggestion.meaning import Meaning
from dileo_mining.suggestion.model import Concept, Floats, Indices, Passage, Scored, Text
from dileo_mining.suggestion.quality import Quality, cross_validate
from dileo_mining.suggestion.signals import Shortlist, Signals
from dileo_mining.suggestion.vectors import picked

MOST_EXAMPLES = 5000  # memory grows with the square of their number, and time with the cube
ENOUGH_TEXTS = 2000  # to tell which words are rare; uncoded texts make up the number
_MOST_FOR_BLEND = 2000
_SHORTLIST = 64
_TEXTS_AT_ONCE, _CELLS_AT_ONCE = 1000, 2_000_000
# Characters. Of very many long examples only the opening is read, and then of new texts too.
_SHORT, _CHARACTERS_READ, _CHARACTERS_LEARNT = 3000, 60_000, 25_000_000


class Suggester:
    """Learns from `texts` and their `labels`, a 0/1 matrix with a column for each concept.

    A row without labels is a text that is not coded yet: it shows only which words are rare.
    With no coded text, the scores come from the concepts' names and definitions alone.
    Given `embeddings`, a row for each concept, it also uses the texts' vectors by the same model.
    """

    def __init__(
        self,
        concepts: Sequence[Concept],
        texts: Sequence[Text],
        labels: sparse.sparray | Floats,
        embeddings: Floats | None = None,
    ) -> None:
        if not concepts:
            raise MiningError("there are no classes to suggest")
        if labels.shape != (len(texts), len(concepts)):
            raise MiningError("the labels need one row for each text and one column for each class")
        marks = sparse.csr_array(labels != 0, dtype=np.float32)
        chosen = choose_examples(marks)
        coded = [texts[row] for row in chosen]
        uncoded = np.flatnonzero(marks.sum(axis=1) == 0)[: max(ENOUGH_TEXTS - len(coded), 0)]
        self._texts_at_once = min(_CELLS_AT_ONCE // len(concepts), _TEXTS_AT_ONCE)
        long = sum(len(text.abstract) + len(text.document) > _SHORT for text in coded)
        self._characters = min(_CHARACTERS_LEARNT // max(long, 1), _CHARACTERS_READ)
        self._example_of = {_key(row, texts[row]): n for n, row in enumerate(chosen)}
        sample = Corpus(coded + [_opening(texts[row]) for row in uncoded], self._characters)
        corpus, marks = sample[0 : len(coded)], marks[chosen]
        self._lexicon, self._cues = Lexicon(concepts, sample), Cues(corpus, marks)
        mentions = self._lexicon.mentions(sample)
        meaning = None if embeddings is None else Meaning(concepts, embeddings, sample)
        examples = Examples(corpus, marks, meaning)
        self._signals = Signals(concepts, examples, self._cues, mentions, meaning)
        held_out = self._leave_each_out(corpus, coded[:_MOST_FOR_BLEND])
        self._blend = Blend(Context(concepts, marks), held_out)
        self._to_validate: tuple[Shortlist, sparse.csr_array] | None = held_out, marks
        self._qualities: list[Quality] = []

    def suggest(
        self, texts: Sequence[Text], top: int, rows: Sequence[int | None] = ()
    ) -> Iterator[list[Scored]]:
        """The `top` best concepts for each text, best first.

        `rows` says which of the fitted texts these are. Such a text is scored as if it had not
        been coded, so its suggestions do not echo its coding. One that was edited counts as new.
        """
        examples = np.full(len(texts), -1)
        for place, row in enumerate(rows):
            if row is not None:
                examples[place] = self._example_of.get(_key(row, texts[place]), -1)
        for batch in self._batches(texts) if texts else ():
            yield from self._suggest(Corpus(texts[batch], self._characters), examples[batch], top)

    def quality(self, top: int) -> Quality | None:
        """The agreement with the coded texts under cross-validation; None if they are too few."""
        if waiting := self._to_validate:
            self._qualities, self._to_validate = cross_validate(self._blend, *waiting), None
        return self._qualities[:top][-1] if self._qualities else None

    def _batches(self, texts: Sequence[Text]) -> Iterator[slice]:
        """At least one, each small enough for a matrix of its sentences and all classes."""
        lengths = [min(len(text.abstract) + len(text.document), self._characters) for text in texts]
        size = max(
            self._texts_at_once * _SHORT // max(sum(lengths) // (len(texts) or 1), _SHORT), 1
        )
        for start in range(0, len(texts) or 1, size):
            yield slice(start, min(start + size, len(texts)))

    def _leave_each_out(self, corpus: Corpus, coded: Sequence[Text]) -> Shortlist:
        parts = []
        for batch in self._batches(coded):
            part, rows = corpus[batch], np.arange(batch.start, batch.stop)
            parts.append(self._signals.shortlist(part, self._lexicon.match(part), rows, _SHORTLIST))
        return Shortlist._make(map(np.concatenate, zip(*parts, strict=True)))

    def _suggest(self, corpus: Corpus, examples: Indices, top: int) -> Iterator[list[Scored]]:
        matches = self._lexicon.match(corpus)
        shortlist = self._signals.shortlist(corpus, matches, examples, max(_SHORTLIST, top))
        scores = self._blend.scores(shortlist)
        order = np.argsort(-scores, axis=1, kind="stable")[:, :top]
        concepts = np.take_along_axis(shortlist.concepts, order, axis=1)
        passages = self._evidence(corpus, matches, concepts)
        for row in zip(concepts.tolist(), picked(scores, order).tolist(), passages, strict=True):
            yield list(map(Scored, *row))

    def _evidence(
        self, corpus: Corpus, matches: Matches, concepts: Indices
    ) -> Iterator[list[Passage | None]]:
        """For each text and class the sentence that names it, or else whose words go with it."""
        support = (
            2 * matches.sentence_mentions.sign()
            + matches.sentence_likeness
            + self._cues.by_sentence(corpus).tanh() / 2
        )
        passages = [sentence.passage for sentence in corpus.sentences]
        sentences = np.arange(len(passages))
        wanted = support[sentences[:, None], concepts[corpus.text_of]].toarray()
        wanted[[passage is None for passage in passages]] = 0
        bounds = np.searchsorted(corpus.text_of, np.arange(corpus.size + 1)).tolist()
        for start, end in pairwise(bounds):
            if start == end:
                yield [None] * concepts.shape[1]
                continue
            best = start + wanted[start:end].argmax(axis=0)
            yield [passages[s] if wanted[s, c] > 0 else None for c, s in enumerate(best.tolist())]


def _key(row: int, text: Text) -> str:
    return f"{row} {zlib.crc32(repr(text).encode())}"


def _opening(text: Text) -> Text:
    return replace(text, abstract=text.abstract[:_SHORT], document=text.document[:_SHORT])


def choose_examples(labels: sparse.csr_array) -> Indices:
    """The coded rows in a fixed random order; of too many, those with rare classes are favoured."""
    coded = np.flatnonzero(labels.sum(axis=1))
    random = np.random.default_rng(0)
    if len(coded) > MOST_EXAMPLES:
        need = labels[coded] @ (1 / np.sqrt(labels.sum(axis=0).clip(min=1), dtype=float))
        coded = random.choice(coded, MOST_EXAMPLES, replace=False, p=need / need.sum())
    return random.permutation(coded)
