from datetime import datetime

import click

from dileo.cli import output


@click.command()
@click.argument("id", required=False)
@click.option("--paper", metavar="PAPER", help="Only the changes to this paper.")
@click.option("-n", "--limit", type=click.IntRange(min=1), help="Only the newest so many.")
@output.json_option
def command(id: str | None, paper: str | None, limit: int | None) -> None:
    """List the study's changes, newest first, or show the statements of the change ID."""
    from dileo.exchange.history import SHORT_ID

    history = output.current_study().history
    if id:
        text = history.text(id)
        return output.result(vars(history.get(id)) | {"patch": text}, text.rstrip())
    history.problems(thorough=True)  # which every command then prints
    entries = history.list(paper)[:limit]
    if output.wants_json():
        return output.print_json(entries)
    rows = (
        (
            entry.id[:SHORT_ID],
            datetime.fromisoformat(entry.when).astimezone().strftime("%Y-%m-%d %H:%M"),
            entry.who,
            "(undone) " * entry.undone + entry.summary,
        )
        for entry in entries
    )
    return output.table(("id", "when", "who", "summary"), rows)
