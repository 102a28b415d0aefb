from pathlib import Path

import click

from dileo.cli import output
from dileo.model.prose import counted


@click.command()
@click.argument("file", type=output.NEW_FILE)
@output.json_option
def command(file: Path) -> None:
    """Write the table of included studies to FILE; the extension picks the format.

    \b
    .xlsx .csv .tsv   a column for each facet and field; `import` reads it back
    .docx .tex        for print: each paper beside its coding
    """
    from dileo.report import write_studies
    from dileo.report.description import model_note

    study = output.current_study()
    papers, description = write_studies(study, file), study.describe()
    if unscreened := len(description.papers) - papers:
        output.note(f"Left out: {counted(unscreened, 'coded paper')} that nobody has screened.")
    if text := model_note(description):
        output.note(text)
    output.result({"file": file, "papers": papers}, f"Wrote {counted(papers, 'paper')} to {file}.")
