"""The accepted coding as a tidy sheet, which imports back as it was."""

from collections import defaultdict

from dileo.model.records import Quote, Statement
from dileo.model.statements import COLUMNS, as_cells
from dileo.review.codings.codings import Codings
from dileo.review.codings.resolver import with_ends

_QUOTE_COLUMNS = ("quote", "note", "page", "quoted by")


def tidy_table(codings: Codings) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """The header and the rows. The columns for values and quotes are there only if needed."""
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
    return header[:width], [row[:width] for row in rows]
