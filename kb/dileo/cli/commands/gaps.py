from __future__ import annotations

from typing import TYPE_CHECKING

import click

from dileo.cli import output
from dileo.model.prose import counted

if TYPE_CHECKING:
    from dileo.analysis.insights.gaps import GapMap

_COLUMNS_IN_A_GRID = 10
_GAPS_SHOWN = 20


@click.command()
@click.argument("rows")
@click.argument("columns")
@output.json_option
def command(rows: str, columns: str) -> None:
    """Cross two facets, and list what the ontology allows but nobody has done."""
    from dileo.report import narrative

    insights = output.current_study().insights
    grid = insights.gaps(rows, columns)
    if output.wants_json():
        output.print_json(_plain(grid))
        return
    if len(grid.columns) <= _COLUMNS_IN_A_GRID:
        counts = ([len(cell.papers) if cell.allowed else "×" for cell in row] for row in grid.cells)
        lines = ((name, *row) for name, row in zip(grid.rows, counts, strict=True))
        output.table(("", *grid.columns), lines)
        output.say()
    output.say(narrative.gap_basis(grid, insights.names))
    gaps = grid.gaps
    output.say(f"The ontology allows {counted(len(gaps), 'pair')} that no paper has.")
    if gaps:
        output.say()
        output.table(
            (grid.row_facet, grid.column_facet, "Expected by chance"),
            ((cell.row, cell.column, f"{cell.expected:.1f}") for cell in gaps[:_GAPS_SHOWN]),
        )
    if gaps[_GAPS_SHOWN:]:
        output.note(f"... and {len(gaps) - _GAPS_SHOWN} more; --json lists them all")


def _plain(grid: GapMap) -> dict[str, object]:
    cells = [
        vars(cell) | {"papers": sorted(cell.papers), "gap": cell.gap}
        for row in grid.cells
        for cell in row
    ]
    return {
        "rows": grid.rows,
        "columns": grid.columns,
        "properties": grid.properties,
        "cells": cells,
    }
