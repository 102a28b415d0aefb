"""Sorting documents into batches of one language and a bounded size."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dileo_mining.errors import MiningError
from dileo_mining.text.detection import language_of
from dileo_mining.text.document import Document
from dileo_mining.text.keywords.stream import Stream
from dileo_mining.text.language import language

LONGEST_TEXT = 20_000_000  # characters, which is several thick books
_CHARACTERS = 2_500_000
_DOCUMENTS = 1000  # short texts have more candidates a word


class Batch(NamedTuple):
    lang: str
    numbers: list[int]  # the documents' places among those given
    documents: list[Document]

    def stream(self) -> Stream:
        return Stream(self.documents, language(self.lang))


def checked_language(document: Document) -> str:
    """The code of the document's language; an error if its keywords cannot be found."""
    if len(document.text) > LONGEST_TEXT:
        raise MiningError(f"the text is over the limit of {LONGEST_TEXT:,} characters")
    return language_of(document).code


def batches(documents: Sequence[Document]) -> Iterator[Batch]:
    filling: dict[str, tuple[Batch, int]] = {}
    for number, document in enumerate(documents):
        try:
            lang = checked_language(document)
        except MiningError as error:
            raise MiningError(f"{document.id}: {error}") from None
        batch, size = filling.pop(lang, (Batch(lang, [], []), 0))
        batch.numbers.append(number)
        batch.documents.append(document)
        size += len(document.text)
        if size >= _CHARACTERS or len(batch.numbers) >= _DOCUMENTS:
            yield batch
        else:
            filling[lang] = batch, size
    yield from (batch for batch, _ in filling.values())
