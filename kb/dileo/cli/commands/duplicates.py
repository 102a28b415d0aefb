import click

from dileo.cli import output

by_option = click.option("--by", metavar="NAME", help="Who decides.")


@click.group("duplicates", invoke_without_command=True)
@output.json_option
@click.pass_context
def command(ctx: click.Context) -> None:
    """List the papers that may be duplicates, and decide on them."""
    if ctx.invoked_subcommand:
        return
    pairs = output.current_study().papers.duplicates.list()
    if output.wants_json() or not pairs:
        output.result(pairs, "No two papers look alike.")
        return
    output.table(
        ("Pair", "Paper", "Year", "First author", "Title"),
        [
            (heading, paper.id, paper.year, "".join(paper.authors[:1]), paper.title)
            for number, pair in enumerate(pairs, 1)
            for heading, paper in ((f"{number}. {pair.reason}", pair.first), ("", pair.second))
        ],
    )
    output.note("Decide with `dileo duplicates merge KEEP DROP` or `dileo duplicates dismiss A B`.")


@command.command()
@click.argument("papers", nargs=-1, metavar="[KEEP DROP]")
@click.option("--certain", is_flag=True, help="Merge every pair with the same title and year.")
@by_option
@output.json_option
def merge(papers: tuple[str, ...], certain: bool, by: str | None) -> None:
    """Merge DROP, with its decisions and annotations, into KEEP."""
    if len(papers) != (0 if certain else 2):
        raise click.UsageError("give either KEEP and DROP, or --certain")
    duplicates = output.current_study().papers.duplicates
    if certain:
        kept = duplicates.merge_certain(by)
    else:
        duplicates.merge(papers[0], papers[1], by)
        kept = {papers[1]: papers[0]}
    lines = (f"Merged {drop} into {keep}." for drop, keep in kept.items())
    output.result({"merged": kept}, "\n".join(lines) or "No pair is certain.")


@command.command()
@click.argument("one")
@click.argument("other")
@by_option
@output.json_option
def dismiss(one: str, other: str, by: str | None) -> None:
    """Record that two papers are different."""
    output.current_study().papers.duplicates.dismiss(one, other, by)
    output.result({"distinct": [one, other]}, f"{one} and {other} stay apart.")
