from pathlib import Path

import click

from dileo.cli import output


@click.command()
@click.argument("file", type=output.NEW_FILE)
@click.option("--annotations", is_flag=True, help="In a .csv, annotations in place of papers.")
@output.json_option
def command(file: Path, annotations: bool) -> None:
    """Write the study to FILE; the extension picks the format.

    \b
    .nq .trig                    the whole study, which `import` restores
    .ttl .nt .rdf .owl .jsonld   the ontology, papers, accepted annotations and runs
    .bib .ris .csv               the papers
    .tsv .xlsx                   the accepted annotations
    """
    output.current_study().export(file, annotations=annotations)
    output.result({"file": file}, f"Wrote {file}.")
