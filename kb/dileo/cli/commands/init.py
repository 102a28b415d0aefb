from pathlib import Path

import click

from dileo.cli import output


@click.command()
@click.argument("folder", metavar="DIR", type=output.FOLDER)
@click.option("--title", default="", help="Heads the report and the write-up.  [default: DIR]")
@click.option("--ontology", type=output.FILE, help="An ontology or scheme, in place of DiLEO.")
@click.option("--store", metavar="URL", help="Keep it in the SPARQL server at this query endpoint.")
@click.option(
    "--update-url", metavar="URL", help="That server's update endpoint, if it is unusual."
)
@output.json_option
def command(
    folder: Path, title: str, ontology: Path | None, store: str | None, update_url: str | None
) -> None:
    """Make a new study in DIR."""
    from dileo.study import Study

    study = Study.create(folder, ontology, store, update_url=update_url, title=title)
    for warning in study.ontology.warnings:
        output.note(f"warning: {warning}")
    facets = [study.ontology.classes[iri].name for iri in study.ontology.facets]
    output.result(
        {"study": study.folder, "ontology": study.settings.ontology, "facets": facets},
        f"Made the study {folder}. Its facets are {', '.join(facets) or 'none'}.\n"
        f"Its ontology is {folder / study.settings.ontology.relative_to(study.folder)}. "
        f"Next: dileo -C {folder} import FILE...",
    )
