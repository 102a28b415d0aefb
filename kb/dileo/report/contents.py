"""What a report and a write-up show beside the run itself."""

from itertools import combinations

from dileo.analysis.insights.coded import CodedPapers
from dileo.analysis.insights.gaps import GapMap, gap_map
from dileo.analysis.insights.trends import Trend, trends
from dileo.analysis.runs.model import Run
from dileo.report.narrative import findings

_FACETS = 20
_AXIS = 40
_CELLS = 20_000


def gap_maps(coded: CodedPapers) -> list[GapMap]:
    """Every pair of the facets in use, on axes short enough to keep a file small."""
    names = coded.names
    used = [
        facet for facet in names.research_facets if coded.having(facet) and names.members(facet)[1:]
    ]
    facets = used[:_FACETS]
    pairs = list(combinations(facets, 2)) or [(facet, facet) for facet in facets]
    most = min(_AXIS, int((_CELLS / (len(pairs) or 1)) ** 0.5))
    if sum(len(names.members(one)) * len(names.members(other)) for one, other in pairs) <= _CELLS:
        most = 2 * _AXIS
    return [gap_map(coded, rows, columns, most) for rows, columns in pairs]


def pattern_trends(run: Run, coded: CodedPapers) -> list[Trend]:
    mined = (paper for pattern in run.patterns for paper in pattern.papers)
    years = {paper: coded.years[paper] for paper in mined if paper in coded.years}
    return worth_drawing(trends(pattern_members(run), years))


def pattern_members(run: Run) -> dict[str, tuple[str, ...]]:
    return {f"Pattern {pattern.number}": pattern.papers for pattern in findings(run)}


def worth_drawing(found: list[Trend], most: int | None = None) -> list[Trend]:
    """Those that rise or fall, then the commonest. A single year is no trend."""
    drawn = (trend for trend in found if trend.years[1:])
    return sorted(drawn, key=lambda trend: (not trend.direction, -trend.papers))[:most]
