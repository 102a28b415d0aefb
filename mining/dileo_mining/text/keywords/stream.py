"""Several documents of one language as a single run of token numbers, with what is known of each.

Working on one array for a whole batch keeps Python's cost per token and per document small.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dileo_mining.text.document import Document
from dileo_mining.text.keywords.vocabulary import Vocabulary
from dileo_mining.text.language import Language
from dileo_mining.text.segmentation import TOKEN
from dileo_mining.text.tagger import OPEN_TAGS, open_odds

Array = NDArray[Any]
BREAK = "\n\n"  # stands between documents, blocks, table cells and a tagger's sentences
_TOKEN_OR_BREAK = re.compile(rf"({TOKEN.pattern} | \n\n+ | \t)", re.VERBOSE)
_BLANK_LINE = re.compile(r"\n[^\S\n]+\n")
_COPYRIGHT = re.compile(
    r"©(?<!\w©)[^\n.]{0,100}(?:[.A-Z ]{0,5}(?:Published by [^\n.]{0,60}|All rights reserved))?"
)
_LONGEST_KEYWORD_LIST = 400
_FEWEST_SHOUTED_WORDS = 5
_FRONT_MATTER = 10_000  # characters


class Stream:
    """Arrays have one entry a token, unless they are named `doc_...`."""

    def __init__(self, documents: Sequence[Document], language: Language) -> None:
        self.documents = documents
        self.language = language
        numbers: dict[Any, int] = defaultdict(itertools.count().__next__)
        numbers[BREAK]
        plain = _read_plain([_unshouted(d.text) for d in documents if not d.tagged], numbers)
        pieces = [_read_tagged(d, numbers) if d.tagged else next(plain) for d in documents]
        pieces.append((np.zeros(2, np.int64),) * 3)  # so that every word has neighbours
        self.word, self.start, self.end = map(np.concatenate, zip(*pieces, strict=True))
        sizes = [len(piece[0]) for piece in pieces[:-1]]
        self.doc_length = np.array(sizes)
        self.doc_first = np.cumsum([0, *sizes[:-1]])
        self.doc = np.repeat(np.arange(len(sizes)), [*sizes[:-1], sizes[-1] + 2])
        self.position = np.arange(len(self.word)) - self.doc_first[self.doc]
        self._places = (self.doc[:-2] << 32) + self.start[:-2]
        self.vocabulary = Vocabulary(list(numbers), language)
        self.word[self._boilerplate()] = numbers[BREAK]
        self.layout = {kind: self._inside(kind) for kind in ("title", "heading", "emphasis")}
        self.odds = self._odds()

    def _boilerplate(self) -> Array:
        """Which tokens are a copyright notice, or a label such as "Methods:" in an abstract."""
        words = self.vocabulary
        labels = {label.lower() for label in self.language.keyword_labels} | {"keywords"}
        is_label = words.among(labels | self.language.section_labels) & ~words.where(str.islower)
        before_colon = np.roll(words.among({":"})[self.word], -1)
        notices = [[found.span() for found in _COPYRIGHT.finditer(d.text)] for d in self.documents]
        found: Array = is_label[self.word] & before_colon & self.opens_sentence()
        return found | self._covered(notices)

    def _odds(self) -> Array:
        """The probabilities of `OPEN_TAGS`, one row a tag; all 0 for a function word or mark."""
        words = self.vocabulary
        forms, sequence = words.forms, self.word.copy()
        if not self.language.capitalises_nouns:  # Title Case Would Make Every Word A Name
            in_title_case = (self.layout["title"] | self.layout["heading"]) & (
                words.where(str.istitle) | words.where(str.isupper) & (words.length > 5)
            )[self.word]
            lowered, numbers = np.unique(self.word[in_title_case], return_inverse=True)
            sequence[in_title_case] = len(forms) + numbers
            forms = forms + [words.folded[number] for number in lowered]
        odds = open_odds(forms, sequence, self.language)
        given = words.given_tag[self.word]
        odds[given >= 0] = np.eye(len(OPEN_TAGS))[given[given >= 0]]
        by_tag: Array = np.multiply(odds.T, words.is_content[self.word], order="C")
        return by_tag

    @cached_property
    def nominal_odds(self) -> tuple[Array, Array]:
        """Each token's odds of heading a noun phrase, and running log-odds of standing in one."""
        noun, name, adjective, verb, _adverb = self.odds
        nominal = noun + name + np.float32(0.3) * self.vocabulary.is_number[self.word]
        # A participle may qualify a noun, and links are never tagged.
        fits = nominal + adjective + 0.3 * verb + self.vocabulary.is_link[self.word]
        return nominal, np.cumsum(np.log(fits.clip(1e-3, 1)), dtype=np.float64)

    def opens_sentence(self) -> Array:
        """Roughly: which tokens follow a full stop or a break."""
        closes: Array = self.vocabulary.among({".", "?", "!", BREAK})[self.word]
        return np.roll(closes, 1)

    def _inside(self, kind: str) -> Array:
        """Which tokens lie in a layout span of this kind."""
        return self._covered([[s[:2] for s in d.layout if s.kind == kind] for d in self.documents])

    def listed_as_keywords(self) -> Array:
        """Which tokens lie in the author's own list of keywords."""
        labels = "|".join(sorted({"Keywords", *self.language.keyword_labels}))
        on_a_new_line = rf"\n(?i:{labels})(?:\s*[:.–—\n]|\s-\s|\s(?=[A-Z]))"
        items = rf"(?:[^\n.]|\.(?=\S)){{1,{_LONGEST_KEYWORD_LIST}}}"
        line = re.compile(rf"(?:{on_a_new_line}|(?:{labels}):)\s*({items})")
        lists = [line.finditer(d.text, 0, _FRONT_MATTER) for d in self.documents]
        return self._covered([[found.span(1) for found in own] for own in lists])

    def _covered(self, spans: list[list[tuple[int, int]]]) -> Array:
        edges = [(doc << 32) + edge for doc, own in enumerate(spans) for s in own for edge in s]
        covered = np.zeros(len(self.word), bool)
        for first, past in np.searchsorted(self._places, edges).reshape(-1, 2).tolist():
            covered[first:past] = True
        return covered


