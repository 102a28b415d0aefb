import datetime

import click

from dileo.cli import output


@click.group("protocol", invoke_without_command=True)
@output.json_option
@click.pass_context
def command(ctx: click.Context) -> None:
    """Show or change the criteria, reasons, searches and raters of the review."""
    if not ctx.invoked_subcommand:
        _show()


def _show() -> None:
    plan = output.current_study().protocol.get()
    searches = [
        " | ".join(filter(None, (s.database, s.date, s.query, *s.files, "other methods" * s.other)))
        for s in plan.searches
    ]
    sections = {
        "Inclusion criteria": plan.inclusion,
        "Exclusion criteria": plan.exclusion,
        "Reasons for exclusion": plan.reasons,
        "Words that speak for a paper": plan.inclusion_words,
        "Words that speak against it": plan.exclusion_words,
        "Searches": searches,
        "Raters": [f"{stage}: {raters}" for stage, raters in sorted(plan.raters.items())],
    }
    shown = ["\n  ".join((heading, *lines)) for heading, lines in sections.items() if lines]
    output.result(plan, "\n".join(shown) or "The protocol is empty, so one rater settles a paper.")


@command.command()
@click.argument("text", nargs=-1, required=True)
@output.json_option
def include(text: tuple[str, ...]) -> None:
    """Add each TEXT as a criterion for inclusion."""
    output.current_study().protocol.add("inclusion", *text)
    _show()


@command.command()
@click.argument("text", nargs=-1, required=True)
@output.json_option
def exclude(text: tuple[str, ...]) -> None:
    """Add each TEXT as a criterion for exclusion."""
    output.current_study().protocol.add("exclusion", *text)
    _show()


@command.command()
@click.argument("text", nargs=-1, required=True)
@output.json_option
def reason(text: tuple[str, ...]) -> None:
    """Add each TEXT to the reasons that raters choose from."""
    output.current_study().protocol.add("reason", *text)
    _show()


@command.command()
@click.argument("word", nargs=-1, required=True)
@click.option("--against", is_flag=True, help="They speak against a paper, and not for it.")
@output.json_option
def highlight(word: tuple[str, ...], against: bool) -> None:
    """Highlight each WORD, phrase or prefix* while screening in the workbench."""
    output.current_study().protocol.add("exclusion word" if against else "inclusion word", *word)
    _show()


@command.command()
@click.argument("database")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--query", help="The search string.")
@click.option("--date", type=click.DateTime(["%Y-%m-%d"]), help="The day on which it was run.")
@click.option(
    "--other", is_flag=True, help="It is no database, but citation searching or the like."
)
@output.json_option
def search(
    database: str,
    query: str | None,
    date: datetime.date | None,
    files: tuple[str, ...],
    other: bool,
) -> None:
    """Record a search of DATABASE. The flow counts the records of each FILE under that name."""
    study = output.current_study()
    study.protocol.add_search(database, query, date, files, other=other)
    named = {file for each in study.protocol.get().searches for file in each.files}
    for file in sorted(named - study.screening.flow().sources.keys()):
        output.note(f"No record has been imported from {file} yet.")
    _show()


@command.command()
@click.argument("count", type=click.IntRange(1, 2))
@click.option("--stage", default="abstract", help="abstract, or full-text.")
@click.option(
    "--cross-check",
    type=click.FloatRange(0, 1),
    default=0,
    metavar="SHARE",
    help="With one rater, a random share of the papers, such as 0.2, needs a second.",
)
@output.json_option
def raters(count: int, stage: str, cross_check: float) -> None:
    """Set the COUNT of raters that a paper needs at a stage: 1 or 2."""
    output.current_study().protocol.set_raters(count, stage, cross_check=cross_check)
    _show()


@command.command()
@click.argument("text")
@output.json_option
def remove(text: str) -> None:
    """Remove the criterion or reason TEXT, the searches of that database, or that stage's rule."""
    output.current_study().protocol.remove(text)
    _show()
