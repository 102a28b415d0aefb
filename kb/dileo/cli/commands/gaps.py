from __future__ import annotations

from typing import TYPE_CHECKING

import click

from dileo.cli import output
from dileo.model.prose import counted

if TYPE_CHECKING:
    from dileo.analysis.insights import Insights
    from dileo.analysis.insights.gaps import Cell, GapMap
    from dileo.analysis.insights.names import Names

_GAPS_SHOWN = 20


@click.command()
@click.argument("rows", required=False)
@click.argument("columns", required=False)
@output.json_option
def command(rows: str | None, columns: str | None) -> None:
    """Cross the facets ROWS and COLUMNS, and list the pairs that no paper has.

    With no facets, list the surprising gaps among all of them.
    """
    if rows and not columns:
        raise click.UsageError("name two facets, or none")
    insights = output.current_study().insights
    if not (rows and columns):
        _show_surprises(insights)
    elif output.wants_json():
        output.print_json(_plain(insights.gaps(rows, columns), insights.names))
    else:
        _show(insights.gaps(rows, columns), insights.coded().names)


def _show_surprises(insights: Insights) -> None:
    from dileo.report.insights import gaps_sentence, surprise_table

    gaps = insights.surprising_gaps()
    output.result(gaps, gaps_sentence(gaps))
    if gaps and not output.wants_json():
        from dileo.cli.description_output import show_table

        output.say()
        show_table(surprise_table(gaps, insights.coded()))


def _show(grid: GapMap, names: Names) -> None:
    from dileo.cli.description_output import show_grid
    from dileo.report.insights import apart, gap_basis

    def written(cell: Cell) -> str | int:
        if cell.gap and cell.both:
            return f"({cell.co_occurring})"
        return len(cell.papers) if cell.allowed else "×"

    lines = [(names.heading(row[0].row), *map(written, row)) for row in grid.cells]
    show_grid((names.title(grid.row_facet), *map(names.heading, grid.columns)), lines)
    output.say(gap_basis(grid, names))
    gaps, why = grid.gaps, apart(grid)
    if why:
        output.say(f"In brackets: papers that {why}.")
    together = (" linked" if grid.properties else " in one group") if why else ""
    output.say(f"The ontology allows {counted(len(gaps), 'pair')} that no paper has{together}.")
    if gaps:
        output.say()
        facets = map(names.title, (grid.row_facet, grid.column_facet))
        output.table(
            (*facets, "Expected by chance", "Have both"),
            (
                (names.heading(c.row), names.heading(c.column), f"{c.expected:.1f}", c.co_occurring)
                for c in gaps[:_GAPS_SHOWN]
            ),
        )
    if gaps[_GAPS_SHOWN:]:
        output.note(f"... and {len(gaps) - _GAPS_SHOWN} more; --json lists them all")


def _plain(grid: GapMap, names: Names) -> dict[str, object]:
    cells = [
        vars(cell)
        | {"papers": sorted(cell.papers), "both": sorted(cell.both)}
        | {"co_occurring": cell.co_occurring, "gap": cell.gap}
        for row in grid.cells
        for cell in row
    ]
    return {
        "rows": grid.rows,
        "columns": grid.columns,
        "labels": {name: names.label(name) for name in (*grid.rows, *grid.columns)},
        "properties": grid.properties,
        "cells": cells,
    }
