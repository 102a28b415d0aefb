"""Running the user's SPARQL."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import dileo_queries
from dileo.analysis.run_ids import run_iri
from dileo.core.store import offline, workers
from dileo.core.store.backend import Request, answer_from
from dileo.core.store.embedded import EmbeddedStore
from dileo.core.store.snapshot import answer_at
from dileo.core.view import View
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import limits, terms
from dileo.model.errors import DileoError
from dileo.model.terms import XSD, Term
from dileo.model.vocabulary import PREFIXES, paper_iri
from dileo_ontology import UnknownTermError
from dileo_queries import Query

if TYPE_CHECKING:
    import rdflib


Value = str | int | float | bool | None


@dataclass(frozen=True)
class Answer:
    """SPARQL JSON results; for CONSTRUCT and DESCRIBE, N-Triples."""

    media_type: str
    body: bytes

    @property
    def is_graph(self) -> bool:
        return not re.search("sparql-results|csv|tab-separated", self.media_type)

    @cached_property
    def json(self) -> dict[str, Any]:
        """SPARQL 1.1 JSON results; a graph gives a solution for each triple."""
        if not self.is_graph:
            results: dict[str, Any] = json.loads(self.body)
            return results
        import pyoxigraph as ox

        store = ox.Store()
        store.load(self.body, ox.RdfFormat.N_TRIPLES)
        request = Request("SELECT ?subject ?predicate ?object { ?subject ?predicate ?object }")
        return Answer(*answer_from(store, request)).json

    @property
    def variables(self) -> list[str]:
        return ["answer"] if "boolean" in self.json else self.json["head"]["vars"]

    @cached_property
    def rows(self) -> list[tuple[Value, ...]]:
        """Numbers and booleans as such, IRIs and other literals as text, None where unbound."""
        if "boolean" in self.json:
            return [(self.json["boolean"],)]
        names, solutions = self.variables, self.json["results"]["bindings"]
        return [tuple(_value(solution.get(name)) for name in names) for solution in solutions]

    def csv(self) -> str:
        """SPARQL CSV results, in which no text runs as a spreadsheet's formula."""
        from dileo.model.spreadsheets import csv_text

        if "boolean" in self.json:
            return csv_text(self.variables, [[json.dumps(self.json["boolean"])]])
        names, solutions = self.variables, self.json["results"]["bindings"]
        return csv_text(names, ([_cell(row.get(name)) for name in names] for row in solutions))

    def graph(self) -> rdflib.Graph:
        import rdflib

        if not self.is_graph:
            raise DileoError("only CONSTRUCT and DESCRIBE give a graph")
        return rdflib.Graph().parse(data=self.body, format="nt")


class Running(NamedTuple):
    worker: workers.Worker
    view: View  # whose files must last until the query ends
    text: str

    def answer(self) -> Answer:
        with offline.explained(self.text, "query"):
            return Answer(*self.worker.result())


