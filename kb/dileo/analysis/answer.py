"""The answer to a query, in the forms that programs want."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dileo.core.store.backend import answer_from
from dileo.model.errors import DileoError
from dileo.model.notebook import data_frame
from dileo.model.prose import counted, some
from dileo.model.request import Request
from dileo.model.terms import XSD

if TYPE_CHECKING:
    import rdflib
    from pandas import DataFrame


Value = str | int | float | bool | None


@dataclass(frozen=True)
class Answer:
    """SPARQL JSON results; for CONSTRUCT and DESCRIBE, N-Triples."""

    media_type: str
    body: bytes
    inferred: frozenset[str] = frozenset()  # classes and properties counted partly by inference

    def __len__(self) -> int:
        return len(self.rows)

    def __bool__(self) -> bool:
        """An ASK query's answer, or whether there is any row."""
        return bool(self.json.get("boolean", self.rows))

    def __iter__(self) -> Iterator[tuple[Value, ...]]:
        return iter(self.rows)

    def __repr__(self) -> str:
        return f"<Answer: {counted(len(self), 'row')} of {some(self.variables)}>"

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

    def to_frame(self) -> DataFrame:
        """The rows as a pandas frame, with a column for each variable."""
        return data_frame(self.variables, self.rows)

    def graph(self) -> rdflib.Graph:
        """The answer to a CONSTRUCT or DESCRIBE query, as an rdflib graph."""
        import rdflib

        if not self.is_graph:
            raise DileoError("only CONSTRUCT and DESCRIBE give a graph")
        return rdflib.Graph().parse(data=self.body, format="nt")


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
