"""The papers behind a run's numbers, found again in the study."""

from collections.abc import Collection, Set

from markupsafe import Markup

from dileo.analysis.insights.names import Names
from dileo.analysis.runs.model import Association, Feature, Path, Pattern, Run
from dileo.analysis.runs.paths import CODED_WITH, PathFinder
from dileo.analysis.runs.run_input import RunInput
from dileo.report import evidence, narrative
from dileo.report.narrative import group_name
from dileo.report.paper_lists import PaperLists


class PatternPapers:
    """A run keeps its groups, and otherwise only counts. Without its input, those lead nowhere."""

    def __init__(self, run: Run, given: RunInput | None, names: Names, lists: PaperLists) -> None:
        self._run, self._given, self._names, self._lists = run, given, names, lists
        self._mined: Set[str] = given.mined if given else frozenset()
        self._members = {each.number: self._mined & {*each.papers} for each in run.groups}
        self._finders: dict[int, PathFinder] = {}

    def totals(self) -> dict[str, Markup]:
        run, given = self._run, self._given
        uncoded, excluded = (given.uncoded, given.excluded) if given else ((), ())
        return {
            "mined": self._link(self._mined, run.mined, "Mined"),
            "uncoded": self._link(uncoded, run.uncoded, "Left out: nothing to mine"),
            "excluded": self._link(excluded, run.excluded, "Left out by screening"),
        }

    def explanation(self) -> Markup:
        return self._lists.within(narrative.verdict(self._run).explanation, self._mined, "Mined")

    def members(self, pattern: Pattern, content: str | None = None) -> Markup:
        return self._lists.link(pattern.papers, group_name(pattern, self._run), content)

    def others(self, pattern: Pattern) -> Markup:
        count, name = self._run.mined - len(pattern.papers), group_name(pattern, self._run)
        return self._link(self._mined - self._members[pattern.number], count, f"Outside {name}")

    def sentence(self, pattern: Pattern) -> Markup:
        text = narrative.sentence(pattern, self._run, self._names)
        return self._lists.within(text, pattern.papers, group_name(pattern, self._run))

    def feature(self, pattern: Pattern, feature: Feature, *, inside: bool) -> Markup:
        having, members = self._having(feature.steps), self._members[pattern.number]
        part = having & members if inside else having - members
        count, side = (feature.inside, "inside") if inside else (feature.outside, "outside")
        heading = f"{self._names.phrase(feature.steps)}, {side} {group_name(pattern, self._run)}"
        return self._link(part, count, heading)

    def both(self, association: Association) -> Markup:
        first, second = map(self._having, association.steps)
        papers = first & second or association.papers
        heading = evidence.association_heading(association, self._names)
        return self._lists.link(papers, heading, total=association.both)

    def first(self, association: Association) -> Markup:
        """Those with the rarer end, among the papers that answered both questions."""
        first, second, count, _ = evidence.oriented(association)
        having, other = self._having(first), self._having(second)
        answering = self._given.answering(second) if self._given else ()
        without = having - other
        fitting = (found for each in answering if len(found := having - (without - each)) == count)
        heading = evidence.with_facet(first, self._names)
        heading += ", where both questions are answered" * (count < len(having))
        return self._link(next(fitting, ()), count, heading)

    def path(self, pattern: Pattern, path: Path, diagram: Markup) -> Markup:
        if not self._given or not path.support:
            return diagram
        if pattern.number not in self._finders:
            features = [self._iris(feature.steps) for feature in pattern.features]
            self._finders[pattern.number] = PathFinder(
                self._given.ontology, self._given.table, set(pattern.papers), features
            )
        papers = self._finders[pattern.number].papers(self._iris(path.steps))
        heading = f"{self._names.phrase(path.steps)}, in {group_name(pattern, self._run)}"
        return self._link(papers, path.support, heading, diagram)

    def _having(self, steps: tuple[str, ...]) -> Set[str]:
        return self._given.having(steps) if self._given else frozenset()

    def _iris(self, steps: tuple[str, ...]) -> tuple[str, ...]:
        ontology = self._names.ontology
        terms = (
            (ontology.property_named if at % 2 else ontology.class_named).get(name)
            for at, name in enumerate(steps)
        )
        return tuple(term.iri if term else CODED_WITH for term in terms)

    def _link(
        self, papers: Collection[str], count: int, heading: str, content: Markup | None = None
    ) -> Markup:
        """A count that the study no longer gives is no link."""
        found = papers if len(papers) == count else ()
        return self._lists.link(found, heading, content or f"{count:,}")
