"""`dileo attach`: give papers their full texts."""

from pathlib import Path

import click

from dileo.cli import output, text_input


@click.command()
@text_input.files_argument
@click.option("--paper", metavar="ID", help="The paper to attach the files to, without matching.")
@text_input.lang_option
@click.option("--replace", is_flag=True, help="Drop the documents that the papers had.")
@click.option("--remove", metavar="ID", help="Take this paper's documents away instead.")
@click.option("--move", metavar="ID", help="Give this paper's documents to --paper instead.")
@click.option("--file", metavar="NAME", help="With --remove or --move, only this document.")
@text_input.scheduler_option
@output.json_option
def command(
    files: tuple[Path, ...],
    paper: str | None,
    lang: str | None,
    replace: bool,
    remove: str | None,
    move: str | None,
    file: str | None,
    scheduler: str | None,
) -> None:
    """Attach documents to papers; without FILES, list what is attached.

    A file is matched to a paper by id, DOI or title. One that matches none makes a new paper.
    """
    from dileo.corpus.documents import Attached

    if sum(map(bool, (files, remove, move))) > 1:
        raise click.UsageError("give only one of FILES, --remove and --move")
    documents = output.current_study().documents
    if move:
        if not paper:
            raise click.UsageError("--move needs the --paper that gets the documents")
        documents.move(move, paper, file)
        output.result({"moved": move, "to": paper}, f"Moved {file or 'the documents'} to {paper}.")
        return
    if remove:
        documents.detach(remove, file)
        output.result({"removed": remove}, f"Removed {file or 'the documents'} of {remove}.")
        return
    if files:
        done = documents.attach(files, paper=paper, lang=lang, scheduler=scheduler, replace=replace)
    else:
        done = Attached(documents.list(), [])
    if output.wants_json() or not done.attachments:
        output.result(done, "No documents were attached.")
    else:
        rows = (
            (each.paper, each.file + " (supplement)" * each.supplement, each.matched_by, each.lang)
            for each in done.attachments
        )
        output.table(("paper", "file", "matched by", "language"), rows)
    text_input.finish(done.problems)
