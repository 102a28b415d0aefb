import click

from dileo.cli import output
from dileo.model.prose import counted, listed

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
    rows = []
    for number, pair in enumerate(pairs, 1):
        heading = f"{number}. {'certain: ' * pair.certain}{pair.reason}"
        for text, paper in ((heading, pair.first), (pair.evidence, pair.second)):
            place = " ".join(filter(None, (paper.venue, paper.volume, paper.pages)))
            rows.append(
                (text, paper.id, paper.year, "".join(paper.authors[:1]), paper.title, place)
            )
    output.table(("Pair", "Paper", "Year", "First author", "Title", "Published in"), rows)
    if any(pair.certain for pair in pairs):
        output.note("The certain pairs:      dileo duplicates merge --certain")
    output.note(
        "One paper, found twice: dileo duplicates merge KEEP DROP\n"
        "Reports of one study:   dileo duplicates link MAIN REPORT\n"
        "Different papers:       dileo duplicates dismiss A B"
    )


@command.command()
@click.argument("papers", nargs=-1, metavar="[KEEP DROP]")
@click.option("--certain", is_flag=True, help="Merge every pair that is listed as certain.")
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
    reasons = {m.dropped: m.reason for m in duplicates.merged() if m.dropped in kept and m.reason}
    lines = [
        f"Merged {drop} into {keep}{f': {reasons[drop]}' if drop in reasons else ''}."
        for drop, keep in kept.items()
    ] or ["Nothing was merged."]
    waiting = duplicates.list() if certain and not output.wants_json() else []
    if waiting:
        lines.append(f"`dileo duplicates` lists {counted(len(waiting), 'pair')} for you to decide.")
    if any(pair.certain for pair in waiting):
        lines.append("Some are certain, but differ in a rater's decision or in their documents.")
    output.result({"merged": kept}, "\n".join(lines))


@command.command()
@output.json_option
def merged() -> None:
    """List the merges so far, with their reasons."""
    merges = output.current_study().papers.duplicates.merged()
    rows = ((merge.kept, merge.dropped, merge.reason) for merge in merges)
    output.listing(merges, ("Kept", "Dropped", "Reason"), rows)


@command.command()
@click.argument("main")
@click.argument("reports", metavar="REPORT...", nargs=-1, required=True)
@by_option
@output.json_option
def link(main: str, reports: tuple[str, ...], by: str | None) -> None:
    """Record that each REPORT is of the same study as MAIN. The study then counts once."""
    duplicates = output.current_study().papers.duplicates
    duplicates.link(main, *reports, by=by)
    output.result({"linked": duplicates.linked()}, f"{listed((main, *reports))} report one study.")


@command.command()
@click.argument("report")
@by_option
@output.json_option
def unlink(report: str, by: str | None) -> None:
    """Make a linked REPORT a study of its own again."""
    duplicates = output.current_study().papers.duplicates
    duplicates.unlink(report, by)
    output.result({"linked": duplicates.linked()}, f"{report} is a study of its own.")


@command.command()
@click.argument("one")
@click.argument("other")
@by_option
@output.json_option
def dismiss(one: str, other: str, by: str | None) -> None:
    """Record that ONE and OTHER are different papers."""
    output.current_study().papers.duplicates.dismiss(one, other, by)
    output.result({"distinct": [one, other]}, f"{one} and {other} stay apart.")
