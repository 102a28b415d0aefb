"""The accepted coding as a tidy sheet, which imports back as it was."""

from collections import defaultdict
from collections.abc import Mapping

from dileo.model import progress
from dileo.model.provenance import ACCEPTED_FROM
from dileo.model.records import Quote, Statement
from dileo.model.statements import COLUMNS, as_cells
from dileo.review.codings.codings import Codings
from dileo.review.codings.resolver import with_ends

_QUOTE_COLUMNS = ("quote", "note", "page", "quoted by")


@progress.stage("Listing the annotations")
def tidy_table(
    codings: Codings, models: Mapping[str, str]
) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """The header and the rows. `models` names the model of each model-labelled paper.

    The columns for values, quotes and models are there only if needed.
    """
    statements: set[Statement] = {a for coding in codings.all().values() for a in coding}
    statements.update(codings.values(), codings.no_answers())
    quotes: dict[Statement, list[Quote]] = defaultdict(list)
    for quote in codings.quotes():
        quotes[quote.about].append(quote)
    implied = {end for each in statements for end in with_ends(each) if end != each}
    rows = sorted(
        (*as_cells(each), *(str(cell or "") for cell in quote[1:]))
        for each in statements - (implied - quotes.keys())
        for quote in quotes.get(each) or [Quote(each)]
    )
    header = (*COLUMNS, *_QUOTE_COLUMNS)
    width = len(header) if quotes else len(COLUMNS) - (not any(row[5] for row in rows))
    if not models:
        return header[:width], [row[:width] for row in rows]
    coders = {paper: ACCEPTED_FROM + model for paper, model in models.items()}
    return (*header[:width], "coder"), [(*row[:width], coders.get(row[0], "")) for row in rows]
