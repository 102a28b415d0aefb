"""Boxes and arrows: a pattern's paths."""

from __future__ import annotations

from markupsafe import Markup

from dileo.analysis.insights.names import Names
from dileo.analysis.runs.model import Path
from dileo.report.figures import svg
from dileo.report.narrative import support

PATH_WIDTH = 152
_LINE = 15
_LINK = 32


def path_diagram(path: Path, size: int, names: Names) -> Markup:
    """A path of a pattern of `size` papers, from top to bottom, which suits any length."""
    parts, height = path_parts(path, size, names)
    title = f"{names.phrase(path.steps)}: {support(path, size)}"
    return svg.drawing(PATH_WIDTH, height, title, parts)


def path_parts(path: Path, size: int, names: Names) -> tuple[list[Markup], float]:
    coded = path.support > 0
    heading = support(path, size) if coded else "Co-occurrence only"
    parts = [
        svg.text(1, 12, heading, font_weight=600, fill=svg.INK if coded else svg.MUTED),
        svg.box(1, 19, PATH_WIDTH - 2, 4, rx=2, fill=svg.RULE),
        svg.box(1, 19, (PATH_WIDTH - 2) * path.support / size, 4, rx=2, fill=svg.ACCENT),
    ]
    y = 32.0
    for place, step in enumerate(path.steps):
        part, height = _link(step, coded, names) if place % 2 else _node(step, coded, names)
        parts.append(svg.moved(1, y, part))
        y += height
    return parts, y + 1


def _node(name: str, coded: bool, names: Names) -> tuple[Markup, float]:
    facet = names.facet(name)
    place = names.facets.index(facet) if facet else -1
    edge, tint = svg.FACET_COLOURS[place % len(svg.FACET_COLOURS)]
    lines = svg.wrap(names.title(name), PATH_WIDTH - 16, most=4)
    height = 26 + _LINE * len(lines)
    outline: dict[str, svg.Attribute] = (
        {"fill": tint} if coded else {"fill": "#fff", "stroke_dasharray": "4 3"}
    )
    caption = svg.clip(names.title(facet), PATH_WIDTH - 20, 10) if facet else ""
    parts = [
        svg.element("title", names.definition(name) or names.title(name)),
        svg.box(0, 0, PATH_WIDTH - 2, height, rx=7, stroke=edge, stroke_opacity=0.5, **outline),
        svg.text(9, 15, caption, font_size=10, fill=edge),
        *(svg.text(9, 31 + _LINE * at, line, font_weight=550) for at, line in enumerate(lines)),
    ]
    return svg.element("g", *parts), height


def _link(name: str, coded: bool, names: Names) -> tuple[Markup, float]:
    dotted = svg.line(18, 2, 18, _LINK - 2, svg.MUTED, stroke_width=1.4, stroke_dasharray="2 3")
    words = svg.clip(names.verb(name), PATH_WIDTH - 32, 11)
    label = svg.text(29, 19, words, font_size=11, fill=svg.MUTED)
    return svg.element("g", svg.arrow(18, 0, down=_LINK) if coded else dotted, label), _LINK
