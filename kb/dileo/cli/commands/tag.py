import click

from dileo.cli import output


@click.command()
@click.argument("name", required=False)
@output.json_option
def command(name: str | None) -> None:
    """Give the study's present state a NAME, for --as-of. Without one, list the tags."""
    history = output.current_study().history
    if name is not None:
        done = history.tag(name)
        output.result(done, f"Tagged {done.tag}.")
    elif output.wants_json():
        output.print_json(history.tags())
    else:
        output.table(("tag", "when", "who"), ((e.tag, e.when[:10], e.who) for e in history.tags()))
