"""A document as sentences of words, each with its lemma and part of speech."""

from collections import defaultdict
from collections.abc import Sequence

from dileo_mining.text.detection import language_of
from dileo_mining.text.document import Document, Word
from dileo_mining.text.language import Language
from dileo_mining.text.segmentation import sentence_spans, token_spans
from dileo_mining.text.tagger import tag_sentences

Sentences = tuple[tuple[Word, ...], ...]


def analyse(document: Document, *, lemmas: bool = True) -> Sentences:
    """The tagged sentences that the document brings, and otherwise ours.

    Without `lemmas` no dictionary is loaded, and each word's lemma is empty.
    """
    return analyse_all([document], lemmas=lemmas)[0]


def analyse_all(documents: Sequence[Document], *, lemmas: bool = True) -> list[Sentences]:
    """As `analyse`, and much quicker for many short documents."""
    results = [document.tagged for document in documents]
    untagged: dict[Language, list[int]] = defaultdict(list)
    for number, document in enumerate(documents):
        if not document.tagged:
            untagged[language_of(document)].append(number)
    for language, numbers in untagged.items():
        analysed = _analyse([documents[number].text for number in numbers], language, lemmas)
        for number, sentences in zip(numbers, analysed, strict=True):
            results[number] = sentences
    return results


def _analyse(texts: list[str], language: Language, lemmas: bool) -> list[Sentences]:
    places = [
        (number, token_spans(text, *sentence))
        for number, text in enumerate(texts)
        for sentence in sentence_spans(text, language)
    ]
    words = [[texts[number][start:end] for start, end in spans] for number, spans in places]
    analysed: list[list[tuple[Word, ...]]] = [[] for _ in texts]
    for (number, spans), *sentence in zip(
        places, words, tag_sentences(words, language), strict=True
    ):
        analysed[number].append(
            tuple(
                Word(start, end, language.lemma(word) if lemmas else "", tag)
                for (start, end), word, tag in zip(spans, *sentence, strict=True)
            )
        )
    return list(map(tuple, analysed))
