from pathlib import Path
from typing import Any

import click

from dileo.cli import output, sheet_input

_AT_LEAST_ONE = click.IntRange(min=1)


@click.command()
@sheet_input.options
@click.option(
    "--method",
    type=click.Choice(["stable", "paper"]),
    default="stable",
    help="Ours (the default), or that of the 2012 study.",
)
@click.option(
    "--features",
    type=click.Choice(["classes", "links"]),
    default="classes",
    help="What the papers are compared by.",
)
@click.option("--k", type=_AT_LEAST_ONE, help="Make so many clusters, by k-means.")
@click.option(
    "--weighting",
    type=click.Choice(["binary", "tfidf"]),
    help="Make the clusters by k-means on these vectors.",
)
@click.option("--clusters", type=output.FILE, help="A grouping to describe: paper,cluster.")
@click.option("--query", metavar="FILE", help="A query for the ?paper and ?class pairs to mine.")
@click.option("--min-papers", type=_AT_LEAST_ONE, default=1, help="Roll rarer classes up.")
@click.option("--bookkeeping", is_flag=True, help="Also mine facets such as the venue.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Fixes all random draws.")
@click.option("--report", type=output.NEW_FILE, help="Write an HTML report.")
@click.option("--scheduler", metavar="ADDRESS", help="Compute on a Dask cluster.")
@output.json_option
def command(
    sheet: Path | None,
    ontology: Path | None,
    mapping: Path | None,
    clusters: Path | None,
    report: Path | None,
    scheduler: str | None,
    **settings: Any,
) -> None:
    """Find associations, a gradient, types or practices in the study, or in a coding SHEET."""
    from dileo.cli import run_output
    from dileo_mining.parallel import on_scheduler

    if report:
        from dileo.report.html import check_report_name

        check_report_name(report)
    if clusters:
        from dileo.readers.tidy import read_clusters

        settings["clusters"] = read_clusters(clusters)
    with sheet_input.study_of(sheet, ontology, mapping) as study:
        if sheet:
            report = report or Path(f"{sheet.stem}-report.html")
        with on_scheduler(scheduler):
            run = study.runs.mine(**settings)
        run_output.show(study, run, report)
        output.note_uncounted(study)
