from pathlib import Path

import click

from dileo.cli import output
from dileo.model import files


@click.command()
@click.argument("folder", metavar="[DIR]", type=output.FOLDER, default="demo")
@output.json_option
def command(folder: Path) -> None:
    """Make an example study of model-labelled JCDL papers in DIR, and mine it.

    DIR is `demo` by default.
    """
    from dileo.cli import run_output
    from dileo.study import Study

    click.get_current_context().meta["outputs"].study = folder
    files.check_replaceable(folder / "report.html")
    output.note("Importing, validating and mining the model-labelled JCDL example...")
    study = Study.demo(folder)
    run_output.show(study, study.runs.mine(), folder / "report.html")
