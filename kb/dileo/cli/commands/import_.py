from pathlib import Path

import click

from dileo.cli import output
from dileo.model.prose import counted


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=output.FILE)
@click.option("--coder", metavar="NAME", help="Keep the annotations as this coder's own.")
@click.option("--mapping", type=output.FILE, help="How to read a coding sheet's columns.")
@click.option("--replace", is_flag=True, help="Drop other annotations of the papers in the sheets.")
@click.option(
    "--same-papers", is_flag=True, help="Take a known id as that paper, whatever its title."
)
@output.json_option
def command(
    files: tuple[Path, ...],
    coder: str | None,
    mapping: Path | None,
    replace: bool,
    same_papers: bool,
) -> None:
    """Import each FILE (sheets, bibliographies, RDF): all of them, or nothing if any is invalid."""
    from dileo.model.errors import InvalidDataError

    study = output.current_study()
    try:
        done = study.import_files(files, coder, mapping, replace=replace, same_papers=same_papers)
    except InvalidDataError as refusal:
        output.problems(refusal.problems)
        output.result(
            {"papers": 0, "annotations": 0, "changed": False, "problems": refusal.problems},
            "Nothing was stored.",
        )
        raise click.exceptions.Exit(1) from None
    for sheet in done.sheets:
        from dileo.sheets import keep_mapping

        if text := keep_mapping(sheet):
            output.note(text)
    output.problems(done.problems + done.warnings)
    counts = [counted(done.papers, "paper"), counted(done.annotations, "annotation")]
    counts += [counted(done.decisions, "screening decision")] * bool(done.decisions)
    shown = {
        name: value for name, value in vars(done).items() if name not in ("sheets", "ids", "new")
    }
    text = f"Read {', '.join(counts)}. " + ("Stored." if done.changed else "Nothing was new.")
    if done.titles:
        shown["duplicates"] = waiting = study.papers.duplicates.waiting()
        text += f"\n{waiting}" + " See `dileo duplicates`." * bool(waiting.pairs)
    output.result(shown, text)
