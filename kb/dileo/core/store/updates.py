"""Finding out what a SPARQL update would change, without running it on the study.

Every operation is taken as a SELECT, and templates to fill in from its rows.
"""

import contextlib
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from dileo.core.store import backend, offline, syntax
from dileo.core.store.backend import Row
from dileo.core.store.syntax import NAME
from dileo.core.store.template import Template, variables_in
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import DileoError
from dileo.model.terms import DEFAULT, Quad
from dileo.model.vocabulary import BLANKS

_BLOCK = r"\{ *\}"
_MODIFY = re.compile(
    rf"(?i)\s*(?:with\s*(?P<with>{NAME})\s*)?"
    rf"(?:delete\s*(?:data\s*)?(?P<delete>{_BLOCK})\s*|(?P<pattern>delete\s*))?"
    rf"(?:insert\s*(?:data\s*)?(?P<insert>{_BLOCK})\s*)?"
    rf"(?P<using>(?:using\s*(?:named\s*)?{NAME}\s*)*)(?:where\s*(?P<where>{_BLOCK})\s*)?"
)
_GRAPH = rf"(?:graph\s*)?({NAME})|(default|named|all)"
_MANAGE = re.compile(
    rf"(?i)\s*(create|clear|drop|add|copy|move)\s*(?:silent\s*)?(?:{_GRAPH})"
    rf"(?:\s*to\s*(?:{_GRAPH}))?\s*"
)
_UNCLEAR = "the parts of this update cannot be told apart; put spaces around each <"


class Step(NamedTuple):
    select: str | None  # None if it reads nothing
    delete: Template
    insert: Template


def steps(update: str, using: Sequence[str]) -> list[Step]:
    """`using` is USING clauses for every WHERE."""
    return [_step(prologue, operation, using) for prologue, operation in _operations(update)]


def needs_copy(steps: Sequence[Step]) -> bool:
    """Whether it reads what it has itself written, or could not be asked for a page at a time."""
    selects = [step.select or "" for step in steps]
    return any(selects[1:]) or any(map(syntax.is_random, selects))


def effect(steps: Sequence[Step], answer: bytes) -> Change:
    """What is removed and added, given the TSV answer to the first step's SELECT, if it has one."""
    change = Change()
    rows = backend.rows(ox.parse_query_results(answer, ox.QueryResultsFormat.TSV)) if answer else []
    for step in steps:
        _take(step, rows if step.select else [("",)], change)
    return change


def effect_on_copy(steps: Sequence[Step], folder: Path) -> Change:
    """The same, for any steps; they are carried out on a private copy of the store."""
    store, change = ox.Store(folder), Change()
    try:
        for step in steps:
            offline.check_query(step.select or "")
            rows = backend.rows(store.query(step.select)) if step.select else [("",)]
            removed, added = map(backend.data_block, _take(step, rows, change))
            store.update(f"DELETE DATA {removed}; INSERT DATA {added}")
    finally:
        del store  # there is no close(), and a traceback would keep it open
    return change


def _take(step: Step, rows: Sequence[Row], change: Change) -> tuple[set[Quad], set[Quad]]:
    added = set(_named(step.insert.filled(rows)))
    removed = set(_named(step.delete.filled(rows))) - added
    for quad in removed:
        change.added.pop(quad, None)
    change.removed |= removed
    change.removed -= added
    change.added.update(dict.fromkeys(sorted(added), ""))
    return removed, added


def _named(quads: Iterable[Quad]) -> Iterator[Quad]:
    """A new blank node gets an IRI."""
    scope = f"{BLANKS}b{uuid.uuid4().hex[:8]}"
    for quad in quads:
        s, p, o, graph = (f"{scope}{term[2:]}>" if term[:1] == "_" else term for term in quad)
        yield s, p, o, graph


def _operations(update: str) -> Iterator[tuple[str, str]]:
    """Each with its prologue, and well formed. The parser takes a PREFIX only at the start."""
    declared: list[str] = []
    for part in re.finditer(r"(?:^|(?<=;))[^;]*", syntax.outline(update)):
        text = update[part.start() : part.end()]
        earlier = " ".join(declared)
        try:
            _check(f"{earlier} {text}")
        except SyntaxError:  # again in its place, for the error's line and column
            _check(earlier + re.sub(r"[^\n]", " ", update[: part.start()]) + text)
            raise
        own, operation = syntax.split(text)
        declared = [line for line in declared if line not in own] + own
        yield " ".join(declared), operation


def _check(update: str) -> None:
    with contextlib.suppress(RuntimeError):  # it names a graph that an empty store lacks
        offline.run_on_empty_store(update)


def _step(prologue: str, operation: str, using: Sequence[str]) -> Step:
    outline = syntax.outline(operation)
    if match := _MANAGE.fullmatch(outline):
        return _step(prologue, _as_modify(operation, match), ())
    if not (match := _MODIFY.fullmatch(outline)):
        raise DileoError(_UNCLEAR)
    part = {name: operation[slice(*match.span(name))] for name in match.groupdict()}
    if using and (part["using"] or part["with"]):
        raise SyntaxError("give the dataset in the update or as parameters, not both")
    where, dataset = part["where"], " ".join(using) or part["using"]
    graph = syntax.resolved(prologue, [part["with"]])[0] if part["with"] else DEFAULT
    blocks = (where if part["pattern"] else part["delete"]) or "{}", part["insert"] or "{}"
    if graph and not dataset:  # WITH leaves the named graphs in view, and FROM would not
        if syntax.keyword(where, "graph"):
            where = f"{{ GRAPH {graph} {where} }}"
        else:
            dataset = f"USING {graph}"
    variables = variables_in(*blocks)
    select = f"{prologue}\nSELECT {' '.join(variables)} {_as_from(dataset)} {where}"
    delete, insert = (Template.parse(prologue, block, variables, graph) for block in blocks)
    return Step(select if where else None, delete, insert)


def _as_from(using: str) -> str:
    clauses = re.finditer(rf"(?i)using\s*((?:named\s*)?{NAME})", syntax.masked(using))
    return " ".join(f"FROM {using[slice(*clause.span(1))]}" for clause in clauses)


def _as_modify(operation: str, match: re.Match[str]) -> str:
    """CREATE, CLEAR, DROP, ADD, COPY or MOVE, for a store that keeps no empty graph."""
    verb, scope = match[1].lower(), (match[3] or "").lower()
    source, target = (operation[slice(*match.span(group))] for group in (2, 4))
    if verb == "create":
        return ""
    first = terms.in_graph("?g" if scope == "named" else source, "?s ?p ?o")
    second = terms.in_graph("?g" if scope == "all" else target, "?s2 ?p2 ?o2")
    deleted = {"add": [], "copy": [second], "move": [first, second]}.get(
        verb, [first, second] if scope == "all" else [first]
    )
    inserted = "" if verb in ("clear", "drop") else terms.in_graph(target, "?s ?p ?o")
    where = " UNION ".join(f"{{ {pattern} }}" for pattern in dict.fromkeys((first, *deleted)))
    return f"DELETE {{ {' . '.join(deleted)} }} INSERT {{ {inserted} }} WHERE {{ {where} }}"
