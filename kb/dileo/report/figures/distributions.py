"""The figures that open a mapping study: bars, papers by year, and the bubble plot.

They are drawn at their size in print: 340 units are a journal's column of 90 mm.
"""

import math
from collections.abc import Sequence

from markupsafe import Markup

from dileo.analysis.description.counts import Distribution, told_apart
from dileo.analysis.description.cross import LEGIBLE_COLUMNS, LEGIBLE_ROWS, CrossTable
from dileo.model.prose import counted, percent
from dileo.report.figures import svg
from dileo.report.figures.charts import ticks
from dileo.report.figures.svg import Link

BARS = 24
_COLUMN, _PAGE = 340, 680
_SIZE, _SMALL, _LINE = 11, 10, 12
_YEARS = 80
_BAR, _SUB_BAR, _MISSING_BAR, _GRID = "#5ba8a2", "#a9d3cf", "#c9ccd0", "#e3e5e7"


def _text(x: float, y: float, words: str, anchor: str | None = None, **style: str | int) -> Markup:
    return svg.text(x, y, words, anchor, **({"font_size": _SIZE} | style))


def _note(x: float, y: float, words: str, anchor: str | None = None) -> Markup:
    return _text(x, y, words, anchor, font_size=_SMALL, fill=svg.MUTED)


def _label(x: float, middle: float, lines: Sequence[str], anchor: str | None = None) -> Markup:
    top = middle + 4 - _LINE * (len(lines) - 1) / 2
    return Markup().join(_text(x, top + _LINE * at, text, anchor) for at, text in enumerate(lines))


def chart(distribution: Distribution, link: Link = svg.unlinked) -> Markup:
    """Columns for years, and otherwise bars."""
    yearly = distribution.kind in ("year", "date") and 0 < len(distribution.counts) <= _YEARS
    return (_year_chart if yearly else _bar_chart)(distribution, link)


def _bar_chart(distribution: Distribution, link: Link) -> Markup:
    shown = distribution.counts if not distribution.counts[BARS:] else distribution.commonest(BARS)
    missing = [count for count in distribution.missing.values() if count.papers]
    counts, of = [*shown, *missing], distribution.of
    labels = [svg.wrap(c.title, 156 - 10 * min(c.depth, 4), _SIZE, most=4) for c in counts]
    indents = [1 + 10 * min(count.depth, 4) for count in counts]
    widths = (
        at + svg.text_width(t, _SIZE) for at, ts in zip(indents, labels, strict=True) for t in ts
    )
    figures = [f"{len(count):,} ({percent(count.share)})" for count in counts]
    left = max(60, 6 + max(widths, default=0))
    right = _COLUMN - 10 - max((svg.text_width(text, _SIZE) for text in figures), default=0)
    xs = ticks(max((count.interval[1] for count in counts), default=1), 4)
    xs = ticks(1, 2) if xs[-1] > 0.8 else xs

    def x(share: float) -> float:
        return left + share / xs[-1] * (right - left)

    heading = svg.wrap(distribution.title, _COLUMN - 90, _SIZE, most=4)
    parts = [_text(1, 12 + _LINE * at, text, font_weight=600) for at, text in enumerate(heading)]
    y = top = 8.0 + _LINE * len(heading)
    parts.append(_note(_COLUMN - 1, top - 8, "Papers", "end"))
    rows = []
    for at, count in enumerate(counts):
        y += 5 if at == len(shown) else 0
        height = 6 + _LINE * len(labels[at])
        middle, (low, high) = y + height / 2, count.interval
        fill = _MISSING_BAR if at >= len(shown) else _SUB_BAR if count.depth else _BAR
        whisker = f"M{x(low):.1f} {middle - 2.5:.1f}v5m0 -2.5H{x(high):.1f}m0 -2.5v5"
        row = (
            _label(indents[at], middle, labels[at])
            + svg.box(left, middle - 6, x(count.share) - left, 12, fill=fill)
            + svg.element("path", d=whisker, fill="none", stroke=svg.INK, stroke_width=0.7)
            + _text(_COLUMN - 1, middle + 4, figures[at], "end")
        )
        rows.append(link(count.papers, f"{distribution.title}: {count.title}", row))
        y += height
    for tick in xs:
        parts.append(svg.line(x(tick), top, x(tick), y + 3, _GRID if tick else svg.MUTED))
        parts.append(_note(x(tick), y + 15, f"{tick * 100:g}", "middle"))
    notes = [f"% of {counted(of, 'paper')}, with 95% interval"]
    if (rest := len(distribution.used) - len(shown)) > 0:
        notes.append(f"{rest:,} rarer not shown")
    centre = min((left + right) / 2, _COLUMN - svg.text_width(notes[0], _SMALL) / 2)
    base, *more = (_note(centre, y + 29 + _LINE * at, t, "middle") for at, t in enumerate(notes))
    parts += [link(distribution.everyone, f"Counted by {distribution.title}", base), *more]
    foot = y + 22 + _LINE * len(notes)
    return svg.drawing(_COLUMN, foot, f"Papers by {distribution.title}", [*parts, *rows], link)


