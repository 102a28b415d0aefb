"""Reading a study's store, and the records that the store keeps about itself."""

import itertools
import threading
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from dileo.core.store.backend import Backend, Row
from dileo.model import nodes, terms
from dileo.model.request import Request
from dileo.model.terms import DEFAULT, Quad, Term, Triple
from dileo.model.vocabulary import (
    BLANKS,
    DS,
    FORMAT,
    ONTOLOGY_GRAPH,
    OURS,
    PAPERS,
    PREFIXES,
    PREVIOUS_ONTOLOGY_GRAPH,
    PRIVATE_GRAPHS,
    RUNS,
    STATE_GRAPH,
    SUGGESTIONS_GRAPH,
    holds_annotations,
    mint,
    paper_id,
    paper_iri,
)
from dileo_ontology import Ontology

_STATE = mint("state", "study")
_PROLOGUE = "".join(f"PREFIX {prefix}: <{base}> " for prefix, base in PREFIXES.items())
_VALUES_IN_A_QUERY = 500  # from about 1,000, pyoxigraph scans instead of looking each one up
_QUERIES_AT_ONCE = 3
_LOGGED_REVISIONS = 500
_FEW_PAPERS = 500


class Database:
    """The store as the study's parts see it: always in step with the study's files.

    `catch_up` is called at the start of each session, and `sources` differs whenever it has work.
    """

    def __init__(
        self, backend: Backend, catch_up: Callable[[], None], sources: Callable[[], str]
    ) -> None:
        self.backend = backend
        self._catch_up, self._sources = catch_up, sources
        self._thread = threading.local()
        self._in_step = ""

    @contextmanager
    def session(self) -> Iterator[None]:
        """Hold the store, so that nobody else writes between the reads and writes inside."""
        if getattr(self._thread, "in_session", False):
            yield
            return
        with self.backend.lock():
            self._thread.in_session = True
            try:
                self._catch_up()
                yield
            finally:
                self._thread.in_session = False

    def stamp(self) -> str:
        """A value that differs after every write, sync or edit. It waits for nobody."""
        return self._sources() + self.backend.stamp()

    def select(self, query: str) -> list[Row]:
        with self.session():
            return self.backend.select(_PROLOGUE + query)

    def select_all(self, queries: Iterable[str]) -> Iterator[list[Row]]:
        """The results of several large queries, in order. The store's work needs no GIL."""
        with self.session(), ThreadPoolExecutor(_QUERIES_AT_ONCE) as pool:
            running: deque[Future[list[Row]]] = deque()
            for query in queries:
                running.append(pool.submit(self.backend.select, _PROLOGUE + query))
                if len(running) > _QUERIES_AT_ONCE:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()

    def answer(self, request: Request) -> tuple[str, bytes]:
        """A user's query. While nothing changes, this does not wait for the lock."""
        if self._in_step != (now := self.stamp()):
            with self.session():
                self._in_step = now
        return self.backend.answer(request)

    def select_each(self, query: str, values: Iterable[Term]) -> list[Row]:
        """Run a query that has `%s` inside a VALUES block, for any number of values."""
        values = list(values)
        found: list[Row] = []
        with self.session():
            for start in range(0, len(values), _VALUES_IN_A_QUERY):
                chunk = " ".join(values[start : start + _VALUES_IN_A_QUERY])
                found += self.select(query.replace("%s", chunk, 1))
        return found

    def describe(self, subjects: Iterable[Term], graph: Term = DEFAULT) -> list[Quad]:
        pattern = terms.in_graph(graph, "VALUES ?s { %s } ?s ?p ?o")
        rows = self.select_each(f"SELECT ?s ?p ?o {{ {pattern} }}", subjects)
        return [(s, p, o, graph) for s, p, o in rows]

    def mentions(self, objects: Iterable[Term], graph: Term = DEFAULT) -> list[Quad]:
        pattern = terms.in_graph(graph, "VALUES ?o { %s } ?s ?p ?o")
        rows = self.select_each(f"SELECT ?s ?p ?o {{ {pattern} }}", objects)
        return [(s, p, o, graph) for s, p, o in rows]

    def quads(self, graph: Term) -> list[Quad]:
        rows = self.select(f"SELECT ?s ?p ?o {{ {terms.in_graph(graph, '?s ?p ?o')} }}")
        return [(s, p, o, graph) for s, p, o in rows]

    def predicates(self, graph: Term) -> list[Term]:
        rows = self.select(f"SELECT DISTINCT ?p {{ {terms.in_graph(graph, '?s ?p ?o')} }}")
        return [p for (p,) in rows]

    def graphs(self) -> list[Term]:
        """The study's named graphs that hold something, without the store's own."""
        with self.session():
            named = (graph for graph in self.backend.graphs() if graph not in PRIVATE_GRAPHS)
            return sorted(graph for graph in named if self.has_match("?s ?p ?o", graph))

    def coding_graphs(self) -> list[Term]:
        """The default graph, and every other that may hold annotations."""
        return [DEFAULT, *filter(holds_annotations, self.graphs())]

    def held(self, subjects: Iterable[tuple[Term, Term]]) -> set[Quad]:
        """All that is stored of some subjects, each given with its graph."""
        by_graph = defaultdict(set)
        for subject, graph in subjects:
            by_graph[graph].add(subject)
        return {quad for graph, wanted in by_graph.items() for quad in self.describe(wanted, graph)}

    def has_match(self, pattern: str, graph: Term = DEFAULT) -> bool:
        return bool(self.select(f"SELECT (1 AS ?n) {{ {terms.in_graph(graph, pattern)} }} LIMIT 1"))

    def paper_count(self) -> int:
        return int(terms.value(self.select("SELECT (COUNT(*) AS ?n) { ?s a ds:Paper }")[0][0]))

    def state(self) -> dict[Term, str]:
        return {p: terms.value(o) for _, p, o, _ in self.describe([_STATE], STATE_GRAPH)}

    def revision(self) -> str:
        """A value that differs after every write."""
        return self.state()[DS.revision]

    def data_revision(self) -> str:
        """A value that differs after every write to the default graph, other than of a run."""
        return self.state()[DS.dataRevision]

    def run_revision(self, run: Term) -> str:
        """A value that differs after every write to a run."""
        return "".join(quad[2] for quad in self.describe([_run_entry(run)], STATE_GRAPH))

    def changed_since(self, revision: str) -> set[str] | None:
        """The papers touched after `revision`; None if that is unknown, or nearly all of them."""
        with self.session():
            first, last = _number(revision), _number(self.revision())
            if not 0 <= last - first < _LOGGED_REVISIONS:
                return None
            log = self.describe(map(_log_entry, range(first, last + 1)), STATE_GRAPH)
        if (_log_entry(first), DS.revision, terms.text(revision), STATE_GRAPH) not in log:
            return None
        touched = {o for s, p, o, _ in log if p == DS.touched and s != _log_entry(first)}
        return None if _STATE in touched else {paper_id(paper) or "" for paper in touched}

    def ontology_triples(self) -> set[Triple]:
        """The part of the default graph that is the ontology, as its blank nodes are named here."""
        return {quad[:3] for quad in self.quads(ONTOLOGY_GRAPH)}

    def previous_ontology(self) -> str | None:
        """The last ontology under which the study was valid, if the file has been edited since."""
        quads = self.quads(PREVIOUS_ONTOLOGY_GRAPH)
        return nodes.ntriples(quads) or None

    def record(self, state: Mapping[Term, str]) -> None:
        """Update the store's own records, and nothing else."""
        with self.session():
            self.backend.apply(*self._state_change(state))

    def write(
        self,
        added: Collection[Quad],
        removed: Collection[Quad],
        state: Mapping[Term, str],
        private: Collection[Quad] = (),
    ) -> None:
        """Change the store alone, and log the papers concerned. Parts call `Workspace.commit`."""
        most = _FEW_PAPERS
        if len(added) + len(removed) > most:  # past a tenth, a cache is sooner built again
            most = max(most, self.paper_count() // 10)
        papers = _papers_touched(itertools.chain(added, removed), most)
        data = any(
            not g and not s.startswith(RUNS) for s, _, _, g in itertools.chain(added, removed)
        )
        of_runs = {quad[0] for quad in itertools.chain(added, removed) if quad[0].startswith(RUNS)}
        runs = set(map(_run_entry, of_runs))
        with self.session():
            before = self.state()
            number = _number(before.get(DS.revision, "0")) + 1
            revision = f"{number}-{uuid.uuid4().hex[:12]}"
            state = {**state, DS.revision: revision}
            if data or DS.dataRevision not in before:
                state[DS.dataRevision] = revision
            new, old = self._state_change(state)
            touched = [_STATE] if papers is None else map(paper_iri, papers)
            new += [(_log_entry(number), DS.touched, paper, STATE_GRAPH) for paper in touched]
            entries = (_log_entry(number), *runs)
            new += [(entry, DS.revision, terms.text(revision), STATE_GRAPH) for entry in entries]
            old += self.describe([_log_entry(number - _LOGGED_REVISIONS), *runs], STATE_GRAPH)
            self.backend.apply([*added, *private, *new], [*removed, *old])

    def _state_change(self, state: Mapping[Term, str]) -> tuple[list[Quad], list[Quad]]:
        new = [(_STATE, key, terms.text(value), STATE_GRAPH) for key, value in state.items()]
        return new, [quad for quad in self.describe([_STATE], STATE_GRAPH) if quad[1] in state]

    def replace_ontology(
        self, ontology: Ontology, before: Callable[[Collection[Triple]], set[Triple]]
    ) -> None:
        """The ontology is in the default graph for queries; a named copy says which part it is.

        `before` gives a new store the ontology that came before this one.
        """
        old, new = self.ontology_triples(), nodes.ontology_triples(ontology)
        added = _copies(new, DEFAULT, ONTOLOGY_GRAPH)
        removed = _copies(old, DEFAULT, ONTOLOGY_GRAPH)
        state = {DS.formatVersion: str(FORMAT), DS.ontologyDigest: ontology.digest}
        if not old:
            added += _copies(before(new), PREVIOUS_ONTOLOGY_GRAPH)
        elif self.state().get(DS.validUnder):
            added += _copies(old, PREVIOUS_ONTOLOGY_GRAPH)
            removed += self.quads(PREVIOUS_ONTOLOGY_GRAPH)
            state[DS.validUnder] = ""
        self.write(added, removed, state)


def _papers_touched(quads: Iterable[Quad], most: int) -> set[str] | None:
    """None where they are many, or cannot be told from the IRIs, as with the user's own."""
    papers: set[str] = set()
    for s, _, o, graph in quads:
        if s.startswith(RUNS) or graph == SUGGESTIONS_GRAPH:
            continue
        if not s.startswith(OURS) or s.startswith(BLANKS) or len(papers) > most:
            return None
        papers.update(paper_id(term) or "" for term in (s, o) if term.startswith(PAPERS))
    return papers


def _copies(triples: Collection[Triple], *graphs: Term) -> list[Quad]:
    return [(*triple, graph) for graph in graphs for triple in triples]


def writes_between(earlier: str, later: str) -> int:
    return _number(later) - _number(earlier)


def _number(revision: str) -> int:
    number = revision.partition("-")[0]
    return int(number) if number.isdigit() else -_LOGGED_REVISIONS


def _run_entry(part: Term) -> Term:
    return mint("state", "run", part[len(RUNS) : -1].partition("/")[0])


def _log_entry(number: int) -> Term:
    return mint("state", "change", str(number))
