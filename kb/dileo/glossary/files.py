"""The definitions in bare files, without a study."""

from collections.abc import Iterable
from pathlib import Path

from dileo.errors import Problem
from dileo.readers.documents import read_documents
from dileo_mining.parallel import on_scheduler
from dileo_mining.text.chain import with_language
from dileo_mining.text.definitions import Definition, find_all_definitions
from dileo_mining.text.document import LANGUAGES


def definitions_in_files(
    paths: Iterable[Path | str], lang: str | None = None, *, scheduler: str | None = None
) -> tuple[list[tuple[str, list[Definition]]], list[Problem]]:
    """Each document's id with its definitions, and an error for each that has to be left out."""
    documents, problems = read_documents(paths, lang, scheduler=scheduler)
    readable = []
    for document in map(with_language, documents):
        if document.lang in LANGUAGES:
            readable.append(document)
        else:
            message = f"its language, '{document.lang}', is not one of {', '.join(LANGUAGES)}"
            problems.append(Problem(document.id, f"{message}; --lang overrides it"))
    with on_scheduler(scheduler):
        found = find_all_definitions(readable)
    return [(document.id, each) for document, each in zip(readable, found, strict=True)], problems
