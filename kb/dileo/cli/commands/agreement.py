from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from dileo.cli import output
from dileo.errors import DileoError

if TYPE_CHECKING:
    from dileo.adjudication.agreement import CodingAgreement

_CLASSES_SHOWN = 10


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
        if names:
            _check(names, {*study.screening.raters(), *study.adjudication.coders()})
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


def _check(names: list[str], known: set[str]) -> None:
    for name in names:
        if name.casefold() not in map(str.casefold, known):
            listed = ", ".join(sorted(known)) or "none"
            raise DileoError(f"no rater or coder is named {name!r}; the study has {listed}")


def _show_coding(coding: CodingAgreement) -> None:
    from dileo.cli.agreement_tables import HEADINGS, values

    output.say(f"\nCoding: {coding.papers} papers, by {', '.join(coding.coders)}\n")
    facets = {**coding.facets, "All classes": coding.overall}
    output.table(("Facet", *HEADINGS), [(name, *values(found)) for name, found in facets.items()])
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
