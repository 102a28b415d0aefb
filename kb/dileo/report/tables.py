"""The tables of a write-up."""

from collections.abc import Mapping, Sequence

from dileo.analysis.insights.names import Names
from dileo.analysis.runs.model import Run
from dileo.model.prose import counted
from dileo.model.records import Paper
from dileo.report import evidence, narrative
from dileo.report.cells import Cell, Measure, Table


def run_tables(run: Run, papers: Mapping[str, Paper], names: Names) -> dict[str, Table]:
    """By file name. Of data no better than chance, only a table that was asked for has rows."""
    return _group_tables(run, papers, names) | _evidence_tables(run, papers, names)


def _evidence_tables(run: Run, papers: Mapping[str, Paper], names: Names) -> dict[str, Table]:
    positions = run.gradient.positions if run.gradient else {}
    return {
        "associations": Table(
            "Associated pairs: the papers that answered both questions, have each class and have "
            "both; the odds ratio with its 95% interval; and p, adjusted for all pairs.",
            ("First", "Second", "Of", "n1", "n2", "Both", "Odds ratio", "Low", "High", "p"),
            [
                (
                    *(evidence.with_facet(steps, names) for steps in each.steps),
                    *(each.answered, *each.counts, each.both),
                    *map(Measure, (each.odds_ratio, each.low, each.high, each.p_value)),
                )
                for each in evidence.distinct(run)
            ],
        ),
        "structures": Table(
            "Held-out gain of each structure over independent classes, in bits a paper, and the "
            "standard error of its difference from the chosen one.",
            ("Structure", "Gain", "Error"),
            [(evidence.fit_name(fit), fit.gain, fit.error) for fit in run.fits[1:] if run.fits[2:]],
        ),
        "places": Table(
            "Each paper's place on the gradient, in standard deviations.",
            ("Paper", "Title", "Place"),
            [
                (id, (papers.get(id) or Paper(id)).title, positions[id])
                for id in sorted(positions, key=positions.__getitem__)
            ],
        ),
    }


def _group_tables(run: Run, papers: Mapping[str, Paper], names: Names) -> dict[str, Table]:
    kind = "End" if run.gradient else "Pattern" if run.significant else "Cluster"
    note = "" if run.significant else f" {narrative.verdict(run).headline}."
    overview: list[Sequence[Cell]] = []
    features: list[Sequence[Cell]] = []
    paths: list[Sequence[Cell]] = []
    members: list[Sequence[Cell]] = []
    shown = run.gradient.ends if run.gradient else run.patterns
    for pattern in shown if narrative.has_groups(run) else ():
        number = narrative.group_name(pattern, run) if run.gradient else pattern.number
        size, status = len(pattern.papers), None if run.gradient else pattern.status
        described = "; ".join(
            names.phrase(feature.steps, inferred=feature.inferred) for feature in pattern.features
        )
        overview.append((number, status, size, pattern.stability, described))
        features += (
            (
                number,
                names.phrase(f.steps, inferred=f.inferred),
                f.fi,
                f.inside,
                f.outside,
                f.stability,
            )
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
            f"The {counted(len(shown), kind.lower())} among {run.mined:,} papers.{note}",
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
