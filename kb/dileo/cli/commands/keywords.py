from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dileo.cli import output, text_input
from dileo.cli.default_group import DefaultGroup

if TYPE_CHECKING:
    from dileo.assistance.keywords import Keywords
    from dileo_mining.text.keywords import Keyword

top_option = click.option(
    "--top", type=click.IntRange(1), default=10, show_default=True, help="Keywords a document."
)
texts_argument = click.argument("keywords", nargs=-1, required=True)


@click.group(cls=DefaultGroup, subcommand_metavar="[FILES]... | COMMAND [ARGS]...")
def command() -> None:
    """Find the keywords of documents, and choose those of a study's papers."""


@command.command()
@text_input.files_argument
@top_option
@text_input.setting_options
@text_input.lang_option
@text_input.scheduler_option
@output.json_option
def find(
    files: Sequence[Path],
    top: int,
    method: str | None,
    max_words: int | None,
    model: Path | None,
    lang: str | None,
    scheduler: str | None,
) -> None:
    """Rank the keywords of FILES, or of all the study's papers (the default)."""
    from dileo_mining.parallel import on_scheduler

    extractor = text_input.extractor(method, max_words, model)
    documents, problems = text_input.documents(files, lang, scheduler)
    with on_scheduler(scheduler):
        lists = extractor.extract(documents, top)
    _show([(document.id, own) for document, own in zip(documents, lists, strict=True)])
    text_input.finish(problems)


@command.command()
@click.argument("paper")
@top_option
@output.json_option
def candidates(paper: str, top: int) -> None:
    """Show the best keywords of PAPER that are not yet accepted or rejected."""
    study = output.current_study()
    _show([(paper, study.keywords.candidates(paper, top=top))])
    text_input.warn_of_unread([study.documents.get(paper)])


def _show(lists: list[tuple[str, list[Keyword]]]) -> None:
    if output.wants_json():
        output.print_json(
            [
                {"id": id, "keywords": [k.text for k in own], "scores": [k.score for k in own]}
                for id, own in lists
            ]
        )
        return
    blocks = (
        "\n".join([id, *([f"  {k.score:7.3f}  {k.text}" for k in own] or ["  no keywords"])])
        for id, own in lists
    )
    output.say("\n\n".join(blocks) or "There is no text to read.")


@command.command()
@click.argument("paper")
@texts_argument
@output.json_option
def accept(paper: str, keywords: Sequence[str]) -> None:
    """Accept phrases of PAPER's text as its KEYWORDS."""
    part = output.current_study().keywords
    part.accept(paper, keywords)
    _show_accepted(part, paper)


@command.command()
@click.argument("paper")
@texts_argument
@output.json_option
def reject(paper: str, keywords: Sequence[str]) -> None:
    """Withdraw KEYWORDS of PAPER, and stop proposing them."""
    part = output.current_study().keywords
    part.reject(paper, keywords)
    _show_accepted(part, paper)


@command.command()
@click.argument("paper")
@texts_argument
@output.json_option
def add(paper: str, keywords: Sequence[str]) -> None:
    """Add KEYWORDS of your own to PAPER."""
    part = output.current_study().keywords
    part.add(paper, keywords)
    _show_accepted(part, paper)


@command.command()
@click.argument("paper")
@click.argument("old")
@click.argument("new")
@output.json_option
def edit(paper: str, old: str, new: str) -> None:
    """Accept NEW in place of the candidate or keyword OLD of PAPER."""
    part = output.current_study().keywords
    part.edit(paper, old, new)
    _show_accepted(part, paper)


@command.command("list")
@click.argument("paper", required=False)
@output.json_option
def list_(paper: str | None) -> None:
    """List the accepted keywords of PAPER, or of all papers."""
    _show_accepted(output.current_study().keywords, paper)


def _show_accepted(part: Keywords, paper: str | None) -> None:
    accepted = part.accepted(paper)
    if output.wants_json():
        output.print_json(accepted)
    elif accepted:
        output.table(
            ("Paper", "Keyword", "Source"), [(k.paper, k.text, k.source) for k in accepted]
        )
    else:
        output.say("No keyword is accepted.")


@command.command()
@click.argument("paper")
@click.argument("file", type=output.NEW_FILE)
@output.json_option
def export(paper: str, file: Path) -> None:
    """Write PAPER's accepted keywords to FILE as IEEE LOM XML."""
    part = output.current_study().keywords
    part.export(file, paper)
    count = len(part.accepted(paper))
    output.result({"file": file, "keywords": count}, f"Wrote {file}. Keywords: {count}.")


@command.command()
@click.argument("gold", nargs=-1, type=output.FILE)
@click.option("--output", "file", type=output.NEW_FILE, help="Where to write the model, as .npz.")
@output.json_option
def train(gold: Sequence[Path], file: Path | None) -> None:
    """Adapt the ranker to the accepted keywords, or to those in GOLD files.

    Without --output it becomes the study's model.
    """
    from dileo.assistance.evaluation.gold import keyword_gold, read_labelled
    from dileo.assistance.keywords import extractor

    if file and file.suffix != ".npz":
        raise click.BadParameter("name a file that ends in .npz", param_hint="--output")
    if file is None:
        study = output.current_study()
        file = study.folder / extractor.MODEL
    data = keyword_gold(read_labelled(gold)) if gold else output.current_study().keywords.gold()
    count = extractor.train(*data, file)
    output.result(
        {"documents": count, "model": file}, f"Wrote {file}. Documents learnt from: {count}."
    )
