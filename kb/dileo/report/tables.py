"""The tables of a write-up."""

from collections.abc import Mapping, Sequence

from dileo.analysis.insights.names import Names
from dileo.analysis.runs.model import Run
from dileo.model.prose import counted
from dileo.model.records import Paper
from dileo.report import narrative
from dileo.report.cells import Cell, Table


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
