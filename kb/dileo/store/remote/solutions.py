"""Getting every solution of a SELECT query, exactly, from a server that may cut or round them."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from dileo import nodes, terms
from dileo.errors import DileoError
from dileo.store import offline
from dileo.store.backend import Row
from dileo.store.remote.client import Reply
from dileo.terms import XSD, Term

_ROUNDED = (f"^^<{XSD}double>", f"^^<{XSD}float>")


class Solutions(NamedTuple):
    variables: list[str]
    rows: list[Row]


class Fetcher:
    def __init__(self) -> None:
        self._longest = 1  # a result shorter than one that the server has sent was not cut

    def fetch(self, send: Callable[[str], Reply], query: str) -> Solutions:
        prologue, body = offline.split(query)
        reply = send(query)
        variables, bindings = reply.results["head"]["vars"], reply.results["results"]["bindings"]
        rows = [tuple(_term(found.get(name)) for name in variables) for found in bindings]
        total = len(rows)
        if reply.capped or (total >= self._longest and total > 1):
            counted = send(f"{prologue}SELECT (COUNT(*) AS ?all_rows) {{ {{ {body}\n}} }}")
            total = int(counted.results["results"]["bindings"][0]["all_rows"]["value"])
        self._longest = max(self._longest, len(rows))
        rounded = reply.from_virtuoso and any(t.endswith(_ROUNDED) for row in rows for t in row)
        if total > len(rows) or rounded:
            rows = _in_pages(send, prologue, body, variables, total, size=len(rows))
        return Solutions(variables, _as_stored(rows))


def _in_pages(
    send: Callable[[str], Reply],
    prologue: str,
    body: str,
    variables: Sequence[str],
    total: int,
    size: int,
) -> list[Row]:
    """The order is given in a subquery, because Virtuoso refuses a large sorted OFFSET."""
    # Virtuoso gives six digits of a double, but all of them in its STR.
    columns = " ".join(
        f"?{name} (IF(isNumeric(?{name}), STR(?{name}), '') AS ?{name}_text)" for name in variables
    )
    ordered = f"{prologue}SELECT {columns} {{ {{ {_fully_ordered(body, variables)}\n}} }}"
    rows: list[Row] = []
    while len(rows) < total:
        page = send(f"{ordered} LIMIT {size} OFFSET {len(rows)}").results["results"]["bindings"]
        if not page:
            raise DileoError(f"the server gave only {len(rows):,} of {total:,} rows")
        rows += [
            tuple(_term(found.get(name), found.get(f"{name}_text")) for name in variables)
            for found in page
        ]
    return rows


def _fully_ordered(body: str, variables: Sequence[str]) -> str:
    """The query with every variable as a last sort key, so that its pages cannot overlap."""
    code = "".join(token for token in offline.tokens(body) if not token.startswith("#"))
    pattern, _, modifiers = code.rpartition("}")
    limit = re.search(r"(?i)(\s*(?<![\w?$:])(limit|offset)\s+\d+)*\s*$", modifiers)
    end = limit.start() if limit else len(modifiers)
    order = "" if re.search(r"(?i)\border\s+by\b", modifiers) else "ORDER BY"
    keys = " ".join(f"?{name}" for name in variables)
    return f"{pattern}}}{modifiers[:end]} {order} {keys} {modifiers[end:]}"


def _term(binding: Mapping[str, str] | None, exact: Mapping[str, str] | None = None) -> Term:
    if binding is None:
        return ""
    if binding["type"] == "uri":
        return f"<{binding['value']}>"
    if binding["type"] == "bnode":
        return "_:b" + binding["value"].encode().hex()
    content = (exact and exact["value"]) or binding["value"]
    return terms.text(content, lang=binding.get("xml:lang"), datatype=binding.get("datatype"))


def _as_stored(rows: list[Row]) -> list[Row]:
    """Servers spell values in their own ways, such as 1 for true; use the embedded store's."""
    spelling = nodes.stored_spellings(term for row in rows for term in row)
    return [tuple(spelling.get(term, term) for term in row) for row in rows] if spelling else rows
