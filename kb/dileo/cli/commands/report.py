from pathlib import Path

import click

from dileo.cli import output


@click.command()
@click.argument("file", type=output.NEW_FILE, required=False)
@click.option("--run", metavar="ID", help="The run, if not the latest.")
@click.option(
    "--write-up",
    "folder",
    type=output.FOLDER,
    metavar="FOLDER",
    help="Write tables (CSV, LaTeX, DOCX), figures (SVG, PDF, PNG) and methods there.",
)
@output.json_option
def command(file: Path | None, run: str | None, folder: Path | None) -> None:
    """Write the map of the field, a run's findings and the gaps to FILE, or to report.html."""
    from dileo.report import write_report, write_up

    study = output.current_study()
    unmined = not run and not study.runs.list() and study.insights.coded()
    found = None if unmined else study.runs.get(run or "latest")
    written, lines = [], []
    if file or not folder:
        written.append(file or study.folder / "report.html")
        write_report(study, found, written[0])
        lines.append(str(written[0]))
    if folder:
        written += (parts := write_up(study, found, folder))
        lines.append(
            f"Wrote {len(parts)} files to {parts[0].parent}; results.docx has them together."
        )
    output.note_uncounted(study)
    if not found:
        output.note("There is no run yet, so there are no findings; `dileo mine` makes one.")
    elif found.stale:
        output.note("warning: the run is stale; `dileo mine` makes a new one")
    output.result({"run": found and found.iri, "files": written}, "\n".join(lines))
