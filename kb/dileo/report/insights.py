"""Plans, trends and gaps in words and tables."""

from collections.abc import Sequence

from dileo.analysis.insights.coded import CodedPapers
from dileo.analysis.insights.gaps import GapMap
from dileo.analysis.insights.names import Names
from dileo.analysis.insights.plan import Plan
from dileo.analysis.insights.surprises import Surprise
from dileo.analysis.insights.trends import Trend
from dileo.model.prose import counted, listed
from dileo.report.cells import Measure, Share, Table


def plan_basis(plan: Plan, names: Names) -> str:
    wanted = listed(map(names.title, plan.classes))
    if not plan.similar:
        return f"No coded paper has {' or '.join(map(names.title, plan.classes))}."
    papers = counted(plan.similar, "paper has", "papers have")
    if plan.matched == len(plan.classes):
        return f"{papers} {wanted}."
    return f"No paper has {wanted} together. {papers} {plan.matched} of them."


def plan_heading(plan: Plan, names: Names) -> str:
    wanted = listed(map(names.title, plan.classes))
    return wanted if plan.matched == len(plan.classes) else f"{plan.matched} of {wanted}"


def gap_basis(grid: GapMap, names: Names) -> str:
    basis = "Each cell counts the papers that have both classes."
    if grid.properties:
        verbs = " or ".join(f"“{names.verb(name)}”" for name in grid.properties)
        basis = f"Each cell counts the papers in which the two are linked by {verbs}."
        if grid.unlinked:
            papers = counted(
                grid.unlinked,
                "paper has no such link, and counts",
                "papers have no such link, and count",
            )
            basis += f" {papers} wherever both classes are coded."
    if grid.grouped:
        basis += " In a paper with several groups or rows, the two must be in the same one."
    if any(cell.tied and cell.allowed and not cell.papers for row in grid.cells for cell in row):
        basis += " A 0 that an inferred class's definition may explain is not counted as a gap."
    if grid.left_out:
        basis += f" {counted(grid.left_out, 'rarer class is', 'rarer classes are')} not shown."
    return basis


def apart(grid: GapMap) -> str:
    """Why papers that have both classes are not in their cell; empty if there are none."""
    if not any(cell.both for cell in grid.gaps):
        return ""
    why = ["not linked"] * bool(grid.properties) + ["in different groups"] * grid.grouped
    return f"have both, but {' or '.join(why)}"


def gaps_sentence(gaps: Sequence[Surprise]) -> str:
    if not gaps:
        return "No pair of classes is missing more surely than chance would explain."
    pairs = counted(len(gaps), "pair of classes never shares", "pairs of classes never share")
    return f"{pairs} a paper, which chance would hardly explain."


def surprise_table(gaps: Sequence[Surprise], coded: CodedPapers) -> Table:
    def described(name: str) -> tuple[str, int]:
        return coded.names.with_facet(name), len(coded.having(name))

    return Table(
        "Pairs of classes that no paper has, and how many papers would if the two were unrelated. "
        "The p-values are hypergeometric, and all pass Tarone's correction at 0.05.",
        ("Class", "Papers", "Never with", "Its papers", "Expected", "p"),
        [
            (*described(gap.one), *described(gap.other), gap.expected, Measure(gap.p_value))
            for gap in gaps
        ],
    )


def gap_table(grids: Sequence[GapMap], names: Names) -> Table:
    return Table(
        "Empty cells that the ontology allows, and how many papers chance would put there. "
        "Unlinked papers have both classes, but not linked or not in one group.",
        ("Class", "With", "Expected", "Unlinked"),
        [
            (names.with_facet(c.row), names.with_facet(c.column), c.expected, c.co_occurring)
            for grid in grids
            for c in grid.gaps
        ],
    )


def trends_sentence(trends: Sequence[Trend], names: Names) -> str:
    moving = {
        verb: [names.with_facet(trend.name) for trend in trends if trend.direction == direction]
        for direction, verb in (("rising", "rose"), ("falling", "fell"))
    }
    changes = [f"{verb} for {listed(classes)}" for verb, classes in moving.items() if classes]
    if not changes:
        return "No class rose or fell over the years by more than chance would explain."
    return f"Over the years, the share of papers {', and '.join(changes)}."


def trend_table(trends: Sequence[Trend], names: Names) -> Table:
    return Table(
        "The share of each year's papers that have a class, with Wilson 95% intervals.",
        ("Class", "Year", "Papers", "Of", "Share", "Low", "High", "Facet"),
        [
            (
                *(names.title(trend.name), y.year, y.papers, y.total),
                *map(Share, (y.share, y.low, y.high)),
                names.title(names.facet(trend.name) or trend.name),
            )
            for trend in trends
            for y in trend.years
        ],
    )
