from pathlib import Path

import click

from dileo.cli import output


@click.command()
@click.argument("folder", metavar="DIR", type=output.FOLDER)
@output.json_option
def command(folder: Path) -> None:
    """Write to DIR a copy for a data repository, without the history or the full texts."""
    written = output.current_study().publish(folder)
    output.result({"files": written}, "\n".join(f"Wrote {path}." for path in written))
