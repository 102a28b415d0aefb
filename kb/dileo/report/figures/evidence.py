"""Charts of a run's evidence: its associations, its held-out fits, and a gradient's papers."""

import math
from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup

from dileo.analysis.insights.names import Names
from dileo.analysis.runs.model import Association, Gradient, Pattern, Run
from dileo.report import evidence
from dileo.report.figures import svg

_WIDTH = 680
_ROW = 24
_ODDS = (0.001, 0.01, 0.1, 1, 10, 100, 1000)
_BIN = 0.2  # of a gradient, in standard deviations
_REACH = 3


def _interval(association: Association, left: float, width: float, y: float) -> list[Markup]:
    """The odds ratio as a dot on its interval, on a log scale that ends at 1,000 either way."""
    values = association.low, association.odds_ratio, association.high
    low, middle, high = (left + width * min(max(math.log10(v) / 6 + 0.5, 0), 1) for v in values)
    colour = svg.ACCENT if association.odds_ratio > 1 else svg.CONTRAST
    return [
        svg.line(low, y, high, y, colour, stroke_width=2),
        svg.element("circle", cx=middle, cy=y, r=3.5, fill=colour),
    ]


def odds_mark(association: Association) -> Markup:
    """For a row of a table."""
    parts = [svg.line(4, 9, 124, 9, svg.RULE), svg.line(64, 1, 64, 17, svg.MUTED)]
    parts += _interval(association, 4, 120, 9)
    return svg.drawing(128, 18, f"Odds ratio {evidence.odds(association)}", parts)


def forest_plot(associations: Sequence[Association], names: Names) -> Markup:
    left, width, y, rows = 400, 260, 4.0, []
    for association in associations:
        lines = svg.wrap(evidence.association_heading(association, names), left - 12, most=3)
        height = _ROW + 14 * (len(lines) - 1)
        rows += [svg.text(1, y + 16 + 14 * at, line) for at, line in enumerate(lines)]
        rows += _interval(association, left, width, y + height / 2)
        y += height
    axis = [svg.small(left + width / 2, y + 34, "Odds ratio, with its 95% interval")]
    for place, tick in enumerate(_ODDS):
        x = left + width * place / (len(_ODDS) - 1)
        axis.append(svg.line(x, 2, x, y + 2, svg.MUTED if tick == 1 else svg.RULE))
        axis.append(svg.small(x, y + 16, f"{tick:g}"))
    return svg.drawing(_WIDTH, y + 40, "The strongest associations", [*axis, *rows])


def fit_chart(run: Run) -> Markup:
    """Each structure's held-out gain; a whisker is the error of its difference from the chosen."""
    fits, left, width = run.fits[1:], 150, 210
    most = max(fit.gain + fit.error for fit in fits) or 1
    parts = [
        svg.small(left, _ROW * len(fits) + 18, "bits a paper, over independent classes", "start")
    ]
    for place, fit in enumerate(fits):
        y, chosen = _ROW * (place + 0.5), fit.structure == run.structure
        low, end, high = (
            left + width * max(fit.gain + side * fit.error, 0) / abs(most) for side in (-1, 0, 1)
        )
        name = evidence.fit_name(fit).capitalize()
        parts += [
            svg.text(left - 8, y + 4, name, "end", font_weight=600 if chosen else None),
            svg.box(left, y - 7, end - left, 14, rx=2, fill=svg.ACCENT if chosen else svg.WASH),
            svg.line(low, y, high, y, svg.INK),
            svg.small(high + 6, y + 4, f"{fit.gain:.2f}", "start"),
        ]
    return svg.drawing(400, _ROW * len(fits) + 24, "Held-out fit of each structure", parts)


def gradient_chart(gradient: Gradient, names: Names) -> Markup:
    """How many papers lie at each place, between what marks the two ends."""
    reach = min(_REACH, math.ceil(max(map(abs, gradient.positions.values())) + _BIN / 2))
    low, high = (set(end.papers) for end in gradient.ends)
    bins: dict[int, Counter[str]] = {}
    for paper, position in gradient.positions.items():
        colour = svg.CONTRAST if paper in low else svg.ACCENT if paper in high else "#c9cdd1"
        bins.setdefault(round(max(-reach, min(position, reach)) / _BIN), Counter())[colour] += 1
    most, bottom, scale = max(map(Counter.total, bins.values())), 150, (_WIDTH - 80) / 2 / reach
    parts = [svg.line(20, bottom, _WIDTH - 20, bottom, svg.MUTED)]
    for place, colours in sorted(bins.items()):
        x, y = _WIDTH / 2 + (place - 0.5) * _BIN * scale, float(bottom)
        for colour, count in sorted(colours.items()):
            y -= (height := 130 * count / most)
            parts.append(svg.box(x + 1, y, _BIN * scale - 2, height, fill=colour))
        parts.append(svg.small(x + _BIN * scale / 2, y - 4, f"{colours.total():,}"))
    for tick in range(-reach, reach + 1):
        parts.append(svg.small(_WIDTH / 2 + tick * scale, bottom + 16, f"{tick}".replace("-", "−")))
    parts.append(svg.small(_WIDTH / 2, bottom + 32, "Papers at each place, in standard deviations"))
    parts += _end(gradient.ends[0], "Low end", 20, "start", svg.CONTRAST, names)
    parts += _end(gradient.ends[1], "High end", _WIDTH - 20, "end", svg.ACCENT, names)
    rows = max(len(end.features[:5]) for end in gradient.ends)
    return svg.drawing(_WIDTH, 206 + 16 * max(rows, 1), "The papers along the gradient", parts)


def _end(
    end: Pattern, title: str, x: float, anchor: str, colour: str, names: Names
) -> list[Markup]:
    words = [evidence.with_facet(feature.steps, names) for feature in end.features[:5]]
    lines = enumerate(words or ["lacks what marks the other end"], start=1)
    return [
        svg.text(x, 200, title, anchor, font_weight=600, fill=colour),
        *(svg.text(x, 200 + 16 * at, svg.clip(line, 310), anchor) for at, line in lines),
    ]
