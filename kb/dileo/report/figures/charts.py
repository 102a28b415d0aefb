"""Charts with axes: the mining method's three, and a trend with its intervals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from dileo.analysis.insights.trends import Trend
from dileo.analysis.runs.model import Run
from dileo.report.figures import svg
from dileo.report.figures.evidence import fit_chart
from dileo.report.narrative import WEIGHTINGS

Point = tuple[float, float]
_LINES = ((svg.ACCENT, None), (svg.CONTRAST, "5 3"))  # dashes keep them apart without colour


@dataclass(frozen=True)
class Axes:
    """Maps values into a plot area; the ticks also give each axis its range."""

    xs: Sequence[float]
    ys: Sequence[float]
    left: float
    top: float
    right: float
    bottom: float
    inset: float = 0

    def x(self, value: float) -> float:
        low, high = self.xs[0], self.xs[-1]
        share = (value - low) / (high - low) if high > low else 0.5
        return self.left + self.inset + share * (self.right - self.left - 2 * self.inset)

    def y(self, value: float) -> float:
        return self.bottom - value / self.ys[-1] * (self.bottom - self.top)

    def draw(self, y_format: str) -> list[Markup]:
        parts = []
        for tick in self.ys:
            y = self.y(tick)
            parts.append(svg.line(self.left, y, self.right, y, svg.RULE if tick else svg.MUTED))
            parts.append(svg.small(self.left - 6, y + 4, format(tick, y_format), "end"))
        return parts + [svg.small(self.x(tick), self.bottom + 16, f"{tick:g}") for tick in self.xs]


def ticks(high: float, count: int = 5, least_step: float = 0) -> list[float]:
    """Round values from 0 to at least `high`."""
    rough = max((high or 1) / count, least_step)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough * (1 - 1e-9))
    return [round(step * index, 10) for index in range(math.ceil((high or 1) / step - 1e-9) + 1)]


def method_charts(run: Run) -> dict[str, tuple[str, Markup]]:
    """By file name, each chart's caption and drawing. A sweep that was not made has none."""
    charts = {"fit": ("Held-out fit of each structure", fit_chart(run))} if run.fits[2:] else {}
    if run.settings.method != "paper":  # the other chooses nothing by cost or by FI-measure
        return charts
    details = run.details
    if len(costs := details.costs.get(run.weighting, [])) > 1:
        # The weightings' costs are on different scales, so only the chosen one is drawn.
        series = {f"{WEIGHTINGS[run.weighting]} vectors": [(float(k), c) for k, c in costs]}
        xs = ticks(max(k for k, _ in costs), 6, least_step=1)
        charts["cost"] = _lines("K-means cost against K", series, xs, "K", run.k)
    if rows := details.alphas.get(run.weighting):
        series = {
            "coverage": [(row[0], row[1]) for row in rows],
            "dissimilarity": [(row[0], row[2]) for row in rows],
        }
        title = "Coverage and dissimilarity against α"
        charts["coverage"] = _lines(title, series, ticks(1), "α", run.alpha)
        series = {
            WEIGHTINGS[weighting]: [(row[0], row[3]) for row in sweep]
            for weighting, sweep in details.alphas.items()
        }
        charts["fi-measure"] = _lines("FI-measure against α", series, ticks(1), "α", run.alpha)
    return charts


def _lines(
    title: str, series: dict[str, list[Point]], xs: list[float], x_name: str, chosen: float
) -> tuple[str, Markup]:
    ys = ticks(max(y for points in series.values() for _, y in points))
    left = 12 + max(svg.text_width(f"{tick:g}", 11) for tick in ys)
    axes = Axes(xs, ys, left, 46, 308, 200)
    x = axes.x(min(chosen, xs[-1]))
    parts = [
        *axes.draw("g"),
        svg.small((left + axes.right) / 2, 234, x_name),
        svg.line(x, axes.top - 4, x, axes.bottom, svg.INK, stroke_dasharray="2 3"),
        svg.text(min(x, 290), 37, f"{x_name} = {chosen:g}", "middle", font_size=11),
    ]
    for index, (name, points) in enumerate(series.items()):
        colour, dashes = _LINES[index]
        style: dict[str, svg.Attribute] = {"stroke_width": 2, "stroke_dasharray": dashes}
        place = " ".join(f"{axes.x(x):.1f},{axes.y(y):.1f}" for x, y in points)
        key = left + 110 * index
        parts += [
            svg.element("polyline", points=place, fill="none", stroke=colour, **style),
            svg.line(key, 10, key + 20, 10, colour, **style),
            svg.text(key + 26, 14, name),
        ]
    return title, svg.drawing(320, 240, title, parts)


def trend_chart(
    trend: Trend, label: str, link: Callable[[int, Markup], Markup] | None = None
) -> Markup:
    """Each year's share as a dot, on a bar that spans its 95% interval.

    `link` is given each year and its mark, to make that lead to the papers.
    """
    first, last = trend.years[0].year, trend.years[-1].year
    xs = sorted({first, (first + last) // 2, last} if last - first > 3 else {first, last})
    axes = Axes(xs, (0, 0.5, 1), 38, 10, 236, 110, inset=12)
    thickness = max(1.5, min(9, 120 / (last - first + 1)))
    parts = axes.draw(".0%")
    for year in trend.years:
        x, top, bottom = axes.x(year.year), axes.y(year.high), axes.y(year.low)
        tip = f"{year.year}: {year.papers} of {year.total} ({year.low:.0%} to {year.high:.0%})"
        bar = svg.box(x - thickness / 2, top, thickness, bottom - top, rx=2, fill="#b5d8d5")
        radius = max(1.5, thickness / 3)
        dot = svg.element("circle", cx=x, cy=axes.y(year.share), r=radius, fill=svg.ACCENT)
        mark = svg.element("g", svg.element("title", tip), bar, dot)
        parts.append(link(year.year, mark) if link else mark)
    title = f"{label}: share of each year's papers"
    return svg.drawing(240, 132, title, parts, link or svg.unlinked)
