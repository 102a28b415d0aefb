import click

from dileo.cli import output


@click.command()
@click.argument("paper")
@click.argument("class_name", metavar="CLASS")
@output.json_option
def command(paper: str, class_name: str) -> None:
    """Show the assertions and axioms by which PAPER counts for CLASS."""
    found = output.current_study().reasoning.why(paper, class_name)
    shown = {"paper": found.paper, "class": found.class_name, "follows": found.follows}
    output.result(shown | {"assertions": found.assertions, "axioms": found.axioms}, str(found))