def _year_chart(distribution: Distribution, link: Link) -> Markup:
    counts = {int(count.name): count for count in distribution.counts}
    # A year without papers keeps its place, unless a slip such as 202 would stretch the axis.
    span = range(min(counts), max(counts) + 1)
    years: Sequence[int] = span if len(span) <= _YEARS else list(counts)
    ys = ticks(max(map(len, counts.values())), 5, least_step=1)
    width = _COLUMN if len(years) <= 16 else _PAGE
    left, top, bottom = 24 + svg.text_width(f"{ys[-1]:,.0f}", _SMALL), 16, 166
    step = (width - 8 - left) / len(years)
    every = next(n for n in (1, 2, 5, 10) if n * step >= 30)

    def y(papers: float) -> float:
        return bottom - papers / ys[-1] * (bottom - top)

    parts = [svg.moved(11, 91, _text(0, 0, "Papers", "middle", transform="rotate(-90)"))]
    for tick in ys:
        parts.append(svg.line(left, y(tick), width - 8, y(tick), _GRID if tick else svg.MUTED))
        parts.append(_note(left - 5, y(tick) + 3.5, f"{tick:,.0f}", "end"))
    for at, year in enumerate(years):
        x, thickness = left + step * (at + 0.5), min(step * 0.74, 40)
        if year % every == 0:
            parts.append(_note(x, bottom + 14, str(year), "middle"))
        if (count := counts.get(year)) is not None:
            size, figure = len(count), f"{len(count):,}"
            mark = svg.box(x - thickness / 2, y(size), thickness, bottom - y(size), fill=_BAR)
            if svg.text_width(figure, _SMALL) <= step:
                mark += _text(x, y(size) - 4, figure, "middle", font_size=_SMALL)
            parts.append(link(count.papers, f"{distribution.title}: {year}", mark))
    undated = distribution.of - len(distribution.answered)
    basis = counted(distribution.of, "paper") + (f", {undated:,} without one" if undated else "")
    name = svg.clip(distribution.title, width / 2.4, _SIZE)
    caption = _text((left + width) / 2, bottom + 31, f"{name} ({basis})", "middle")
    parts.append(link(distribution.everyone, f"Counted by {distribution.title}", caption))
    return svg.drawing(width, bottom + 37, f"Papers by {distribution.title}", parts, link)


