"""Parts of speech."""

from collections.abc import Sequence

from dileo_mining.text.language import Language


def tag_sentences(sentences: Sequence[Sequence[str]], language: Language) -> list[list[str]]:
    """The likeliest Universal Dependencies tag of each word."""
    return [
        [
            language.function_words.get(language.fold(word), "X" if word[0].isalnum() else "PUNCT")
            for word in words
        ]
        for words in sentences
    ]