class Queries:
    def __init__(self, workspace: Workspace, papers: Papers) -> None:
        self._workspace = workspace
        self._papers = papers
        self._view: View | None = None

    def prefixes(self) -> dict[str, str]:
        return self._workspace.ontology.prefixes | PREFIXES

    def prologue(self) -> str:
        """The predefined prefixes, on one line."""
        return "".join(f"PREFIX {name}: <{base}> " for name, base in self.prefixes().items()) + "\n"

    def text(self, query: str | Path, /, **parameters: object) -> str:
        """A query with its parameters filled in and the prefixes that it uses declared."""
        text = self._bound(find(query), parameters)
        used = (
            item
            for item in self.prefixes().items()
            if re.search(rf"(?<!\w){re.escape(item[0])}:", text)
        )
        return "".join(f"PREFIX {name}: <{base}>\n" for name, base in used) + text

    def has_graph(self, graph: Term) -> bool:
        return self._workspace.db.has_match("?s ?p ?o", graph)

    def run(self, query: str | Path, /, **parameters: object) -> Answer:
        return self.ask(Request(self._bound(find(query), parameters)))

    def ask(self, request: Request) -> Answer:
        """Run SPARQL text, with a choice of format, dataset and time limit."""
        request = replace(request, text=self.prologue() + request.text)
        with offline.explained(request.text, "query"):
            return Answer(*self.answer(request))

    def answer(self, request: Request) -> tuple[str, bytes]:
        """The same, for text that declares its prefixes, and with the store's own errors."""
        if view := self._current_view():
            return workers.call(request.seconds, answer_at, view.path, request)
        return self._workspace.db.answer(request)

    def start(self, request: Request) -> Running | None:
        """Begin a query that has a time limit, if that needs no waiting. Otherwise `ask`."""
        if not ((view := self._view) and request.seconds and view.is_current()):
            return None
        asked = replace(request, text=view.prologue + request.text)
        worker = workers.start(request.seconds, answer_at, view.path, asked)
        return Running(worker, view, asked.text) if worker else None

    def _current_view(self) -> View | None:
        if not isinstance(self._workspace.db.backend, EmbeddedStore):
            return None
        if (view := self._view) and view.is_current():
            return view
        with self._workspace.session():
            if not (self._view and self._view.is_current()):
                try:
                    self._view = View(self._workspace, self.prologue)
                except (OSError, RuntimeError):  # the disk is full, or the folder read-only
                    self._view = None
            return self._view

    def _bound(self, query: Query, given: Mapping[str, object]) -> str:
        used = query.variables()
        for name in given:
            if name not in used:
                known = ", ".join(query.parameters) or "none; write one as $name"
                raise DileoError(f"{query.name} has no parameter {name}; its parameters: {known}")
        values = {name: p.default for name, p in query.parameters.items()} | dict(given)
        bound = {}
        for name, value in values.items():
            declared = query.parameters.get(name)
            if value is None:
                raise DileoError(f"{query.name} needs the parameter {name}, as in -p {name}=...")
            bound[name] = self._term(value, declared.kind if declared else None)
        return query.bind(bound)

    def _term(self, value: object, kind: str | None) -> Term:
        text = str(value)
        match kind:
            case "class":
                return terms.iri(self._workspace.ontology.find_class(text).iri)
            case "paper":
                return paper_iri(self._papers.get(text).id)
            case "run":
                return run_iri(self._workspace.db, text)
            case "text":
                return terms.text(text)
        if kind is None and isinstance(value, int | float):
            return terms.literal(value)
        if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text):
            return terms.text(text, datatype=XSD + ("decimal" if "." in text else "integer"))
        if kind == "number":
            raise DileoError(f"{text!r} is not a number")
        if text.startswith("<") and text.endswith(">"):
            return terms.iri(text[1:-1])
        try:
            found = self._workspace.ontology.find_class(text)
        except UnknownTermError:
            return terms.text(text)
        return terms.iri(found.iri) if found.name == text else terms.text(text)


def find(query: str | Path) -> Query:
    """A shipped query by its name, a file by its path, or else the text itself."""
    if isinstance(query, str):
        if query in dileo_queries.shipped():
            return dileo_queries.shipped()[query]
        if "{" in query or re.search(r"(?i)\bdescribe\s", query):
            return dileo_queries.parse("the query", query)
    if not Path(query).is_file():
        names = ", ".join(dileo_queries.shipped())
        raise DileoError(f"{query} is no SPARQL query, file or shipped query ({names})")
    from dileo.readers.text import read_text

    return dileo_queries.parse(str(query), read_text(Path(query), 4 * limits.QUERY_CHARACTERS))


def _cell(binding: Mapping[str, str] | None) -> str | None:
    if binding is None:
        return None
    return f"_:{binding['value']}" if binding["type"] == "bnode" else binding["value"]


def _value(binding: Mapping[str, str] | None) -> Value:
    if binding is None:
        return None
    text, datatype = binding["value"], binding.get("datatype", "").removeprefix(XSD)
    if datatype == "boolean":
        return text in ("true", "1")
    if datatype in ("integer", "decimal", "double", "float"):
        with contextlib.suppress(ValueError):
            return int(text) if datatype == "integer" else float(text)
    return text
