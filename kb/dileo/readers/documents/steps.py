"""The built-in steps of the processing chain, and those that other packages add."""

import functools
from dataclasses import replace
from typing import Any

from dileo.model.errors import DileoError
from dileo.readers.documents import markup, plain
from dileo_mining.text import conllu
from dileo_mining.text.chain import Step
from dileo_mining.text.document import LANGUAGES, Document

ENTRY_POINTS = "dileo.steps"


def _read_pdf(content: bytes) -> Document:
    from dileo.readers.documents import pdf

    return pdf.read(content)


def _tag(document: Document) -> Document:
    from dileo_mining.text.analysis import analyse

    return replace(document, tagged=analyse(document))


def _keywords(document: Document) -> Any:
    from dileo_mining.text.keywords import extract_keywords

    return extract_keywords([document])[0]


def _definitions(document: Document) -> Any:
    from dileo_mining.text.definitions import find_definitions

    return find_definitions(document)


def _text(document: Document) -> str:
    return document.text + "\n"


BUILT_IN = (
    Step("read-pdf", "pdf", "document", _read_pdf),
    Step("read-docx", "docx", "html", markup.docx_to_html),
    Step("read-markdown", "markdown", "html", markup.markdown_to_html),
    Step("read-html", "html", "document", markup.read_html),
    Step("read-text", "text", "document", plain.read),
    Step("read-conllu", "conllu", "document", conllu.read),
    Step("tag", "document", "tagged", _tag, LANGUAGES),
    Step("find-keywords", "document", "keywords", _keywords, LANGUAGES),
    Step("find-definitions", "document", "definitions", _definitions, LANGUAGES),
    Step("write-conllu", "tagged", "conllu", conllu.write),
    Step("write-text", "document", "text", _text),
)


@functools.cache
def known_steps() -> tuple[Step, ...]:
    """Other packages' steps come first, so that they can stand in for ours."""
    from importlib.metadata import entry_points

    added = []
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            step = entry.load()
        except Exception as error:
            raise DileoError(f"the step {entry.value} cannot be loaded: {error!r}") from error
        if not isinstance(step, Step):
            raise DileoError(f"the entry point {entry.value} is not a Step")
        added.append(step)
    return (*added, *BUILT_IN)