def _unshouted(text: str) -> str:
    """Where all is in capitals, "WHO" and "IT" are no acronyms. Every letter keeps its place."""
    is_shouted = text.isupper() and text.count(" ") >= _FEWEST_SHOUTED_WORDS
    return text.replace("İ", "I").lower() if is_shouted else text


def _read_plain(texts: list[str], numbers: dict[Any, int]) -> Iterator[tuple[Array, Array, Array]]:
    """Each text's words, starts and ends. What stands between two spaces is tokenised only once."""
    chunks: dict[str, int] = defaultdict(itertools.count().__next__)
    spaced = (_BLANK_LINE.sub(lambda line: "\n" * len(line[0]), text) for text in texts)
    runs = [np.fromiter(map(chunks.__getitem__, text.split(" ")), np.int64) for text in spaced]
    words, starts, ends = _tokens(" ".join(chunks), numbers)
    widths = np.fromiter(map(len, chunks), np.int64) + 1
    places = np.cumsum(widths) - widths
    firsts = np.searchsorted(starts, places)
    counts = np.diff(firsts, append=len(words))
    for run in runs:
        count, width = counts[run], widths[run]
        rows = np.arange(count.sum()) + np.repeat(firsts[run] + count - np.cumsum(count), count)
        shift = np.repeat(np.cumsum(width) - width - places[run], count)
        yield (
            np.append(numbers[BREAK], words[rows]),
            np.append(0, starts[rows] + shift),
            np.append(0, ends[rows] + shift),
        )


def _tokens(text: str, numbers: dict[Any, int]) -> tuple[Array, Array, Array]:
    parts = _TOKEN_OR_BREAK.split(text)  # a token at each odd place
    ends = np.cumsum(np.fromiter(map(len, parts), np.int64, len(parts)))
    words = [numbers[BREAK if token.isspace() else token] for token in parts[1::2]]
    return np.array(words, np.int64), ends[:-1:2], ends[1::2]


def _read_tagged(document: Document, numbers: dict[Any, int]) -> tuple[Array, Array, Array]:
    rows, end = [(0, 0, 0)], 0
    for sentence in document.tagged:
        for word in sentence:
            if word.start >= end:  # the parts of a contraction share one place
                end = word.end
                entry = (document.text[word.start : end], word.lemma, word.upos)
                rows.append((numbers[entry], word.start, end))
        rows.append((0, end, end))
    words, starts, ends = np.array(rows).T
    return words, starts, ends
