"""Whole figures for a paper, of what a page shows as tables and tiles."""

import math
from collections.abc import Sequence

from markupsafe import Markup

from dileo.analysis.insights.gaps import Cell, GapMap
from dileo.analysis.insights.names import Names
from dileo.analysis.insights.trends import Trend
from dileo.analysis.runs.model import Pattern
from dileo.model.prose import counted
from dileo.report.figures import svg
from dileo.report.figures.charts import trend_chart
from dileo.report.figures.diagrams import PATH_WIDTH, path_parts
from dileo.report.insights import apart, gap_basis

_WIDTH = 680
_ACROSS = 4
_CELL = 34
_LINE = 14
_LABEL_WIDTH = 480
_HEATS = ("#e2f2f0", "#b5dcd8", "#7fc0ba", svg.ACCENT)


def heat(cell: Cell, largest: int) -> int:
    """A shade from 1 to 4 for a cell with papers; the root keeps small counts apart."""
    return math.ceil(len(_HEATS) * math.sqrt(len(cell.papers) / largest))


def pattern_plate(pattern: Pattern, mined: int, names: Names) -> Markup:
    """A pattern's FI bars above its best paths."""
    size = len(pattern.papers)
    title = f"Pattern {pattern.number} ({pattern.status}, {counted(size, 'paper')})"
    parts = [svg.text(1, 16, title, font_size=14, font_weight=600)]
    heads = ((410, "FI", "start"), (560, "Inside", "end"), (679, "Outside", "end"))
    parts += [svg.text(x, 40, head, anchor, fill=svg.MUTED) for x, head, anchor in heads]
    y = 40.0
    for feature in pattern.features:
        y += 22
        lines = svg.wrap(names.phrase(feature.steps, inferred=feature.inferred), 290, most=4)
        parts += [
            *(svg.text(1, y + _LINE * at, line) for at, line in enumerate(lines)),
            svg.box(300, y - 9, 100, 9, rx=4, fill=svg.RULE),
            svg.box(300, y - 9, 100 * max(feature.fi, 0), 9, rx=4, fill=svg.ACCENT),
            svg.text(410, y, f"{feature.fi:.2f}"),
            svg.text(560, y, f"{feature.inside:,} of {size:,}", "end"),
            svg.text(679, y, f"{feature.outside:,} of {mined - size:,}", "end"),
        ]
        y += _LINE * (len(lines) - 1)
    bottom = y + 8
    for place, path in enumerate((*pattern.paths, *pattern.co_occurrences)[:_ACROSS]):
        drawn, height = path_parts(path, size, names)
        parts.append(svg.moved(place * (PATH_WIDTH + 24), y + 24, *drawn))
        bottom = max(bottom, y + 24 + height)
    return svg.drawing(_WIDTH, bottom, title, parts)


def trend_plate(trends: Sequence[Trend], names: Names) -> Markup:
    parts = []
    for place, trend in enumerate(trends):
        label = names.with_facet(trend.name)
        note = f": {trend.direction}" if trend.direction else ""
        lines = reversed(svg.wrap(svg.clip(label, _LABEL_WIDTH) + note, 236))
        caption = (svg.text(1, 40 - _LINE * up, t, font_weight=600) for up, t in enumerate(lines))
        chart = svg.moved(0, 46, trend_chart(trend, label))
        parts.append(svg.moved(256 * (place % 3), 186 * (place // 3), *caption, chart))
    size = 256 * min(3, len(trends)) - 16, 186 * math.ceil(len(trends) / 3) - 6
    return svg.drawing(*size, "Share of each year's papers, with 95% intervals", parts)


def gap_plate(grid: GapMap, names: Names) -> Markup:
    rows = [svg.clip(names.heading(name), _LABEL_WIDTH) for name in grid.rows]
    columns = [svg.clip(names.heading(name), _LABEL_WIDTH) for name in grid.columns]
    left = max(map(svg.text_width, rows)) + 10
    slant = max(map(svg.text_width, columns)) * 0.71 + 16
    parts = [svg.text(left - 8, slant + _CELL * y + 21, row, "end") for y, row in enumerate(rows)]
    for x, column in enumerate(columns):
        label = svg.text(0, 0, column, transform="rotate(-45)")
        parts.append(svg.moved(left + _CELL * x + 16, slant - 6, label))
    largest = grid.largest
    for y, cells in enumerate(grid.cells):
        parts += (
            svg.moved(left + _CELL * x, slant + _CELL * y, *_cell(cell, largest))
            for x, cell in enumerate(cells)
        )
    bottom = slant + _CELL * len(rows) + 16
    title = f"Gap map of {names.label(grid.row_facet)} and {names.label(grid.column_facet)}"
    width = max(320, left + _CELL * len(columns) + slant)
    key = f"{gap_basis(grid, names)} Dashed: allowed, but no paper counts here."
    if why := apart(grid):
        key += f" In brackets: papers that {why}."
    lines = svg.wrap(key, width, 11, most=12)
    parts += (svg.text(1, bottom + _LINE * at, line, font_size=11) for at, line in enumerate(lines))
    return svg.drawing(width, bottom + _LINE * len(lines) - 6, title, parts)


def _cell(cell: Cell, largest: int) -> list[Markup]:
    side = _CELL - 3
    if cell.gap:
        frame = svg.box(0, 0, side, side, rx=4, fill="none", stroke="#b9762f", stroke_dasharray=3)
        both = f"({cell.co_occurring})" if cell.both else ""
        return [frame, svg.text(side / 2, 20, both, "middle", font_size=12 if len(both) < 5 else 9)]
    if not cell.papers:
        return [svg.text(side / 2, 20, "0" if cell.allowed else "×", "middle", fill=svg.MUTED)]
    shade = _HEATS[heat(cell, largest) - 1]
    count = str(len(cell.papers))
    ink = "#fff" if shade == svg.ACCENT else svg.INK
    return [
        svg.box(0, 0, side, side, rx=4, fill=shade),
        svg.text(side / 2, 20, count, "middle", fill=ink, font_size=12 if len(count) < 4 else 9),
    ]
