"""Running the user's SPARQL."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Set
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import dileo_queries
from dileo.analysis.answer import Answer
from dileo.analysis.query_terms import visible, with_blank_node_tests
from dileo.analysis.run_ids import run_iri
from dileo.core.store import offline, syntax, workers
from dileo.core.store.snapshot import answer_at
from dileo.core.view import View
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import limits, nodes, terms
from dileo.model.errors import DileoError
from dileo.model.request import Request
from dileo.model.terms import XSD, Term
from dileo.model.vocabulary import PREFIXES, paper_iri
from dileo_ontology import UnknownTermError
from dileo_queries import Query

if TYPE_CHECKING:
    import rdflib

    from dileo.analysis.inferred_views import InferredViews


class Queries:
    def __init__(
        self, workspace: Workspace, papers: Papers, excluded: Callable[[], Set[str]]
    ) -> None:
        self._excluded = excluded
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
        declared = syntax.masked(text)
        missing = (
            item
            for item in used
            if not re.search(rf"(?i:prefix)\s*{re.escape(item[0])}:", declared)
        )
        return "".join(f"PREFIX {name}: <{base}>\n" for name, base in missing) + text

    def graph(self, name: Term) -> rdflib.Graph:
        """A copy of one graph, with the predefined prefixes bound."""
        import rdflib

        triples = nodes.ntriples(self._workspace.db.quads(name))
        graph = rdflib.Graph(bind_namespaces="core")
        for prefix, base in self.prefixes().items():
            graph.bind(prefix, base)
        return graph.parse(data=triples, format="nt")

    def has_graph(self, graph: Term) -> bool:
        return self._workspace.db.has_match("?s ?p ?o", graph)

    def run(self, query: str | Path, /, *, inferred: bool = False, **parameters: object) -> Answer:
        """Run SPARQL text, a file or a shipped query.

        Args:
            query: The text, the file, or a shipped query's name.
            inferred: Whether it also sees the types, links and subclasses that follow.
            parameters: The value of each `$name` in the query.
        """
        return self.ask(Request(self._bound(find(query), parameters)), inferred=inferred)

    def ask(self, request: Request, *, inferred: bool = False) -> Answer:
        """Run SPARQL text, with a choice of format, dataset and time limit.

        Args:
            request: The text and those choices.
            inferred: Whether it also sees the types, links and subclasses that follow.
        """
        text = dileo_queries.with_counting_rule(request.text, self._counting_rule)
        request = replace(request, text=self.prologue() + text)
        with offline.explained(request.text, "query"):
            view = None
            if inferred or dileo_queries.counts_inferred(request.text):
                offline.check_syntax(request.text)
                views, seen = self._inferred_views, visible(request.text)
                view = views.of_everything(seen) if inferred else views.of_annotations(seen)
            if view is None:
                return Answer(*self.answer(request))
            request = replace(request, text=with_blank_node_tests(request.text))
            answer = workers.call(request.seconds, answer_at, str(view.copy.path), request)
            return Answer(*answer, inferred=frozenset(map(terms.value, view.terms)))

    def answer(self, request: Request) -> tuple[str, bytes]:
        """The same, for text that declares its prefixes, and with the store's own errors.

        Args:
            request: The text, and the choice of format, dataset and time limit.
        """
        request = replace(request, text=with_blank_node_tests(request.text))
        if view := self._current_view():
            return workers.call(request.seconds, answer_at, view.path, request)
        return self._workspace.db.answer(request)

    def stop(self) -> None:
        """As a server stops: end the queries that have a time limit, and refuse any more."""
        workers.stop()

    @cached_property
    def _inferred_views(self) -> InferredViews:
        from dileo.analysis.inferred_views import InferredViews

        return InferredViews(self._workspace)

    def _counting_rule(self) -> str:
        if not (papers := " ".join(sorted(map(paper_iri, self._excluded())))):
            return ""
        if not self._workspace.db.backend.shared:
            return f"MINUS {{ VALUES ?paper {{ {papers} }} }}"
        # Virtuoso cannot compile that, nor a long NOT IN.
        return f'FILTER (!CONTAINS({terms.text(papers)}, CONCAT("<", STR(?paper), ">")))'

    def _current_view(self) -> View | None:
        if self._workspace.db.backend.shared:
            return None
        if (view := self._view) and view.is_current():
            return view
        with self._workspace.session():
            if not (self._view and self._view.is_current()):
                try:
                    self._view = View(self._workspace)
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
                return terms.iri(self._workspace.ontology.find_any_class(text).iri)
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
