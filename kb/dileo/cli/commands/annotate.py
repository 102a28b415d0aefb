from __future__ import annotations

from typing import TYPE_CHECKING

import click

from dileo.cli import output

if TYPE_CHECKING:
    from dileo.model.records import Statement


# A negative number is a value, and no option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("paper")
@click.argument("terms", metavar="[CLASS [PROPERTY OBJECT|VALUE] | FIELD VALUE]", nargs=-1)
@click.option("--quote", metavar="TEXT", help="The paper's words that support it.")
@click.option("--note", metavar="TEXT", help="A note of your own on it.")
@click.option(
    "--page", type=click.IntRange(1), help="The quote's page, if the text is not attached."
)
@click.option("--remove", is_flag=True, help="Remove it with all on it; or only a quote or note.")
@click.option("--coder", metavar="NAME", help="Work on this coder's own coding.")
@click.option("--group", metavar="NAME", help="One of the paper's several experiments, say.")
@click.option("--by", metavar="NAME", help="Who makes the change, for the record.")
@output.json_option
def command(
    paper: str,
    terms: tuple[str, ...],
    quote: str | None,
    note: str | None,
    page: int | None,
    remove: bool,
    coder: str | None,
    group: str | None,
    by: str | None,
) -> None:
    """Show PAPER's classes, links, values and quotes, or add or remove one.

    CLASS PROPERTY OBJECT links two classes, and CLASS PROPERTY VALUE gives the class a value.
    FIELD VALUE is a value of the paper itself. A facet or field followed by "not reported" or
    "nothing applies" records that.
    """
    from dileo.model.records import Quote
    from dileo.model.statements import COLUMNS, as_cells, as_dict, quoted, reading_order

    for option in (term for term in (paper, *terms) if term[:2] == "--" and term[2:3].isalpha()):
        raise click.NoSuchOption(option)
    if len(terms) > 3 or (not terms and (remove or quote or note)):
        raise click.UsageError("give a class, or a subject, a property and an object or value")
    study = output.current_study()
    [paper] = study.papers.resolve([paper])
    if terms:
        statement = _statement(paper, terms, group)
        record = Quote(statement, quote, note, page) if quote or note else statement
        write = study.codings.remove if remove else study.codings.add
        output.problems(write([record], coder, by))
    elif coder and coder.strip() and not study.people.is_person(coder):
        coder = min(study.people.find([coder]))
    coding = sorted(study.codings.statements([paper], coder).get(paper, ()), key=reading_order)
    quotes = study.codings.quotes(coder, [paper])
    rows = [(each, [q for q in quotes if q.about == each]) for each in coding]
    cells = ((*as_cells(each)[1:], " ".join(map(quoted, found))) for each, found in rows)
    output.listing([as_dict(*row) for row in rows], (*COLUMNS[1:], "quotes"), cells)


def _statement(paper: str, terms: tuple[str, ...], group: str | None) -> Statement:
    from dileo.model.answers import no_answer_reason
    from dileo.model.records import Annotation, NoAnswer, Value
    from dileo_ontology import UnknownTermError

    if len(terms) != 2:
        link, end = terms[1:] or (None, None)
        return Annotation(paper, terms[0], link, end, group)
    if reason := no_answer_reason(terms[1]):
        return NoAnswer(paper, terms[0], reason)
    try:
        output.current_study().ontology.find_property(terms[0])
    except UnknownTermError as error:
        raise click.UsageError(f"two terms are a field and its value, but {error}") from error
    return Value(paper, None, *terms)
