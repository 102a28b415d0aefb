"""Which papers a coding speaks of, and what it says of them besides classes and links."""

import hashlib
from collections.abc import Iterator

from dileo.core.paper_index import paper_index, select_of
from dileo.core.workspace import Workspace
from dileo.model import terms
from dileo.model.records import Reason
from dileo.model.terms import Term
from dileo.model.vocabulary import paper_id
from dileo.review.codings.quotes import NO_ANSWERS


class CodingIndexes:
    def __init__(self, workspace: Workspace, graph: Term) -> None:
        self._db, self._graph = workspace.db, graph
        name = hashlib.sha256(graph.encode()).hexdigest()[:16]
        self.annotated = paper_index(workspace, f"annotated-{name}", self._annotated)
        self.no_answers = paper_index(workspace, f"no-answers-{name}", self._no_answers)

    def _annotated(self, papers: set[str] | None) -> Iterator[tuple[tuple[()], str]]:
        pattern = terms.in_graph(self._graph, "%s ?paper ds:hasAnnotation ?annotation")
        rows = select_of(self._db, f"SELECT DISTINCT ?paper {{ {pattern} }}", papers)
        return (((), paper_id(paper) or "") for (paper,) in rows)

    def _no_answers(self, papers: set[str] | None) -> Iterator[tuple[tuple[str, Reason], str]]:
        for reason, predicate in NO_ANSWERS.items():
            pattern = terms.in_graph(self._graph, f"%s ?paper {predicate} ?question")
            for s, o in select_of(self._db, f"SELECT ?paper ?question {{ {pattern} }}", papers):
                if paper := paper_id(s):
                    yield (terms.value(o), reason), paper
