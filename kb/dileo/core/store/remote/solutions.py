"""Getting every solution of a SELECT query, exactly, from a server that may cut or round them."""

import contextlib
import itertools
import re
from collections.abc import Callable, Sequence

from SPARQLWrapper import XML

from dileo.core.store import syntax
from dileo.core.store.backend import Row
from dileo.core.store.remote import virtuoso
from dileo.core.store.remote.client import Client, Reply
from dileo.model import nodes, terms
from dileo.model.errors import DileoError
from dileo.model.terms import Term
from dileo.model.vocabulary import GRAPHS

NO_GRAPH = f"{GRAPHS}none>"
Send = Callable[[str], Reply]


class Fetcher:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._longest = 2  # a result shorter than one that the server has sent was not cut

    def fetch(
        self,
        query: str,
        default: Sequence[Term],
        named: Sequence[Term] = (),
        deadline: float | None = None,
    ) -> Reply:
        # With no graph listed, a server would look in all that it has.
        dataset = default or [NO_GRAPH], [*named, NO_GRAPH]

        def send(text: str) -> Reply:
            return self._client.query(text, *dataset, deadline)

        def send_for_iris(text: str) -> Reply:
            """Virtuoso writes XML thrice as fast as JSON, but spoils some literals in it."""
            with contextlib.suppress(DileoError):
                if _only_iris((reply := self._client.query(text, *dataset, deadline, XML)).rows):
                    return reply
            return send(text)

        variables, rows, capped = send(query)
        size = len(rows)
        in_doubt = capped or (size >= self._longest and not self._client.runs("Oxigraph"))
        if in_doubt and (total := _count(send, query)) > size:
            send_page = send_for_iris if _only_iris(rows) else send
            rows = _completed(send_page, query, variables, rows, total)
        self._longest = max(self._longest, size)
        typed = _typed_literals(rows)
        if self._client.runs("Virtuoso") and any(t.endswith(virtuoso.ROUNDED) for t in typed):
            rows = _with_all_digits(send, query, variables, len(rows), size)
            typed = _typed_literals(rows)
        return Reply(variables, _as_stored(rows, typed))


def _count(send: Send, query: str) -> int:
    declarations, body = syntax.split(query)
    count = f"{' '.join(declarations)} SELECT (COUNT(*) AS ?all_rows) {{ {{ {body}\n}} }}"
    return int(terms.value(send(count).rows[0][0]))


def _completed(
    send: Send, query: str, variables: Sequence[str], rows: list[Row], total: int
) -> list[Row]:
    size = len(rows)
    columns = " ".join(f"?{name}" for name in variables)
    # Sorting for each page is slow. Unsorted pages are right if no row comes twice.
    if not syntax.words("order").search(syntax.outline(query)) and len(set(rows)) == size:
        rows = _pages(send, query, columns, total, size, rows)
        if len(set(rows)) == total:
            return rows
    return _pages(send, _fully_ordered(query, variables), columns, total, size)


def _with_all_digits(
    send: Send, query: str, variables: Sequence[str], total: int, size: int
) -> list[Row]:
    columns = " ".join(
        f"?{name} {virtuoso.digit_columns(f'?{name}', place)}"
        for place, name in enumerate(variables)
    )
    rows = _pages(send, _fully_ordered(query, variables), columns, total, size)
    return [tuple(map(virtuoso.exact, row[::3], row[1::3], row[2::3])) for row in rows]


def _pages(
    send: Send, query: str, columns: str, total: int, size: int, first: Sequence[Row] = ()
) -> list[Row]:
    """The query is a subquery here, because Virtuoso refuses a large sorted OFFSET."""
    declarations, body = syntax.split(query)
    if total > size and syntax.is_random(body):
        raise DileoError(f"the server gives {size:,} rows at most, and random ones cannot be paged")
    whole, rows = f"{' '.join(declarations)} SELECT {columns} {{ {{ {body}\n}} }}", list(first)
    while len(rows) < total:
        if not (page := send(f"{whole} LIMIT {size} OFFSET {len(rows)}").rows):
            raise DileoError(f"the server gave only {len(rows):,} of {total:,} rows")
        rows += page
    return rows


def _fully_ordered(query: str, variables: Sequence[str]) -> str:
    """The query with every variable as a last sort key, so that its pages cannot overlap."""
    outline = syntax.outline(query)
    after = syntax.words("limit|offset|values").search(outline)
    end = after.start() if after else len(query)
    order = "" if re.search(r"(?i)\border\s+by\b", outline) else "ORDER BY"
    return f"{query[:end]}\n{order} {' '.join(f'?{name}' for name in variables)} {query[end:]}"


def _only_iris(rows: Sequence[Row]) -> bool:
    return not any(term[:1] == '"' for row in rows for term in row)


def _typed_literals(rows: Sequence[Row]) -> list[Term]:
    distinct = set(itertools.chain.from_iterable(rows))
    return [term for term in distinct if term[:1] == '"' and term[-1] == ">"]


def _as_stored(rows: list[Row], typed: Sequence[Term]) -> list[Row]:
    """Servers spell values in their own ways, such as 1 for true; use the embedded store's."""
    plain = {term: virtuoso.undisguised(term) for term in typed}
    stored = nodes.stored_spellings(plain.values())
    other = {term: stored[plain[term]] for term in typed if stored[plain[term]] != term}
    return [tuple(map(other.get, row, row)) for row in rows] if other else rows
