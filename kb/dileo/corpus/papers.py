"""The papers of a study and their bibliographic details."""

from __future__ import annotations

import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from dileo.core.paper_index import paper_index
from dileo.core.store.database import Database
from dileo.core.workspace import Workspace
from dileo.corpus.details import FIELD_NAMES, FIELDS, as_terms, fill
from dileo.corpus.origins import Origins
from dileo.model import progress, terms
from dileo.model.arguments import several
from dileo.model.change import Change
from dileo.model.errors import DileoError, Problem
from dileo.model.notebook import Listing, data_frame
from dileo.model.prose import listed, some
from dileo.model.records import Paper, PaperRow
from dileo.model.terms import DEFAULT, Quad, Term
from dileo.model.vocabulary import (
    DCTERMS,
    DS,
    ONTOLOGY_GRAPH,
    RUNS,
    TYPE,
    paper_id,
    paper_iri,
)

if TYPE_CHECKING:
    from pandas import DataFrame

_IS_PAPER = (TYPE, DS.Paper)
_FEW = 2_000


class Papers(Listing[Paper]):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._db = workspace.db
        self.origins = Origins(workspace.db, self)
        self._years = paper_index(workspace, "years", partial(self._details, "year"))
        self._venues = paper_index(workspace, "venues", partial(self._details, "venue"))

    def __len__(self) -> int:
        return self.count()

    def __iter__(self) -> Iterator[Paper]:
        return iter(self.list())

    def __contains__(self, id: str) -> bool:
        return bool(self.existing(self.resolve([id], new=True)))

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each paper, indexed by id."""
        columns = ("id", *FIELDS)
        return data_frame(columns, map(attrgetter(*columns), self.list()), index="id")

    def ids(self) -> builtins.list[str]:
        return sorted(chain.from_iterable(self.by_year().values()))

    def by_year(self) -> dict[int | None, builtins.list[str]]:
        """Every paper's id, in order within its year."""
        return {year: ids for (year,), ids in self._years.get().items()}

    def by_venue(self) -> dict[str, builtins.list[str]]:
        return {venue: ids for (venue,), ids in self._venues.get().items() if venue}

    def _details(self, name: str, ids: set[str] | None) -> Iterator[tuple[tuple[Any], str]]:
        found = self._read([name]) if ids is None else self._read_some(ids)
        return (((details.get(name),), paper_id(s) or "") for s, details in found.items())

    def count(self) -> int:
        """How many papers the study has."""
        return self._db.paper_count()

    def list(self, fields: Iterable[str] = tuple(FIELDS)) -> builtins.list[Paper]:
        """Every paper, by id.

        Args:
            fields: The details to read. Naming only those that are needed is quicker.
        """
        return sorted(_records(self._read(several(fields))), key=attrgetter("id"))

    @progress.stage("Reading the papers")
    def _read(self, names: Sequence[str]) -> dict[Term, dict[str, Any]]:
        queries = (terms.scan(FIELDS[name]) for name in names)
        results = self._db.select_all(["SELECT ?s { ?s a ds:Paper }", *queries])
        details: dict[Term, dict[str, Any]] = {s: {} for (s,) in next(results)}
        for name, rows in zip(names, results, strict=True):
            for s, o in rows:
                if s in details:
                    fill(details[s], name, o)
        return details

    def get_many(self, ids: Iterable[str]) -> dict[str, Paper]:
        """Those of the papers that exist."""
        return {paper.id: paper for paper in _records(self._read_some(ids))}

    def _read_some(self, ids: Iterable[str]) -> dict[Term, dict[str, Any]]:
        quads = self._described(ids)
        details: dict[Term, dict[str, Any]] = {s: {} for s, p, o, _ in quads if (p, o) == _IS_PAPER}
        for s, p, o, _ in quads:
            if s in details and p in FIELD_NAMES:
                fill(details[s], FIELD_NAMES[p], o)
        return details

    def get(self, id: str) -> Paper:
        """One paper.

        Args:
            id: Its id, a former id or its DOI.
        """
        with self._db.session():
            return (self.get_many([id]) or self.get_many(self.resolve([id]))).popitem()[1]

    def resolve(self, names: Iterable[str], *, new: bool = False) -> builtins.list[str]:
        """The id of each paper, named by its id, a former id or its DOI.

        A name that is none of these is an error; with `new`, it is the id of a paper to come.
        """
        names = several(names)
        with self._db.session():
            unknown = set(names) - self.existing(names)
            ids = self.origins.resolve(unknown) if unknown else {}
        if not new and (missing := sorted(unknown - ids.keys())):
            raise DileoError(f"the study has no paper {some([repr(name) for name in missing])}")
        return [ids.get(name, name) for name in names]

    def existing(self, ids: Iterable[str]) -> set[str]:
        wanted = set(ids)
        if len(wanted) > _FEW:
            return wanted.intersection(self.ids())
        query = "SELECT ?s { VALUES ?s { %s } ?s a ds:Paper }"
        return {paper_id(s) or "" for (s,) in self._db.select_each(query, map(paper_iri, wanted))}

    def add(self, *papers: Paper) -> None:
        """Add papers, or correct the details given for ones that the study has.

        Args:
            papers: Each with its id.
        """
        change = Change()
        with self._db.session():
            _, problems = self.stage([PaperRow(paper, "") for paper in papers], change)
            self._workspace.commit(change, problems)

    def correct(self, id: str, **details: object) -> None:
        """Replace some of a paper's details. Unlike `add`, this can also take one away.

        Args:
            id: Its id, a former id or its DOI.
            details: The new value of each, such as `year=2020`; None removes the detail.
        """
        if unknown := sorted(details.keys() - FIELDS.keys()):
            raise DileoError(f"a paper has no {some(unknown)}; it has {', '.join(FIELDS)}")
        with self._db.session():
            id = self.get(id).id
            change = Change(summary=f"Correct the {listed(details)} of {id}")
            change.remove(q for q in self._described([id]) if FIELD_NAMES.get(q[1]) in details)
            for name, value in details.items():
                for term in as_terms(name, value) if value not in (None, "", (), []) else ():
                    change.add(paper_iri(id), FIELDS[name], term)
            self._workspace.commit(change)

    def remove(self, *ids: str) -> None:
        """Remove papers with all that belongs to them. Runs keep them as members, and go stale.

        Args:
            ids: Their ids or DOIs.
        """
        change = Change()
        with self._db.session():
            change.remove(self.belongings(self.resolve(ids)))
            self._workspace.commit(change)

    def belongings(self, ids: Iterable[str]) -> Iterator[Quad]:
        """Every statement, in any graph, about these papers or about what belongs to them."""
        wanted = set(ids)
        for graph in (DEFAULT, *self._db.graphs()):
            seen: set[Term] = set()
            reached = set(map(paper_iri, wanted))
            while reached:
                seen |= reached
                quads = self._db.describe(reached, graph) + self._db.mentions(reached, graph)
                quads = [quad for quad in quads if not quad[0].startswith(RUNS)]
                yield from quads
                reached = {t for s, _, o, _ in quads for t in (s, o) if paper_id(t) in wanted}
                held = {o for s, p, o, _ in quads if p == DS.hasAnnotation and s in seen}
                reached = (reached | held) - shared_individuals(self._db, graph, held, wanted)
                reached -= seen

    def stage(
        self, rows: Sequence[PaperRow], change: Change
    ) -> tuple[dict[str, str], builtins.list[Problem]]:
        """Put papers into a change, and return the id that each row's id now stands for.

        A screened row's paper is also given under its place, since files may share ids.

        A sheet's detail replaces the stored one; a bibliography's only fills a gap.
        """
        matched = self.origins.stage(rows, change)
        rows, problems = matched.rows, matched.problems
        stored: dict[tuple[Term, Term], builtins.list[Quad]] = defaultdict(list)
        for quad in self._described(self.existing(row.paper.id for row in rows)):
            stored[quad[0], quad[1]].append(quad)
        given: dict[tuple[str, str], PaperRow] = {}
        for row in rows:
            subject = _stage_identity(row.paper.id, change, row.where)
            for name, predicate in FIELDS.items():
                if (value := getattr(row.paper, name)) in (None, "", ()):
                    continue
                first = given.setdefault((row.paper.id, name), row)
                if getattr(first.paper, name) != value:
                    message = f"its {name} differs from that in {first.where}; keep one"
                    problems.append(Problem(row.where, message, paper=row.paper.id))
                    continue
                change.remove(stored.get((subject, predicate), ()))
                for term in as_terms(name, value):
                    change.add(subject, predicate, term, where=row.where)
        ids = matched.former_ids | {row.paper.id: row.paper.id for row in rows}
        return ids | matched.places, problems

    def stage_missing(self, ids: Iterable[str], change: Change) -> set[str]:
        """Put papers that are only named into a change, and return the new ones."""
        wanted = set(ids)
        missing = wanted - self.existing(wanted)
        for id in sorted(missing):
            _stage_identity(id, change, "")
        return missing

    def _described(self, ids: Iterable[str]) -> builtins.list[Quad]:
        query = "SELECT ?s ?p ?o { VALUES ?s { %s } ?s ?p ?o FILTER (?p != ds:hasAnnotation) }"
        return [(s, p, o, DEFAULT) for s, p, o in self._db.select_each(query, map(paper_iri, ids))]


def _records(details: dict[Term, dict[str, Any]]) -> Iterator[Paper]:
    return (Paper(paper_id(s) or "", **found) for s, found in details.items())


def shared_individuals(
    db: Database, graph: Term, individuals: set[Term], papers: Collection[str]
) -> set[Term]:
    """Those that another paper or the ontology holds too, as imported RDF may have it."""
    holders = (quad for quad in db.mentions(individuals, graph) if quad[1] == DS.hasAnnotation)
    found = {o for s, _, o, _ in holders if paper_id(s) not in papers}
    return found | {quad[0] for quad in db.describe(individuals, ONTOLOGY_GRAPH)}


def _stage_identity(id: str, change: Change, where: str) -> Term:
    if not id.strip():
        raise DileoError(f"{where or 'a paper'}: the paper's id is empty")
    subject = paper_iri(id)
    change.add(subject, TYPE, DS.Paper, where=where)
    change.add(subject, DCTERMS.identifier, terms.text(id), where=where)
    return subject
