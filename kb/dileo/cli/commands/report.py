from pathlib import Path

import click

from dileo.cli import output


@click.command()
@click.argument("file", type=output.NEW_FILE, required=False)
@click.option("--run", default="latest", metavar="ID", help="The run, if not the latest.")
@click.option(
    "--write-up",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write tables (CSV, LaTeX), figures (SVG) and a methods paragraph there.",
)
@output.json_option
def command(file: Path | None, run: str, folder: Path | None) -> None:
    """Write a run's report to FILE (by default the study's report.html)."""
    from dileo.report import write_report, write_up

    study = output.current_study()
    found = study.runs.get(run)
    written = []
    if file or not folder:
        written.append(file or study.folder / "report.html")
        write_report(study, found, written[0])
    if folder:
        written += write_up(study, found, folder)
    if found.stale:
        output.note("warning: the run is stale; `dileo mine` makes a new one")
    output.result({"run": found.iri, "files": written}, "\n".join(map(str, written)))