def bubble_plot(whole: CrossTable, link: Link = svg.unlinked) -> Markup:
    """A bubble's area is its number of papers."""
    by_class = whole.column_axis.kind != "year"
    table = whole.commonest(LEGIBLE_ROWS, LEGIBLE_COLUMNS + (2 if by_class else 12))
    row_names, column_names = told_apart(table.rows), told_apart(table.columns)
    rows = [svg.wrap(name, 190, _SIZE, most=3) for name in row_names]
    columns = [svg.wrap(name, 170, _SIZE, most=2) for name in column_names]
    left = 28 + max((svg.text_width(text, _SIZE) for lines in rows for text in lines), default=0)
    across = min(76, max(38 if by_class else 26, (_PAGE - left) / (len(columns) or 1)))
    down = 38 if len(rows) <= 10 or any(lines[2:] for lines in rows) else 27
    upright = [svg.wrap(name, across - 1, _SIZE) for name in column_names]
    slanted = [" ".join(lines) for lines in upright] != column_names
    widest = max((svg.text_width(t, _SIZE) for lines in upright for t in lines), default=0)
    across = min(across, 44 if slanted else max(44, widest + 4))
    reaches = [0.72 * max(svg.text_width(text, _SIZE) for text in lines) for lines in columns]
    if slanted:
        left = max(left, *(4 + reach - across * (at + 0.5) for at, reach in enumerate(reaches)))
    right, bottom = left + across * len(columns), 4 + down * len(rows)
    parts = []
    for at, lines in enumerate(rows):
        y = 4 + down * (at + 0.5)
        parts += [svg.line(left, y, right, y, _GRID), _label(left - 6, y, lines, "end")]
    for at, lines in enumerate(columns if slanted else upright):
        x = left + across * (at + 0.5)
        parts.append(svg.line(x, 4, x, bottom, _GRID))
        if slanted:
            turned = svg.element("g", _label(0, 0, lines, "end"), transform="rotate(-45)")
            parts.append(svg.moved(x + 1, bottom + 4 + 4 * len(lines), turned))
        else:
            parts.append(_label(x, bottom + 4 + _LINE * len(lines) / 2, lines, "middle"))
    largest = max((len(cell) for cells in table.cells for cell in cells), default=0)
    for r, cells in enumerate(table.cells):
        for c, papers in enumerate(cells):
            if papers:
                radius = min(across, down) * 0.52 * math.sqrt(len(papers) / largest)
                mark = _bubble(left + across * (c + 0.5), 4 + down * (r + 0.5), radius, len(papers))
                parts.append(link(papers, f"{row_names[r]} and {column_names[c]}", mark))
    foot = (
        bottom + 22 + (max(reaches) + 8 if slanted else _LINE * max(map(len, upright), default=0))
    )
    width = max(right + 8, _COLUMN)
    row_title = svg.clip(table.row_axis.title, foot, _SIZE)
    column_title = svg.clip(table.column_axis.title, width - 30, _SIZE)
    half = svg.text_width(column_title, _SIZE) / 2
    side = _text(0, 0, row_title, "middle", font_weight=600, transform="rotate(-90)")
    parts += [
        svg.moved(11, max(bottom, svg.text_width(row_title, _SIZE)) / 2, side),
        _text(min((left + right) / 2, width - half), foot, column_title, "middle", font_weight=600),
    ]
    hidden = {"row": len(whole.rows) - len(rows), "column": len(whole.columns) - len(columns)}
    if rest := [
        counted(left_out, f"rarer {what}") for what, left_out in hidden.items() if left_out
    ]:
        foot += 14
        parts.append(_note(width - 1, foot, f"Not shown: {' and '.join(rest)}", "end"))
    return svg.drawing(width, foot + 6, table.title, parts, link)


def _bubble(x: float, y: float, radius: float, papers: int) -> Markup:
    """The number goes inside if it fits, and otherwise at the bubble's shoulder."""
    disc = svg.element(
        "circle", cx=x, cy=y, r=radius, fill=_SUB_BAR, stroke=svg.ACCENT, stroke_width=0.7
    )
    if svg.text_width(str(papers), _SMALL) + 5.5 <= 2 * radius:
        return disc + _text(x, y + 3.6, str(papers), "middle", font_size=_SMALL)
    return disc + _text(x + radius * 0.7 + 2, y - radius * 0.5 - 1, str(papers), font_size=_SMALL)
