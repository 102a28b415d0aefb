"""A statement as the cells of a tidy sheet's row, and in words."""

from collections.abc import Sequence

from dileo.model.answers import no_answer_reason
from dileo.model.fields import shown
from dileo.model.records import Annotation, NoAnswer, Quote, Statement, Value

COLUMNS = ("paper", "subject", "property", "object", "group", "value")
DIFFERENCE_COLUMNS = ("quotes", "coded by", "missed by", "accepted now", "keep")


def as_cells(statement: Statement) -> tuple[str, ...]:
    """Under COLUMNS. A no-answer has its facet or field as the subject, and its reason as value."""
    if isinstance(statement, NoAnswer):
        return statement.paper, statement.question, "", "", "", statement.reason
    if isinstance(statement, Value):
        paper, subject, field, value, group = statement
        return paper, subject or "", field, "", group or "", shown(value)
    return *(cell or "" for cell in statement), ""


def spelt(statement: Statement) -> str:
    _, subject, link, end, group, value = as_cells(statement)
    words = " ".join(filter(None, (subject, link, end)))
    return words + (f": {value}" if value else "") + (f" (group {group})" if group else "")


def reading_order(statement: Statement) -> tuple[object, ...]:
    """By paper: classes, links, then the answers to each field or facet together."""
    cells = as_cells(statement)
    question = cells[2] or cells[1] if cells[5] else ""
    return cells[0], question, isinstance(statement, NoAnswer), bool(cells[2]), *cells[1:]


def from_cells(cells: Sequence[str]) -> Statement:
    """Undo `as_cells`. A value stays text, for its field to read."""
    paper, subject, link, end, group, value = cells
    if value and link:
        return Value(paper, subject or None, link, value, group or None)
    if reason := no_answer_reason(value):
        return NoAnswer(paper, subject, reason)
    return Annotation(paper, subject, link or None, end or None, group or None)


def quoted(quote: Quote) -> str:
    """A quote and its note on one line, with who gave them."""
    words = (
        quote.by and f"{quote.by}:",
        quote.text and f"“{quote.text}”",
        quote.page and f"(p. {quote.page})",
        quote.note and f"[{quote.note}]",
    )
    return " ".join(" ".join(word for word in words if isinstance(word, str)).split())


def as_dict(statement: Statement, quotes: Sequence[Quote] = ()) -> dict[str, object]:
    """For JSON: an annotation's keys, with `value` and `quotes` where there are any."""
    cells = zip(COLUMNS, as_cells(statement), strict=True)
    found: dict[str, object] = {
        name: cell or None for name, cell in cells if cell or name != "value"
    }
    if isinstance(statement, Value):
        found["value"] = statement.value
    if quotes:
        found["quotes"] = [dict(zip(Quote._fields[1:], quote[1:], strict=True)) for quote in quotes]
    return found
