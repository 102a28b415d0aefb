"""The papers behind a run's numbers, found again in the study."""

from collections.abc import Set

from markupsafe import Markup

from dileo.analysis.insights.coded import CodedPapers
from dileo.analysis.runs.model import Feature, Path, Pattern, Run
from dileo.analysis.runs.paths import CODED_WITH, PathFinder
from dileo.report.narrative import group_name
from dileo.report.paper_lists import PaperLists


class PatternPapers:
    """A run keeps only counts. One that the study no longer gives leads nowhere."""

    def __init__(self, run: Run, coded: CodedPapers, lists: PaperLists) -> None:
        self._run, self._coded, self._lists = run, coded, lists
        self._finders: dict[int, PathFinder] = {}

    def feature(self, pattern: Pattern, feature: Feature, *, inside: bool) -> Markup:
        coded, steps = self._coded, feature.steps
        having = (
            coded.links.get((steps[0], steps[1], steps[2])) if steps[1:] else coded.having(*steps)
        )
        part = (set.intersection if inside else set.difference)(set(having or ()), pattern.papers)
        count, side = (feature.inside, "inside") if inside else (feature.outside, "outside")
        heading = f"{coded.names.phrase(steps)}, {side} {group_name(pattern, self._run)}"
        return self._link(part, count, heading, Markup(f"{count:,}"))

    def path(self, pattern: Pattern, path: Path, diagram: Markup) -> Markup:
        if self._run.stale or not path.support:  # its classes may be gone
            return diagram
        if pattern.number not in self._finders:
            features = [self._iris(feature.steps) for feature in pattern.features]
            self._finders[pattern.number] = PathFinder(
                self._coded.names.ontology, self._coded.table, set(pattern.papers), features
            )
        papers = self._finders[pattern.number].papers(self._iris(path.steps))
        heading = f"{self._coded.names.phrase(path.steps)}, in {group_name(pattern, self._run)}"
        return self._link(papers, path.support, heading, diagram)

    def _iris(self, steps: tuple[str, ...]) -> tuple[str, ...]:
        ontology = self._coded.names.ontology
        terms = (
            (ontology.property_named if at % 2 else ontology.class_named).get(name)
            for at, name in enumerate(steps)
        )
        return tuple(term.iri if term else CODED_WITH for term in terms)

    def _link(self, papers: Set[str], count: int, heading: str, content: Markup) -> Markup:
        current = len(papers) == count and not self._run.stale
        return self._lists.link(papers if current else (), heading, content)
