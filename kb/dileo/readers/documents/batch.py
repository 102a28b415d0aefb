"""Reading many files, so that one bad file does not stop the rest."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from dileo import limits
from dileo.errors import DileoError, Problem
from dileo.readers.documents import jsonl, plain
from dileo_mining.text.document import Document


def read_documents(
    paths: Iterable[Path | str], lang: str | None = None
) -> tuple[list[Document], list[Problem]]:
    """Return what could be read, and an error for each file or line that could not."""
    documents: list[Document] = []
    problems: list[Problem] = []
    for path in map(Path, paths):
        try:
            limits.check_file(path, limits.DOCUMENT_BYTES)
            if path.suffix.lower() == ".jsonl":
                documents += jsonl.read(path, problems)
            else:
                documents.append(plain.read(path))
        except DileoError as error:
            problems.append(Problem("", str(error)))
    return [replace(each, lang=lang) if lang else each for each in documents], problems
