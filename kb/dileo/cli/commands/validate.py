from pathlib import Path

import click

from dileo.cli import output
from dileo.model.prose import counted


@click.command()
@click.option("--full", is_flag=True, help="Use no remembered verdict.")
@click.option(
    "--report",
    "path",
    type=output.NEW_FILE,
    help="Where to write the SHACL report.  [default: validation-report.ttl in the study]",
)
@output.json_option
def command(full: bool, path: Path | None) -> None:
    """Check the study with SHACL and the reasoner."""
    from dileo.model import files

    study = output.current_study()
    path = path or study.folder / "validation-report.ttl"
    files.check_replaceable(path)
    report = study.validate(full=full)
    files.write_text(path, report.shacl())
    output.problems(report.warnings + report.violations)
    verdict = "is not valid" if report.violations else "conforms to its shapes and is consistent"
    output.result(
        {name: value for name, value in vars(report).items() if name != "findings"}
        | {"report": path},
        f"The study {verdict}: {counted(len(report.violations), 'violation')}, "
        f"{counted(len(report.warnings), 'warning')}. The SHACL report is {path}.",
    )
    raise click.exceptions.Exit(1 if report.violations else 0)
