import click

from dileo.cli import output


@click.command()
@click.argument("id", required=False)
@click.option("--paper", metavar="PAPER", help="Only what the change did to this paper.")
@output.json_option
def command(id: str | None, paper: str | None) -> None:
    """Reverse the change ID, by default the newest. Undoing an undo brings the change back."""
    done = output.current_study().history.undo(id, paper=paper)
    output.result(done, "Reversed. `dileo undo` takes this back too; to go further, give an ID.")
