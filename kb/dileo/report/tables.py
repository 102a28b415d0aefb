"""The tables of a write-up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dileo.analysis.insights.gaps import GapMap
from dileo.analysis.insights.names import Names
from dileo.analysis.insights.trends import Trend
from dileo.analysis.runs.model import Run
from dileo.model.prose import counted
from dileo.model.records import Paper
from dileo.report import narrative
from dileo.report.latex import Cell


class Table(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def run_tables(run: Run, papers: Mapping[str, Paper], names: Names) -> dict[str, Table]:
    """By file name. The data that is no better than chance has only a table that was asked for."""
    if not narrative.has_groups(run):
        return {}
    kind = "Pattern" if run.significant else "Cluster"
    note = "" if run.significant else f" {narrative.verdict(run).headline}."
    overview: list[Sequence[Cell]] = []
    features: list[Sequence[Cell]] = []
    paths: list[Sequence[Cell]] = []
    members: list[Sequence[Cell]] = []
    for pattern in run.patterns:
        number, size = pattern.number, len(pattern.papers)
        described = "; ".join(names.phrase(feature.steps) for feature in pattern.features)
        overview.append((number, pattern.status, size, pattern.stability, described))
        features += (
            (number, names.phrase(f.steps), f.fi, f.inside, f.outside, f.stability)
            for f in pattern.features
        )
        paths += (
            (number, names.phrase(p.steps), "path" if p.support else "co-occurrence", p.support)
            for p in (*pattern.paths, *pattern.co_occurrences)
        )
        known = (papers.get(id) or Paper(id) for id in pattern.papers)
        members += ((number, paper.id, paper.title, paper.year, paper.doi) for paper in known)
    return {
        "patterns": Table(
            f"The {counted(run.k, 'group')} of {run.mined:,} papers.{note}",
            (kind, "Status", "Papers", "Stability", "Features"),
            overview,
        ),
        "features": Table(
            f"Frequency increase (FI) of each feature, and the papers that have it.{note}",
            (kind, "Feature", "FI", "Inside", "Outside", "Stability"),
            features,
        ),
        "paths": Table(
            f"Paths, and the papers coded with the whole of each.{note}",
            (kind, "Path", "Kind", "Support"),
            paths,
        ),
        "members": Table(
            f"The papers of each group.{note}", (kind, "Paper", "Title", "Year", "DOI"), members
        ),
    }


def trend_table(trends: Sequence[Trend], names: Names) -> Table:
    return Table(
        "The share of each year's papers that have a class, with Wilson 95% intervals.",
        ("Class", "Year", "Papers", "Of", "Share", "Low", "High"),
        [
            (names.title(trend.name), y.year, y.papers, y.total, y.share, y.low, y.high)
            for trend in trends
            for y in trend.years
        ],
    )


def gap_table(grids: Sequence[GapMap], names: Names) -> Table:
    return Table(
        "Pairs that the ontology allows and no paper has, and how many chance would give.",
        ("Class", "With", "Expected", "Unlinked"),
        [
            (names.title(cell.row), names.title(cell.column), cell.expected, cell.co_occurring)
            for grid in grids
            for cell in grid.gaps
        ],
    )
