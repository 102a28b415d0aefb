from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from dileo.cli import output
from dileo.model.prose import counted

if TYPE_CHECKING:
    from dileo.review.adjudication.agreement import CodingAgreement

_CLASSES_SHOWN = 10
_ENOUGH_PAPERS = 10


@click.command("agreement")
@click.argument("sheet", type=output.FILE, required=False)
@click.option("--raters", metavar="COLUMN,...", help="The columns, raters or coders to compare.")
@output.json_option
def command(sheet: Path | None, raters: str | None) -> None:
    """Measure how far raters agree: in SHEET, or in the study's screening and coding.

    SHEET has a row for each item: its id, then a column for each rater.
    """
    names = [name.strip() for name in (raters or "").split(",") if name.strip()]
    if sheet:
        _of_sheet(sheet, names)
    else:
        _of_study(names)


def _of_sheet(sheet: Path, names: list[str]) -> None:
    from dileo.cli.agreement_tables import show
    from dileo.readers.ratings import read_ratings
    from dileo.readers.tables import read_table
    from dileo_mining.agreement import agreement

    ratings = read_ratings(read_table(sheet), names)
    output.problems(ratings.warnings)
    result = agreement(ratings.rows, ratings.raters)
    if output.wants_json():
        output.print_json(result)
    else:
        show(result)


def _of_study(names: list[str]) -> None:
    from dileo.cli.agreement_tables import show

    study = output.current_study()
    with study.session():
        screening = study.screening.agreement(names or None)
        coding = study.adjudication.agreement(names or None)
    if output.wants_json():
        subject = "screening" if screening.items or not coding.papers else "coding"
        first = screening if subject == "screening" else coding.overall
        fields = {name: getattr(first, name) for name in first.__dataclass_fields__}
        output.print_json({"subject": subject, **fields, "coding": coding})
        return
    if screening.items:
        output.say("Screening\n")
        show(screening)
    if coding.papers:
        _show_coding(coding)
    if not (screening.items or coding.papers):
        output.say("No paper has been screened or coded by two people yet.")


def _show_coding(coding: CodingAgreement) -> None:
    from dileo.cli.agreement_tables import HEADINGS, values

    output.say(f"\nCoding: {counted(coding.papers, 'paper')}, by {', '.join(coding.coders)}\n")
    facets = {**coding.facets, "All classes": coding.overall}
    output.table(("Facet", *HEADINGS), [(name, *values(found)) for name, found in facets.items()])
    output.say("\nOn all but Observed, 1 is full agreement, 0 is chance, and below 0 is worse.")
    if coding.papers < _ENOUGH_PAPERS:
        output.say(f"On fewer than {_ENOUGH_PAPERS} papers they swing widely: cross-check more.")
    for remark in coding.overall.remarks:
        output.say(f"\n{remark}")
    output.say("\nThe classes with most disagreement; their definitions may need work:\n")
    output.table(
        ("Class", "Papers", "Disputed", "Confused with", *HEADINGS),
        [
            (c.name, c.papers, c.disagreements, c.confused_with, *values(c.agreement))
            for c in coding.classes[:_CLASSES_SHOWN]
        ],
    )
