"""Which papers count. Mining, tables, exports and the flow all ask here."""

from collections.abc import Collection, Iterable

from dileo.core.cache import Derived
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.review.codings import Codings
from dileo.review.protocol import Protocol
from dileo.review.reports import linked_reports
from dileo.review.screening.flow import Flow, count_flow
from dileo.review.screening.ledger import Ledger
from dileo.review.screening.outcomes import Outcomes
from dileo.review.screening.statuses import Statuses


class Selection:
    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        ledger: Ledger,
        protocol: Protocol,
        codings: Codings,
    ) -> None:
        self._db = workspace.db
        self._papers = papers
        self._ledger = ledger
        self._protocol = protocol
        self._codings = codings
        self._statuses = Statuses(workspace, ledger, protocol)
        self._outcomes: Derived[Outcomes] = Derived(
            workspace, self._outcomes_now, self._outcomes_now
        )

    def outcomes(self) -> Outcomes:
        return self._outcomes.get()

    def _outcomes_now(
        self, earlier: Outcomes | None = None, changed: Collection[str] = ()
    ) -> Outcomes:
        return Outcomes(self._ledger.by_paper(), self._protocol.get(), earlier, changed)

    def left_out(self) -> set[str]:
        with self._db.session():
            included, others = self._statuses.papers()
            return others | self._further_reports(included, others)

    def included(self, *, every_report: bool) -> set[str]:
        with self._db.session():
            found, others = self._statuses.papers()
            further = set() if every_report else self._further_reports(found, others)
            if not (found or others):
                found = found.union(*self._papers.by_year().values())
            elif not found:  # screening has only struck some out of a study's coded papers
                found = self._coded(set(self._papers.ids()) - others)
            return found - further

    def flow(self) -> Flow:
        with self._db.session():
            outcomes, files = self.outcomes(), self._papers.origins.files()
            coded = self._coded(
                files.keys() - outcomes.standings.keys() if outcomes.standings else ()
            )
            return count_flow(outcomes, files, self.further_reports(), coded)

    def further_reports(self) -> set[str]:
        with self._db.session():
            linked = linked_reports(self._db)
            return self._further_reports(*self._statuses.papers()) if linked else set()

    def _further_reports(self, included: set[str], others: set[str]) -> set[str]:
        """A study counts through its main report, unless that is out or only another is coded."""
        studies, further = linked_reports(self._db), set()
        coded = self._coded(paper for reports in studies for paper in reports)
        for reports in studies:
            kept = [p for p in reports if p not in others]
            kept.sort(key=lambda paper: (paper not in included, paper not in coded))
            further.update(kept[1:])
        return further

    def _coded(self, papers: Iterable[str]) -> set[str]:
        wanted = set(papers)
        return wanted and wanted & self._codings.coded()
