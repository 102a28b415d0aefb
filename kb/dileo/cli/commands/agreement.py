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
@click.option("--order", metavar="RATING,...", help="SHEET's ratings from lowest to highest.")
@click.option("--worksheet", metavar="NAME", help="The worksheet of SHEET to read.")
@click.option("--stage", default="abstract", help="The study's screening: abstract, or full-text.")
@output.json_option
def command(
    sheet: Path | None, raters: str | None, order: str | None, worksheet: str | None, stage: str
) -> None:
    """Measure how far raters agree: in SHEET, or in the study's screening and coding.

    SHEET has a row for each item: its id, then a column for each rater. Numbers, ratings
    with an --order and cells with several labels also get coefficients that credit a near miss.
    """
    names = [name.strip() for name in (raters or "").split(",") if name.strip()]
    if sheet:
        _of_sheet(sheet, names, order.split(",") if order else [], worksheet)
    elif order or worksheet:
        raise click.UsageError("--order and --worksheet are for a SHEET")
    else:
        _of_study(names, stage)


def _of_sheet(sheet: Path, names: list[str], order: list[str], worksheet: str | None) -> None:
    from dileo.cli.agreement_tables import show
    from dileo.readers.ratings import read_ratings
    from dileo.readers.tables import read_table
    from dileo_mining.agreement import agreement

    table = read_table(sheet, worksheet)
    if table.worksheet and not worksheet:
        output.note(f"The worksheet {table.worksheet!r} is read; --worksheet chooses another.")
    ratings = read_ratings(table, names)
    output.problems(ratings.warnings)
    result = agreement(ratings.values(), ratings.raters, ratings.scale(order))
    if output.wants_json():
        output.print_json(result)
    else:
        show(result)


def _of_study(names: list[str], stage: str) -> None:
    from dileo.cli.agreement_tables import show

    study = output.current_study()
    with study.session():
        screening = study.screening.agreement(names or None, stage)
        coding = study.adjudication.agreement(names or None)
    if output.wants_json():
        subject = "screening" if screening.items or not coding.papers else "coding"
        first = screening if subject == "screening" else coding.overall
        fields = {name: getattr(first, name) for name in first.__dataclass_fields__}
        output.print_json({"subject": subject, **fields, "coding": coding})
        return
    if screening.items:
        output.say(f"Screening by {stage.replace('-', ' ')}\n")
        show(screening)
    if coding.papers:
        _show_coding(coding)
    if not (screening.items or coding.papers):
        output.say("No paper has been screened or coded by two people yet.")


def _show_coding(coding: CodingAgreement) -> None:
    from dileo.cli.agreement_tables import HEADINGS, value, values

    output.say(f"\nCoding: {counted(coding.papers, 'paper')}, by {', '.join(coding.coders)}\n")
    facets = {**coding.facets, "All classes": coding.overall}
    rows = [(name, *values(found), value(found.alpha_masi)) for name, found in facets.items()]
    output.table(("Facet", *HEADINGS, "MASI alpha"), rows)
    if coding.fields:
        output.say()
        output.table(
            ("Field", "Papers", *HEADINGS, "Ordinal alpha", "Interval alpha"),
            [
                (name, f.items, *values(f), value(f.alpha_ordinal), value(f.alpha_interval))
                for name, f in coding.fields.items()
            ],
        )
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
