"""Material for a paper: tables as CSV and LaTeX, figures as SVG, and a methods paragraph."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from dileo.analysis.runs.model import Run
from dileo.model import files
from dileo.report import contents, latex, narrative, tables
from dileo.report.figures import charts, plates, prisma
from dileo.report.methods import methods_paragraph
from dileo.report.source import Source

_TRENDS = 12


def write_up(study: Source, run: Run, folder: Path | str) -> list[Path]:
    """Write the files into `folder`/run-ID, and return their paths.

    A folder for each run keeps one run's figures from passing for another's.
    """
    texts = {Path(folder, f"run-{run.id}", name): text for name, text in write_up_files(study, run)}
    for path, text in texts.items():
        files.write_text(path, text)
    return list(texts)


def write_up_files(study: Source, run: Run) -> Iterator[tuple[str, str]]:
    """Each file's name and text."""
    from dileo.model.spreadsheets import csv_text

    with study.session():
        coded, flow = study.insights.coded(), study.screening.flow()
        trends = study.insights.trends()
    names, grids = coded.names, contents.gap_maps(coded)
    stale = narrative.STALE if run.stale else ""
    methods = "\n\n".join(filter(None, (stale, study.settings.description, methods_paragraph(run))))
    yield "methods.txt", f"{methods}\n"
    yield "methods.tex", f"{latex.escape(methods)}\n"
    every_table = tables.run_tables(run, coded.papers, names) | {
        "trends": tables.trend_table(trends, names),
        "gaps": tables.gap_table(grids, names),
    }
    for name, table in every_table.items():
        if table.rows:
            yield f"{name}.csv", csv_text(table.header, table.rows)
            yield f"{name}.tex", latex.table(*table)
    yield "selection.svg", prisma.flow_diagram(flow, len(coded))
    for name, (_, chart) in charts.method_charts(run).items():
        yield f"{name}.svg", chart
    for pattern in narrative.findings(run):
        yield f"pattern-{pattern.number}.svg", plates.pattern_plate(pattern, run.mined, names)
    if drawn := contents.worth_drawing(trends, _TRENDS):
        yield "trends.svg", plates.trend_plate(drawn, names)
    for grid in grids:
        pair = (re.sub(r"\W+", "_", facet)[:40] for facet in (grid.row_facet, grid.column_facet))
        yield f"gaps-{'-'.join(pair)}.svg", plates.gap_plate(grid, names)
