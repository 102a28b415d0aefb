import click

from dileo.cli import output
from dileo.model.prose import counted


@click.group(invoke_without_command=True)
@output.json_option
@click.pass_context
def command(ctx: click.Context) -> None:
    """List the papers, or remove some."""
    if ctx.invoked_subcommand:
        return
    papers = output.current_study().papers
    if output.wants_json():
        output.print_json(papers.list())
    else:
        listed = papers.list(("year", "title", "label"))
        output.table(("id", "year", "title"), ((p.id, p.year, p.title or p.label) for p in listed))


@command.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@output.json_option
def remove(ids: tuple[str, ...]) -> None:
    """Remove each paper ID, with its annotations, decisions and documents."""
    output.current_study().papers.remove(*ids)
    output.result({"removed": ids}, f"Removed {counted(len(set(ids)), 'paper')}.")
