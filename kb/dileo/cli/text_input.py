"""What the commands on documents share: their options, and where their documents come from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dileo.cli import output

if TYPE_CHECKING:
    from dileo.assistance.keywords.extractor import Extractor
    from dileo.model.errors import Problem
    from dileo.study import Study
    from dileo_mining.text.document import Document

Command = Callable[..., None]

files_argument = click.argument("files", nargs=-1, type=click.Path(path_type=Path))
lang_option = click.option("--lang", metavar="CODE", help="The language, instead of detecting it.")
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Do the work on this Dask scheduler's workers."
)
model_option = click.option(
    "--model", type=output.FILE, help="A model that `dileo keywords train` wrote."
)


def setting_options(command: Command) -> Command:
    method = click.option(
        "--method",
        type=click.Choice(["learned", "phrases", "tfidf", "ridf", "adridf"], case_sensitive=False),
        help="How to rank keywords.  [default: learned, or what the study keeps]",
    )
    max_words = click.option(
        "--max-words",
        type=click.IntRange(1, 8),
        help="The longest keyword.  [default: 5, or 3 for a statistic]",
    )
    return method(max_words(model_option(command)))


def _in_study() -> bool:
    return output.study_folder() != Path() or output.has_study()


def study_without_files() -> Study:
    """The study that a command falls back on when it is given no file."""
    if not _in_study():
        raise click.UsageError("name some files, or run this in a study")
    return output.current_study()


def extractor(method: str | None, max_words: int | None, model: Path | None) -> Extractor:
    """What the options ask for, and for the rest what the study keeps, if this is one."""
    from dileo.assistance.keywords.extractor import Extractor

    return Extractor.of(output.study_folder() if _in_study() else None, method, max_words, model)


def documents(
    files: Sequence[Path], lang: str | None, scheduler: str | None
) -> tuple[list[Document], list[Problem]]:
    """The files' documents, or the study's if no file is named, each with a known language."""
    from dataclasses import replace

    from dileo.assistance.keywords.extractor import with_languages
    from dileo.readers.documents import read_documents

    if files:
        read, problems = read_documents(files, lang, scheduler=scheduler)
    else:
        own = study_without_files().documents.all()
        read, problems = [replace(each, lang=lang or each.lang) for each in own], []
    usable, others = with_languages(read)
    return usable, [*problems, *others]


def warn_of_unread(papers: Sequence[Document]) -> None:
    """Name the papers that have no candidates because of their language."""
    from dataclasses import replace

    from dileo.assistance.keywords.extractor import with_languages

    output.problems([replace(each, severity="warning") for each in with_languages(papers)[1]])


def finish(problems: Sequence[Problem]) -> None:
    """Report what could not be read, after the results for the rest."""
    output.problems(problems)
    if any(problem.severity == "error" for problem in problems):
        raise click.exceptions.Exit(1)
