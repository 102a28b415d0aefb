from pathlib import Path

import click

from dileo.cli import output


@click.command()
@click.argument("file", type=output.NEW_FILE)
@click.option("--annotations", is_flag=True, help="In a .csv, annotations in place of papers.")
@click.option("--included", is_flag=True, help="Only the papers that screening has included.")
@click.option("--decisions", is_flag=True, help="The papers, each with its screening decisions.")
@output.json_option
def command(file: Path, annotations: bool, included: bool, decisions: bool) -> None:
    """Write the study to FILE; the extension picks the format.

    \b
    .nq .trig                    the whole study, which `import` restores
    .ttl .nt .rdf .owl .jsonld   the ontology, papers, accepted annotations and runs
    .bib .ris .csv               the papers
    .tsv .xlsx                   the accepted annotations
    """
    output.current_study().export(
        file, annotations=annotations, included=included, decisions=decisions
    )
    output.result({"file": file}, f"Wrote {file}.")
