from pathlib import Path

import click

from dileo.cli import output, sheet_input


@click.command()
@sheet_input.options
@click.option("--rows", metavar="NAME", help="A facet or field, such as year, to cross.")
@click.option("--columns", metavar="NAME", help="The facet or field to cross it with.")
@click.option("--report", type=output.NEW_FILE, help="Write an HTML page with the charts.")
@click.option(
    "--write-up",
    "folder",
    type=output.FOLDER,
    metavar="FOLDER",
    help="Write tables (CSV, LaTeX, DOCX) and figures (SVG, PDF, PNG) there.",
)
@output.json_option
def command(
    sheet: Path | None,
    rows: str | None,
    columns: str | None,
    ontology: Path | None,
    mapping: Path | None,
    report: Path | None,
    folder: Path | None,
) -> None:
    """Count the papers of the study, or of a coding SHEET, by facet, year, venue and field."""
    from dileo.cli import description_output as shown
    from dileo.report import write_report, write_up

    if bool(rows) != bool(columns):
        raise click.UsageError("give both --rows and --columns")
    pairs = [(rows, columns)] if rows and columns else []
    with sheet_input.study_of(sheet, ontology, mapping) as study:
        description = study.describe()
        crosses = [description.cross(*pair) for pair in pairs]
        if report:
            write_report(study, None, report, pairs)
        written = write_up(study, None, folder, pairs) if folder else []
    if output.wants_json():
        result = shown.as_json(description) | {"report": report, "files": written}
        output.print_json(result | (shown.cross_as_json(crosses[0]) if crosses else {}))
    elif crosses:
        shown.show_cross(crosses[0])
    else:
        shown.show(description)
    if not sheet:
        output.note_uncounted(study)
    if report:
        output.note(f"The report is {report.resolve().as_uri()}")
    if folder:
        output.note(f"Wrote {len(written)} files to {folder}; results.docx has them together.")
    elif not (report or output.wants_json()):
        output.note("\nFor charts, add --report FILE.html or --write-up FOLDER.")
