"""A run as terminal text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from dileo.analysis.insights.names import Names
from dileo.analysis.runs.model import Pattern, Run
from dileo.report import evidence, narrative
from dileo.report.source import Source

_WIDTH = 88
_FEATURES = 8
_PATHS = 3
_ASSOCIATIONS = 8


def summary(study: Source, run: Run) -> str:
    """The verdict, each pattern with its features and best paths, the associations and the notes.

    Args:
        study: The study that holds the run.
        run: The run to show.
    """
    names = study.insights.names
    verdict = narrative.verdict(run)
    blocks = [[verdict.headline, _wrapped(verdict.explanation), _wrapped(narrative.left_out(run))]]
    if run.stale:
        blocks.append([narrative.STALE])
    shown = run.gradient.ends if run.gradient else narrative.findings(run)
    blocks += (list(_pattern(pattern, run, names)) for pattern in shown)
    blocks += (
        [_wrapped(f"Leftover: {narrative.sentence(pattern, run, names)}")]
        for pattern in narrative.leftovers(run)
    )
    if narrative.has_cluster_table(run):
        blocks.append(list(_cluster_table(run, names)))
    if run.associations:
        blocks.append(list(_associations(run, names)))
    if notes := evidence.notes(run, names):
        blocks.append(["Allowed for, and no finding", *(_item(note) for note in notes)])
    blocks.append([f"Run {run.id}: {narrative.scores(run)}"])
    return "\n\n".join("\n".join(block) for block in blocks)


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=indent, subsequent_indent=indent)


def _item(text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent="  - ", subsequent_indent="    ")


def _associations(run: Run, names: Names) -> Iterator[str]:
    found = evidence.distinct(run)
    more = f", the strongest {_ASSOCIATIONS} of {len(found):,}" if found[_ASSOCIATIONS:] else ""
    yield f"Associations{more}"
    for association in found[:_ASSOCIATIONS]:
        yield _wrapped(evidence.association_heading(association, names), "  ")
        yield f"    {evidence.association_figures(association)}"


def _pattern(pattern: Pattern, run: Run, names: Names) -> Iterator[str]:
    size = len(pattern.papers)
    status = "" if run.gradient else f" ({pattern.status}, stability {pattern.stability:.2f})"
    yield narrative.group_name(pattern, run) + status
    yield _wrapped(narrative.sentence(pattern, run, names), "  ")
    # The cluster table, when there is one, lists every feature.
    features = () if narrative.has_cluster_table(run) else pattern.features[:_FEATURES]
    labels = [
        textwrap.shorten(names.phrase(f.steps, inferred=f.inferred), 70, placeholder="…")
        for f in features
    ]
    for label, feature in zip(labels, features, strict=True):
        inside = f"{feature.inside:>{len(str(size))}}/{size} inside"
        outside = f"{feature.outside}/{run.mined - size} outside"
        yield f"    {label:<{max(map(len, labels))}}  FI {feature.fi:.2f}  {inside}  {outside}"
    for path in (*pattern.paths, *pattern.co_occurrences)[:_PATHS]:
        support = narrative.support(path, size) if path.support else "co-occurrence only"
        yield f"  {names.phrase(path.steps)}  ({support})"


def _cluster_table(run: Run, names: Names) -> Iterator[str]:
    yield narrative.cluster_table_caption(run)
    yield "  Cluster  Papers  Representative features (FI)"
    for pattern in run.patterns:
        features = ", ".join(
            f"{names.phrase(f.steps, inferred=f.inferred)} {f.fi:.2f}" for f in pattern.features
        )
        row = _wrapped(features or "none", " " * 19).lstrip()
        yield f"  {pattern.number:>7}  {len(pattern.papers):>6}  {row}"
