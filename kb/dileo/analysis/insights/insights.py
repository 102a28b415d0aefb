"""`study.insights`."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from dileo.analysis.insights.coded import CodedPapers
from dileo.analysis.insights.gaps import GapMap, gap_map
from dileo.analysis.insights.names import Names
from dileo.analysis.insights.paper_sets import Catalogue
from dileo.analysis.insights.plan import Plan, plan
from dileo.analysis.insights.surprises import Surprise, surprising_gaps
from dileo.analysis.insights.trends import Trend, counted_trends
from dileo.core.cache import Derived, replaced
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.review.codings import Codings
from dileo.review.codings.accepted import accepted_table
from dileo.review.screening import Screening

if TYPE_CHECKING:
    from dileo.model.records import Paper


_CITED = ("title", "year", "doi", "label", "authors", "venue", "url")


class Insights:
    """Plans, trends and gaps, over the coded papers that screening has not excluded."""

    def __init__(
        self, workspace: Workspace, papers: Papers, codings: Codings, screening: Screening
    ) -> None:
        self._codings = codings
        self._workspace = workspace
        self._papers = papers
        self._screening = screening
        self._names: Names | None = None
        self._cited: Derived[dict[str, Paper]] = Derived(
            workspace, lambda: {paper.id: paper for paper in papers.list(_CITED)}, self._cite_again
        )
        self._coded = Derived(workspace, self._read)

    def plan(self, *classes: str) -> Plan:
        """What the papers with all these classes also did, ranked by support.

        Args:
            classes: Names or labels of the classes of the study that is being planned.
        """
        coded = self.coded()
        return plan(coded, [coded.names.find(text) for text in classes])

    def trends(self, *classes: str) -> list[Trend]:
        """Shares by year of these classes, or of all in use; a facet stands for its classes.

        Every class in use is tested, so a direction does not depend on what was asked for.

        Args:
            classes: Names or labels of classes or facets.
        """
        coded = self.coded()
        names = coded.names

        def in_use(name: str) -> list[str]:
            return list(filter(coded.having, coded.by_use(name)))

        every = [name for facet in names.facets for name in in_use(facet)]
        wanted = [
            member
            for name in map(names.find, classes)
            for member in (in_use(name) if name in names.facets else [name])
        ]
        counts = {name: coded.having(name).by_year() for name in (*every, *wanted)}
        found = counted_trends(counts, coded.ids.by_year())
        return [trend for trend in found if not classes or trend.name in wanted]

    def gaps(self, rows: str, columns: str, most: int | None = None) -> GapMap:
        """Two facets as a grid, with the cells that are empty.

        Args:
            rows: The name or label of a facet.
            columns: That of another, or of the same.
            most: How many of each facet's commonest classes to take; by default all.
        """
        coded = self.coded()
        return gap_map(coded, coded.names.find_facet(rows), coded.names.find_facet(columns), most)

    def surprising_gaps(self) -> list[Surprise]:
        """The pairs of classes, from any two facets, whose absence chance hardly explains."""
        return surprising_gaps(self.coded())

    @property
    def names(self) -> Names:
        ontology = self._workspace.ontology
        if self._names is None or self._names.ontology is not ontology:
            self._names = Names(ontology)
        return self._names

    def coded(self) -> CodedPapers:
        """The data behind every insight. It is kept, and only changed papers are read again.

        An invalid study is refused, since a class that an edit took away would count as unused.
        """
        with self._workspace.session():
            self._workspace.require_sound()
            return self._coded.get()

    def _read(self) -> CodedPapers:
        names, table = self.names, accepted_table(self._workspace)
        unanswered = self._codings.papers_by_no_answer().items()
        read = [
            p for (question, _), papers in unanswered if question in names.facets for p in papers
        ]
        return CodedPapers(
            Names(names.ontology, table.inferred),
            table,
            Catalogue(self._papers.by_year()),
            self._cite,
            read,
            self._screening.excluded(),
        )

    def _cite(self, ids: Collection[str] | None) -> Mapping[str, Paper]:
        return self._cited.get() if ids is None else self._papers.get_many(ids)

    def _cite_again(self, cited: dict[str, Paper], changed: set[str]) -> dict[str, Paper]:
        return replaced(cited, changed, self._papers.get_many(changed))
