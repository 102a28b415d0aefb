"""A document as sentences of words, each with its lemma and part of speech."""

from dileo_mining.text.detection import language_of
from dileo_mining.text.document import Document, Word
from dileo_mining.text.segmentation import sentence_spans, token_spans
from dileo_mining.text.tagger import tag_sentences


def analyse(document: Document, *, lemmas: bool = True) -> tuple[tuple[Word, ...], ...]:
    """The tagged sentences that the document brings, and otherwise ours.

    Without `lemmas` no dictionary is loaded, and each word's lemma is empty.
    """
    if document.tagged:
        return document.tagged
    text, language = document.text, language_of(document)
    spans = [token_spans(text, *sentence) for sentence in sentence_spans(text, language)]
    words = [[text[start:end] for start, end in sentence] for sentence in spans]
    return tuple(
        tuple(
            Word(start, end, language.lemma(word) if lemmas else "", tag)
            for (start, end), word, tag in zip(*sentence, strict=True)
        )
        for sentence in zip(spans, words, tag_sentences(words, language), strict=True)
    )
