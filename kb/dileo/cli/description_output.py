"""Showing a description."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from typing import TYPE_CHECKING

from dileo.cli import output
from dileo.model.prose import percent
from dileo.report import description as described
from dileo.report.cells import Table, printed

if TYPE_CHECKING:
    from dileo.analysis.description.counts import Count, Distribution
    from dileo.analysis.description.cross import CrossTable
    from dileo.analysis.description.description import Description

_SHOWN = {"facet": 60, "year": 200, "number": 30, "date": 200, "venue": 10, "text": 10}


def show(description: Description) -> None:
    output.say(described.overview(description))
    charted = described.worth_charting(description)
    for found in charted:
        output.say()
        _show_distribution(found)
    if (summaries := described.summary_table(description.fields)).rows:
        output.say()
        show_table(summaries)
    drawn = {id(found) for found in charted}
    asked = (found for found in (*description.facets, *description.fields) if found.of)
    if rest := [found for found in asked if id(found) not in drawn]:
        output.say()
        for found in rest:
            output.say(described.sentence(found))


def _show_distribution(found: Distribution) -> None:
    most = _SHOWN[found.kind]
    counts = found.commonest(most) if found.counts[most:] else found.counts
    output.table(
        (found.title, "Papers", f"Of {found.of:,}", "95% interval"),
        (
            (
                *("· " * count.depth + count.title, len(count), percent(count.share)),
                " to ".join(map(percent, count.interval)),
            )
            for count in (*counts, *(c for c in found.missing.values() if c.papers))
        ),
    )
    if (rest := len(found.used) - len(counts)) > 0:
        output.say(f"... and {rest:,} rarer; --json lists them all")


def show_cross(table: CrossTable) -> None:
    caption, header, rows = described.cross_table(table)
    show_grid(header, rows)
    output.say(caption)


def show_table(table: Table) -> None:
    output.table(table.header, (list(map(printed, row)) for row in table.rows))


def show_grid(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """A table of counts. One that is wider than the terminal comes in several blocks."""
    first = max(len(str(row[0])) for row in (header, *rows))
    room = max(40, shutil.get_terminal_size((120, 24)).columns - first - 4)
    blocks: list[list[int]] = [[]]
    for at in range(1, len(header)):
        if blocks[-1] and sum(max(5, len(header[c])) + 3 for c in (*blocks[-1], at)) > room:
            blocks.append([])
        blocks[-1].append(at)
    for block in blocks:
        columns = (0, *block)
        output.table([header[c] for c in columns], ([row[c] for c in columns] for row in rows))
        output.say()


def as_json(description: Description) -> dict[str, object]:
    return {
        "papers": len(description.papers),
        "coded": len(description.coded),
        "model_labelled": len(description.model_labelled),
        "facets": [_distribution(facet, "classes", "class") for facet in description.facets],
        "fields": [_distribution(field, "counts", "value") for field in description.fields],
        "years": [_count(count, "year") for count in description.years.counts],
        "venues": [_count(count, "venue") for count in description.venues.counts],
    }


def cross_as_json(table: CrossTable) -> dict[str, object]:
    cells = [
        {"row": row.label, "column": column.label, "papers": len(papers)}
        | {"row_name": row.name, "column_name": column.name, "ids": sorted(papers)}
        for row, line in zip(table.rows, table.cells, strict=True)
        for column, papers in zip(table.columns, line, strict=True)
    ]
    return {"rows": table.row_axis.label, "columns": table.column_axis.label, "cells": cells}


def _distribution(found: Distribution, plural: str, singular: str) -> dict[str, object]:
    return {
        "name": found.name,
        "label": found.label,
        "kind": found.kind,
        "of": found.of,
        "papers": len(found.answered),
        **{why.replace(" ", "_"): len(count) for why, count in found.missing.items()},
        **found.summary,
        plural: [_count(count, singular) for count in found.counts],
    }


def _count(count: Count, key: str) -> dict[str, object]:
    low, high = count.interval
    found = {key: int(count.name) if key == "year" else count.name, "label": count.label}
    found |= {"depth": count.depth, "inferred": count.inferred} if key == "class" else {}
    return {**found, "papers": len(count), "share": count.share, "low": low, "high": high}
