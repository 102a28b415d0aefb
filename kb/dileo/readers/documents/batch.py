"""Running the chain over many files, so that one bad file does not stop the rest."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from dileo.model.arguments import several
from dileo.model.errors import DileoError, Problem
from dileo.readers.documents.sources import Source, format_of, open_sources
from dileo.readers.documents.steps import known_steps
from dileo_mining.errors import MiningError
from dileo_mining.parallel import on_scheduler, parallel_map
from dileo_mining.text import chain
from dileo_mining.text.document import Document
from dileo_mining.text.language import language

_CHUNK_SIZE = 2_000_000  # characters of work that repay starting a process
_BYTES_PER_CHARACTER = 10  # in a PDF or DOCX, by the time that reading takes
_CHUNKS_IN_MEMORY = 32
_IN_MEMORY_ONLY = {"document", "tagged", "keywords", "definitions"}


class Converted(NamedTuple):
    id: str
    file: Path
    steps: tuple[str, ...]
    value: Any


def read_documents(
    paths: Iterable[Path | str], lang: str | None = None, *, scheduler: str | None = None
) -> tuple[list[Document], list[Problem]]:
    """Return what could be read, and a problem for each file, line or page that could not.

    Args:
        paths: The files.
        lang: The code of their language, such as "en", if it is not to be detected.
        scheduler: The address of a Dask scheduler to read them on.
    """
    converted, problems = convert(paths, "document", lang, scheduler=scheduler)
    return [each.value for each in converted], problems


def convert(
    paths: Iterable[Path | str], to: str, lang: str | None = None, *, scheduler: str | None = None
) -> tuple[list[Converted], list[Problem]]:
    """Convert every document in the files to the format `to`. `lang` overrides their languages."""
    files = list(dict.fromkeys(map(Path, several(paths))))
    steps = known_steps()
    if to not in (targets := sorted({step.gives for step in steps})):
        raise DileoError(f"cannot convert to '{to}'; the formats are {', '.join(targets)}")
    work = partial(_convert_chunk, steps, to, language(lang).code if lang else None)
    chunks = _chunks(_sources(files, steps))
    results: list[Converted | Problem] = []
    with on_scheduler(scheduler):
        while some := list(islice(chunks, _CHUNKS_IN_MEMORY)):
            light = to == "document" and all(_is_light(each) for chunk in some for each in chunk)
            for chunk in parallel_map(work, some, processes=not light):
                results += chunk
    return (
        [each for each in results if isinstance(each, Converted)],
        [each for each in results if isinstance(each, Problem)],
    )


def _is_light(source: Source | Problem) -> bool:
    """Plain text is read faster than it can be sent to another process."""
    return isinstance(source, Problem) or source.format == "text"


def _sources(files: list[Path], steps: Sequence[chain.Step]) -> Iterator[Source | Problem]:
    readable = {"jsonl", *(step.takes for step in steps)} - _IN_MEMORY_ONLY
    stems = Counter(file.stem for file in files)
    for file in files:
        if format_of(file) not in readable:
            known = ", ".join(sorted(readable))
            yield Problem(str(file), f"cannot read {file.suffix} files; the formats are {known}")
            continue
        for source in open_sources(file):
            if isinstance(source, Source) and source.id == file.stem and stems[file.stem] > 1:
                source = source._replace(id=str(file))
            yield source


def _chunks(sources: Iterable[Source | Problem]) -> Iterator[list[Source | Problem]]:
    chunk, size = [], 0
    for source in sources:
        chunk.append(source)
        if isinstance(source, Source):
            binary = isinstance(source.content, bytes)
            size += len(source.content) // (_BYTES_PER_CHARACTER if binary else 1)
        if size >= _CHUNK_SIZE:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _convert_chunk(
    steps: Sequence[chain.Step], to: str, lang: str | None, chunk: list[Source | Problem]
) -> list[Converted | Problem]:
    results: list[Converted | Problem] = []
    for source in chunk:
        results += [source] if isinstance(source, Problem) else _convert(steps, to, lang, source)
    return results


def _convert(
    steps: Sequence[chain.Step], to: str, lang: str | None, source: Source
) -> list[Converted | Problem]:
    warnings: dict[str, None] = {}

    def run(step: chain.Step, value: Any) -> Any:
        value = step.run(value)
        warnings.update(dict.fromkeys(value.warnings if isinstance(value, Document) else ()))
        return value

    watched = [replace(step, run=partial(run, step)) for step in steps]
    try:
        lang = lang or (language(source.lang).code if source.lang else None)
        value, taken = chain.run(
            watched, source.content, source.format, to, id=source.id, lang=lang
        )
    except (DileoError, MiningError) as error:
        return [Problem(source.where, str(error))]
    converted = Converted(source.id, source.file, tuple(step.name for step in taken), value)
    return [converted, *(Problem(source.where, warning, "warning") for warning in warnings)]
