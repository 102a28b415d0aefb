"""`study.papers.duplicates`: the papers that may be one, or may report one study."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from dileo.core.cache import Derived, replaced
from dileo.core.workspace import Workspace
from dileo.corpus.documents import Documents
from dileo.corpus.origins import GRAPH
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import DileoError
from dileo.model.notebook import Listing
from dileo.model.prose import counted, some
from dileo.model.provenance import stage_record
from dileo.model.records import Paper
from dileo.model.vocabulary import DS, paper_id, paper_iri
from dileo.review.connected import connected
from dileo.review.duplicates.merging import stage_merge
from dileo.review.duplicates.similarity import Duplicate, near_duplicates
from dileo.review.reports import linked_reports
from dileo.review.screening import Decision, Screening

_COMPARED = ("title", "year", "doi", "authors", "venue", "volume", "issue", "pages", "kind")


@dataclass(frozen=True, slots=True)
class Merge:
    kept: str
    dropped: str
    reason: str | None


@dataclass(frozen=True, slots=True)
class Waiting:
    pairs: int
    certain: int

    def __str__(self) -> str:
        if not self.pairs:
            return "No two papers look alike."
        pairs = counted(
            self.pairs, "pair of possible duplicates waits", "pairs of possible duplicates wait"
        )
        return f"{pairs} for a decision, {self.certain:,} certain."


class Duplicates(Listing[Duplicate]):
    def __init__(
        self, workspace: Workspace, papers: Papers, documents: Documents, screening: Screening
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._documents = documents
        self._screening = screening
        self._compared = Derived(workspace, self._read, self._read_again)
        self._found: tuple[object, builtins.list[Duplicate]] = None, []

    def __iter__(self) -> Iterator[Duplicate]:
        return iter(self.list())

    def list(self) -> builtins.list[Duplicate]:
        """The pairs that wait for a decision: the certain ones, then the likeliest."""
        pattern = terms.in_graph(GRAPH, "?decision ds:paper ?one ; ds:distinctFrom ?other")
        with self._workspace.session():
            papers, linked = self._compared.get(), self.linked()
            rows = self._workspace.db.select(f"SELECT ?one ?other {{ {pattern} }}")
        apart = {frozenset(paper_id(paper) or "" for paper in row) for row in rows}
        apart.update(frozenset(pair) for reports in linked for pair in combinations(reports, 2))
        if (found := self._found)[0] != (papers, apart):
            pairs = near_duplicates(map(papers.__getitem__, sorted(papers)), apart)
            found = self._found = (papers, apart), pairs
        return found[1].copy()

    def waiting(self) -> Waiting:
        """How many pairs `list` has, and how many of them are certain."""
        pairs = self.list()
        return Waiting(len(pairs), sum(pair.certain for pair in pairs))

    def dismiss(self, one: str, other: str, by: str | None = None) -> None:
        """Record that two papers are different, so that the pair is no longer listed.

        Args:
            one: A paper.
            other: The paper that looks like it.
            by: Who decides.
        """
        change = Change()
        with self._workspace.session():
            one, other = sorted(self._two(one, other))
            node = paper_iri(one, "distinct", other)
            change.remove(self._workspace.db.describe([node], GRAPH))
            change.summary = f"Keep {one} and {other} apart"
            details = [(DS.distinctFrom, paper_iri(other))]
            stage_record(change, node, DS.DuplicateDecision, GRAPH, by, details)
            self._workspace.commit(change)

    def link(self, main: str, *reports: str, by: str | None = None) -> None:
        """Record that papers report one study. All stay, and the study counts once.

        Args:
            main: The report through which the study counts, such as the journal article.
            reports: The others, such as a preprint and a conference version.
            by: Who decides.
        """
        change = Change()
        with self._workspace.session():
            given = {paper for report in reports for paper in self._two(main, report)}
            main = self._papers.get(main).id
            study = given.union(*(group for group in self.linked() if given.intersection(group)))
            change.summary = f"Link {some(sorted(study - {main}))} to {main}"
            self._stage_links(change, study, main, study, by)
            self._workspace.commit(change)

    def unlink(self, report: str, by: str | None = None) -> None:
        """Make a linked report a study of its own again.

        Args:
            report: The paper. Its study's other reports stay linked.
            by: Who decides.
        """
        change = Change()
        with self._workspace.session():
            report = self._papers.get(report).id
            study = next((group for group in self.linked() if report in group), None)
            if study is None:
                raise DileoError(f"{report!r} is linked to no other report")
            rest = [paper for paper in study if paper != report]
            change.summary = f"Unlink {report}"
            self._stage_links(change, study, rest[0], rest, by)
            self._workspace.commit(change)

    def linked(self) -> builtins.list[builtins.list[str]]:
        """The reports of each study that has several, the main one first."""
        return linked_reports(self._workspace.db)

    def merge(self, keep: str, drop: str, by: str | None = None) -> None:
        """Make one paper of two.

        Args:
            keep: The paper that stays, and gains the details that it lacks.
            drop: The paper that goes. All that belongs to it moves.
            by: Who decides.
        """
        with self._workspace.session():
            keep, drop = self._two(keep, drop)
            for obstacle in self._obstacles({drop: keep}).values():
                raise DileoError(obstacle)
            self._merge({drop: keep}, by)

    def merge_certain(self, by: str | None = None) -> dict[str, str]:
        """Merge the certain pairs, and return the kept id for each dropped one.

        Papers on which a rater decided differently, or that have different documents, stay listed.

        Args:
            by: Who decides.
        """
        with self._workspace.session():
            pairs = [pair for pair in self.list() if pair.certain]
            kept, reasons = _keepers(pairs), {}
            for pair in reversed(pairs):
                why = "; ".join(filter(None, (pair.reason, pair.evidence)))
                reasons.update({pair.first.id: why, pair.second.id: why})
            blocked = self._obstacles(kept)
            kept = {drop: keep for drop, keep in kept.items() if keep not in blocked}
            self._merge(kept, by, reasons)
        return kept

    def merged(self) -> builtins.list[Merge]:
        """The merges that were decided, each with its reason if it was a certain one."""
        pattern = "?m ds:paper ?kept ; ds:merged ?dropped OPTIONAL { ?m ds:reason ?reason }"
        query = f"SELECT ?kept ?dropped ?reason {{ {terms.in_graph(GRAPH, pattern)} }}"
        rows = sorted(self._workspace.db.select(query))
        return [
            Merge(paper_id(k) or "", terms.value(d), terms.value(r) or None) for k, d, r in rows
        ]

    def _read(self) -> dict[str, Paper]:
        return {paper.id: paper for paper in self._papers.list(_COMPARED)}

    def _read_again(self, papers: dict[str, Paper], changed: set[str]) -> dict[str, Paper]:
        now = {
            id: Paper(id, **{name: getattr(paper, name) for name in _COMPARED})
            for id, paper in self._papers.get_many(changed).items()
        }
        return replaced(papers, changed, now)

    def _stage_links(
        self, change: Change, old: Iterable[str], main: str, study: Iterable[str], by: str | None
    ) -> None:
        change.remove(self._workspace.db.describe([paper_iri(p, "study") for p in old], GRAPH))
        for report in set(study) - {main}:
            node, details = paper_iri(report, "study"), [(DS.sameStudyAs, paper_iri(main))]
            stage_record(change, node, DS.DuplicateDecision, GRAPH, by, details)

    def _two(self, one: str, other: str) -> tuple[str, str]:
        one, other = self._papers.get(one).id, self._papers.get(other).id
        if one == other:
            raise DileoError(f"both names are of the paper {one!r}")
        return one, other

    def _merge(
        self, kept: Mapping[str, str], by: str | None, reasons: Mapping[str, str] | None = None
    ) -> None:
        change = Change(
            summary=f"Merge {some([f'{drop} into {keep}' for drop, keep in kept.items()])}"
        )
        stage_merge(self._papers, kept, change, by, reasons or {})
        self._workspace.commit(change)

    def _obstacles(self, kept: Mapping[str, str]) -> dict[str, str]:
        """By kept paper, why its merge would have to throw some work away."""
        obstacles = {}
        decided: dict[tuple[str, ...], Decision] = {}
        for d in self._screening.decisions():
            keep = kept.get(d.paper, d.paper)
            if (first := decided.setdefault((keep, d.rater, d.stage), d)).word != d.word:
                obstacles[keep] = (
                    f"{d.rater} decided differently on {first.paper} and {d.paper}; "
                    "withdraw one of the two decisions, then merge"
                )
        texts: dict[str, tuple[str, str]] = {}
        for id_, document in sorted(self._documents.attached({*kept, *kept.values()}).items()):
            other, text = texts.setdefault(keep := kept.get(id_, id_), (id_, document.text))
            if text != document.text:
                obstacles[keep] = (
                    f"{other} and {id_} have different documents, and a paper has one; "
                    "remove one with `dileo attach --remove PAPER`, then merge"
                )
        return obstacles


def _keepers(pairs: Sequence[Duplicate]) -> dict[str, str]:
    """Of each group, the first paper with a DOI stays."""
    kept = {}
    for group in connected((pair.first, pair.second) for pair in pairs):
        best, *others = sorted(group, key=lambda paper: (not paper.doi, paper.id))
        kept.update({paper.id: best.id for paper in others})
    return kept
