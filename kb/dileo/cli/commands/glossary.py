"""`dileo glossary`: find definitions, and keep the good ones."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dileo.cli import output, text_input
from dileo.cli.default_group import DefaultGroup
from dileo.model.prose import counted

if TYPE_CHECKING:
    from dileo.assistance.glossary import Entry

_name = click.option("--name", default="main", show_default=True, help="The glossary.")
_every = click.option("--all", "every", is_flag=True, help="Also show repeats and unlikely ones.")


@click.group(cls=DefaultGroup, subcommand_metavar="FILE... | COMMAND [ARGS]...")
def command() -> None:
    """Find definitions, and keep them in glossaries.

    `dileo glossary FILE...` is short for `find`, and needs no study.
    """


@command.command()
@text_input.files_argument
@text_input.lang_option
@_every
@text_input.scheduler_option
@output.json_option
def find(files: tuple[Path, ...], lang: str | None, every: bool, scheduler: str | None) -> None:
    """Find the definitions and abbreviations in FILES, or in each of the study's papers."""
    from dileo.assistance.glossary.entries import heading
    from dileo_mining.parallel import on_scheduler
    from dileo_mining.text.definitions import find_all_entries

    documents, problems = text_input.documents(files, lang, scheduler)
    with on_scheduler(scheduler):
        lists = find_all_entries(documents, every=every)
    found = zip((each.id for each in documents), lists, strict=True)
    if output.wants_json():
        output.print_json([{"id": id, "definitions": definitions} for id, definitions in found])
    else:
        for id, definitions in found:
            output.say(f"{id}: {len(definitions) or 'none'} found")
            for each in sorted(definitions, key=lambda each: -each.score):
                page = f", page {each.page}" if each.page else ""
                term = heading(each.term, each.long_form, each.text)
                output.say(f"  {term} ({each.type}, {each.score:.2f}{page})")
                output.say(f"    {' '.join(each.text.split())}")
    text_input.finish(problems)


@command.command()
@click.argument("papers", nargs=-1)
@click.option("--top", type=click.IntRange(1), metavar="N", help="Show only the N likeliest.")
@_every
@text_input.scheduler_option
@output.json_option
def candidates(
    papers: tuple[str, ...], top: int | None, every: bool, scheduler: str | None
) -> None:
    """Show the undecided entries of PAPERS, or of all papers: each term once, the best first."""
    study = output.current_study()
    found = study.glossary.candidates(papers or None, every=every, scheduler=scheduler)
    _show(found[:top], "There are no candidates.")
    text_input.warn_of_unread(study.documents.all(papers or None))


@command.command()
@click.argument("ids", nargs=-1, required=True)
@_name
@output.json_option
def accept(ids: tuple[str, ...], name: str) -> None:
    """Put the candidates with these IDS into a glossary."""
    _show(output.current_study().glossary.accept(ids, glossary=name))


@command.command()
@click.argument("ids", nargs=-1, required=True)
@output.json_option
def reject(ids: tuple[str, ...]) -> None:
    """Stop offering the candidates with these IDS, or take such entries out of every glossary."""
    output.current_study().glossary.reject(ids)
    output.result({"rejected": ids}, f"Rejected {', '.join(ids)}.")


@command.command()
@click.argument("id")
@click.option("--term", help="The new term.")
@click.option("--text", help="The new definition.")
@click.option("--name", help="Also put it into this glossary.")
@output.json_option
def edit(id: str, term: str | None, text: str | None, name: str | None) -> None:
    """Reword the entry with this ID, or reword such a candidate and accept it."""
    if term is None and text is None:
        raise click.UsageError("give --term, --text or both")
    _show([output.current_study().glossary.edit(id, term=term, text=text, glossary=name)])


@command.command()
@click.argument("term")
@click.argument("text")
@click.option("--paper", metavar="ID", help="The paper that it comes from.")
@click.option("--lang", metavar="L", help="Its language.")
@_name
@output.json_option
def add(term: str, text: str, paper: str | None, lang: str | None, name: str) -> None:
    """Add TEXT as your own definition of TERM."""
    _show([output.current_study().glossary.add(term, text, paper=paper, lang=lang, glossary=name)])


@command.command("list")
@_name
@output.json_option
def list_entries(name: str) -> None:
    """Show a glossary."""
    glossary = output.current_study().glossary
    _show(glossary.entries(name), f"The glossary '{name}' has no entries.")
    if others := [other for other in glossary.names() if other != name]:
        output.note(f"Other glossaries: {', '.join(others)}")


@command.command()
@click.argument("file", type=output.NEW_FILE)
@_name
@output.json_option
def export(file: Path, name: str) -> None:
    """Write a glossary to FILE as SKOS (.ttl, .rdf, .jsonld, .nt), Markdown (.md) or HTML."""
    output.current_study().glossary.export(file, name)
    output.result({"file": file}, f"Wrote {file}")


def _show(entries: Sequence[Entry], if_none: str = "") -> None:
    lines: list[str] = []
    for entry in entries:
        details = "" if entry.score is None else f" ({entry.type}, {entry.score:.2f})"
        if entry.also_in:
            details += f", also defined in {counted(len(entry.also_in), 'other paper')}"
        lines += f"{entry.id}  {entry.heading}{details}", f"    {entry.text}"
    output.result(entries, "\n".join(lines) or if_none)
