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
            standings = self.outcomes().standings.items()
            return self._further_reports() | {p for p, s in standings if s.status != "included"}

    def included(self, *, every_report: bool) -> set[str]:
        with self._db.session():
            standings = self.outcomes().standings
            found = {
                paper for paper, standing in standings.items() if standing.status == "included"
            }
            if not standings:
                found = set(self._papers.ids())
            elif not found:  # screening has only struck some out of a study's coded papers
                found = self._coded(set(self._papers.ids()) - standings.keys())
            return found if every_report else found - self._further_reports()

    def flow(self) -> Flow:
        with self._db.session():
            outcomes, files = self.outcomes(), self._papers.origins.files()
            coded = self._coded(
                files.keys() - outcomes.standings.keys() if outcomes.standings else ()
            )
            return count_flow(outcomes, files, self._further_reports(), coded)

    def _further_reports(self) -> set[str]:
        """A study counts through its main report, unless that is out or only another is coded."""
        standings, further = self.outcomes().standings, set()
        studies = linked_reports(self._db)
        coded = self._coded(paper for reports in studies for paper in reports)
        for reports in studies:
            kept = [p for p in reports if p not in standings or standings[p].status == "included"]
            kept.sort(key=lambda paper: (paper not in standings, paper not in coded))
            further.update(kept[1:])
        return further

    def _coded(self, papers: Iterable[str]) -> set[str]:
        wanted = set(papers)
        return wanted and wanted & self._codings.coded()
