from pathlib import Path

import click

from dileo.cli import output
from dileo.model import files


@click.command()
@click.argument("folder", metavar="[DIR]", type=output.FOLDER, default="demo")
@output.json_option
def command(folder: Path) -> None:
    """Make an example study of model-labelled JCDL papers in DIR, with its results.

    DIR is `demo` by default. It gets a report, a write-up, and the sheets that were imported.
    """
    from dileo.cli import run_output
    from dileo.exchange.demo import FILES
    from dileo.report import write_up
    from dileo.study import Study

    click.get_current_context().meta["outputs"].study = folder
    files.check_replaceable(folder / "report.html")
    output.note("Importing, validating and mining the model-labelled JCDL example...")
    study = Study.demo(folder)
    for sheet in FILES:
        files.write_bytes(folder / "sheets" / sheet.name, sheet.read_bytes())
    run = study.runs.mine()
    paper = write_up(study, run, folder / "write-up")[0].parent
    run_output.show(study, run, folder / "report.html")
    output.note(f"The draft of a paper is {paper / 'results.docx'}, beside its tables and figures.")
    output.note(f"To explore the study in a browser: dileo -C {folder} serve")
